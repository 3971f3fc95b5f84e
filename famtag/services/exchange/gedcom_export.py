"""The confirmed tree as a GEDCOM file."""

from dataclasses import dataclass

from famtag.family.households import as_pedigree
from famtag.files import write_export
from famtag.formats.gedcom.write import BEGINNING, write_gedcom
from famtag.services.exchange.gedcom_wording import as_individual
from famtag.services.exchange.ids import RECORD, all_ids, ensure_uids
from famtag.services.exchange.targets import Exported, export_path
from famtag.services.family.trees import confirmed_tree
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store.exchange import pedigree
from famtag.store.exchange.pedigree import Stated
from famtag.store.opening import open_library


@dataclass(frozen=True)
class TreeExported(Exported):
    people: int
    families: int
    relations: int
    placeholders: int  # unknown parents between a grandparent and a grandchild; not among `people`


def export_gedcom(target: PathLike | None = None, *, library: PathLike | None = None) -> TreeExported:
    """Write the named, related and imported people, and the confirmed relations, as GEDCOM 5.5.1."""
    path = export_path(target, "famtag.ged", lambda start: start.startswith(BEGINNING))
    with open_library(library) as lib:
        ensure_uids(lib)
        with lib.read() as db:
            tree, stated, ids = confirmed_tree(db), pedigree.statements(db), all_ids(db)
            everyone, imported = pedigree.decided_people(db), pedigree.families(db)
    people = {
        who: as_individual(details, stated.get(who, Stated()), [one for one in ids[who] if one[0] != RECORD])
        for who, details in everyone.items()
        if details.name or who in stated or tree.links(who)
    }
    links = tree.links()
    whole = as_pedigree(people, links, imported.values())
    write_export(path, write_gedcom(whole))
    placeholders = len(whole.people) - len(people)
    summary = f"Wrote {counted(len(people), 'person', 'people')} and {counted(len(links), 'relation')} to {path}."
    if placeholders:
        summary += f" Grandparents are linked through {counted(placeholders, 'placeholder')}."
    return TreeExported(summary, str(path), len(people), len(whole.families), len(links), placeholders)
