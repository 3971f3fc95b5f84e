"""Picasa's faces: boxes in a `.picasa.ini` in each folder, and names there or in `contacts.xml`."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from famtag.formats.frames import Box, face_box
from famtag.formats.sidecar_names import folded
from famtag.formats.tags import BadTags, Region, check_count, check_size, parse_xml

FACE = re.compile(r"\s*rect64\(([0-9a-f]{1,16})\)\s*,\s*([0-9a-f]{1,16})\s*", re.IGNORECASE)
NOBODY = ("f" * 16, "0" * 16)


@dataclass(frozen=True)
class PicasaFolder:
    faces: dict[str, list[tuple[Box | None, str]]]  # by folded file name: each box with its contact
    contacts: dict[str, str]

    def regions(self, file_name: str, contacts: Mapping[str, str]) -> list[Region]:
        return [Region(contacts.get(who, ""), box) for box, who in self.faces.get(folded(file_name), ())]

    def lacks_names(self, file_name: str, contacts: Mapping[str, str]) -> bool:
        """Whether the file's faces belong to contacts who are listed somewhere else."""
        return any(who not in contacts and who not in NOBODY for _, who in self.faces.get(folded(file_name), ()))


def read_ini(data: bytes) -> PicasaFolder:
    check_size(len(data))
    try:
        lines = re.split("\r\n?|\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise BadTags("not UTF-8 text") from error
    sections: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    section = None
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("[") and line.endswith("]"):
            section = sections[folded(line[1:-1])]
        elif section is not None and "=" in line:
            key, _, value = line.partition("=")
            section.append((number, key.strip().lower(), value.strip()))
    if not sections and any(lines):
        raise BadTags("not a Picasa file: it has no [section]")
    contacts = {_contact(key): value.partition(";")[0].strip() for _, key, value in sections.pop("contacts2", [])}
    faces = {
        name: [face for number, key, value in rows if key == "faces" for face in _faces(value, number)]
        for name, rows in sections.items()
    }
    for found in faces.values():
        check_count(len(found))
    return PicasaFolder(faces, _named(contacts))


def read_contacts(data: bytes) -> dict[str, str]:
    """Any other program's file of that name holds none."""
    return _named({_contact(one.get("id", "")): one.get("name", "") for one in parse_xml(data).iter("contact")})


def _faces(value: str, line: int) -> list[tuple[Box | None, str]]:
    check_count(value.count(";"))
    faces = []
    for part in filter(str.strip, value.split(";")):
        match = FACE.fullmatch(part)
        if not match:
            raise BadTags(f"line {line} has a face that is not like rect64(HEX),ID")
        digits = match[1].zfill(16)
        left, top, right, bottom = (int(digits[at : at + 4], 16) / 0xFFFF for at in range(0, 16, 4))
        faces.append((face_box(left, top, right - left, bottom - top), _contact(match[2])))
    return faces


def _contact(key: str) -> str:
    return key.lower().zfill(16)


def _named(contacts: dict[str, str]) -> dict[str, str]:
    return {key: name for key, name in contacts.items() if name and key not in NOBODY}
