"""What other programs call the files that they put beside a photo."""

import re
import unicodedata

PICASA_FILES = ("picasa.ini", ".picasa.ini")  # the newer last
PICASA_CONTACTS = "contacts.xml"

TAKEOUT_LONGEST = 46
# What Google Photos adds to the name of an edited copy, by the language of the account.
EDITED = re.compile(
    "-(?:edited|effects|smile|mix|bearbeitet|bewerkt|modifié|modificato|editado|editada|editat|ha editado|edytowane"
    "|redigert|redigerad|redigeret|muokattu|upraveno|upravené|szerkesztett|düzenlendi|изменено|編集済み|已修改|수정됨)$"
)


def folded(name: str) -> str:
    """Names change their letter case and Unicode form on the way between Windows, macOS and Linux."""
    return unicodedata.normalize("NFC", name).lower()


def split_name(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix) if stem else (name, "")


def takeout_names(photo_name: str) -> list[str]:
    """The folded names that its JSON file may have, the likeliest first."""
    stem, suffix = split_name(folded(photo_name))
    bare, number = _unnumbered(stem)
    forms = [(bare, number), (stem, "")] if number else [(stem, "")]
    if edited := EDITED.search(bare):
        original = bare[: edited.start()]
        forms += [(original, number), _unnumbered(original)]
    wholes = [(f"{start}{suffix}{end}", n) for start, n in forms for end in (".supplemental-metadata", "")]
    names = [f"{cut}{n}.json" for whole, n in (*wholes, *forms) for cut in (whole, whole[:TAKEOUT_LONGEST])]
    return list(dict.fromkeys(names))


def _unnumbered(stem: str) -> tuple[str, str]:
    match = re.search(r"\(\d+\)$", stem)
    return (stem[: match.start()], match[0]) if match else (stem, "")
