"""Everything that the user decided, as a CSV or JSON file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from famtag.files import write_export
from famtag.formats.decisions import Record, is_our_csv, is_our_json, write_csv, write_json
from famtag.services.exchange.ids import all_ids, ensure_uids
from famtag.services.exchange.targets import Exported, export_path, refuse_if_waiting
from famtag.services.periods import format_period
from famtag.services.resolve import person_key
from famtag.services.wording import counted
from famtag.settings import PathLike
from famtag.store.exchange import decisions, pedigree
from famtag.store.family import relations
from famtag.store.library import Db
from famtag.store.opening import open_library
from famtag.store.people import Details
from famtag.store.photos import box_of


@dataclass(frozen=True)
class DecisionsExported(Exported):
    people: int
    faces: int
    relations: int


def export_csv(target: PathLike | None = None, *, library: PathLike | None = None) -> DecisionsExported:
    """Write all decisions to one table, which `import_file` reads back."""
    return _export(target, "famtag.csv", is_our_csv, write_csv, library)


def export_json(target: PathLike | None = None, *, library: PathLike | None = None) -> DecisionsExported:
    """Write all decisions as JSON, which `import_file` reads back."""
    return _export(target, "famtag.json", is_our_json, write_json, library)


def _export(
    target: PathLike | None,
    name: str,
    is_ours: Callable[[str], bool],
    write: Callable[[Iterable[Record]], bytes],
    library: PathLike | None,
) -> DecisionsExported:
    path = export_path(target, name, is_ours)
    with open_library(library) as lib:
        with lib.read() as db:
            refuse_if_waiting(db, path)
        ensure_uids(lib)
        with lib.read() as db:
            everyone = pedigree.decided_people(db)
            records = [*_people(db, everyone), *_faces(db, everyone), *_photos(db), *_trees(db, everyone)]
    write_export(path, write(records))
    kinds = Counter(one.kind for one in records)
    people, faces, links = kinds["person"], kinds["face"], kinds["relation"]
    said = f"{counted(people, 'person', 'people')}, {counted(faces, 'face')} and {counted(links, 'relation')}"
    return DecisionsExported(f"Wrote your decisions on {said} to {path}.", str(path), people, faces, links)


def _people(db: Db, everyone: Mapping[int, Details]) -> Iterator[Record]:
    def pair(kind: str, a: int, b: int, **more: Any) -> Record:
        return Record(kind, person_key(a), everyone[a].name or "", other=person_key(b), **more)

    for who, one in everyone.items():
        born = format_period(one.born_earliest, one.born_latest) or ""
        died = format_period(one.died_earliest, one.died_latest) or ""
        yield Record("person", person_key(who), one.name or "", one.gender or "", born, died)
    for row in relations.confirmed(db):
        yield pair("relation", row.a, row.b, relation=row.kind, nature=row.nature or "")
    for a, b, kind in relations.rejected(db):
        yield pair("rejected relation", a, b, relation=kind)
    for (a, b), twins in relations.different_people(db).items():
        yield pair("different", a, b, twins=twins)


def _faces(db: Db, everyone: Mapping[int, Details]) -> Iterator[Record]:
    def record(kind: str, row: Any, who: int | None) -> Record:
        box = tuple(round(min(max(side, 0), 1), 6) for side in box_of(row))
        one = Record(kind, box=box, **_photo(row))
        if who is not None and who in everyone:
            one.person, one.name, one.source = person_key(who), everyone[who].name or "", row.source or ""
        return one

    faces, covers = {row.id: row for row in decisions.decided_faces(db)}, {one.cover_id for one in everyone.values()}
    for row in faces.values():
        one = record("face", row, row.person_id)
        one.cover, one.drawn, one.ignored = row.id in covers, row.manual, row.ignored
        yield one
    for face_id, who in sorted(decisions.rejections(db)):
        yield record("rejected face", faces[face_id], who)


def _photos(db: Db) -> Iterator[Record]:
    for row in decisions.decided_photos(db):
        day = format_period(row.earliest, row.latest) or "unknown" if row.dated else ""
        yield Record("photo", date=day, collage=row.collage, **_photo(row))


def _photo(row: Any) -> dict[str, Any]:
    return {"photo": (row.path or b"").decode(errors="replace"), "digest": f"sha256:{row.digest.hex()}"}


def _trees(db: Db, everyone: Mapping[int, Details]) -> Iterator[Record]:
    ids = all_ids(db)
    for who in everyone:
        yield from (Record("id", person_key(who), tag=tag, value=value) for tag, value in ids[who])
    for who, one in pedigree.statements(db).items():
        yield Record("stated", person_key(who), one.name, born=one.born, died=one.died, value=one.xref)
    for number, family in pedigree.families(db).items():
        members = [*((one, ()) for one in family.partners), *family.children.items()]
        for place, (member, natures) in enumerate(members, 1):
            if member:
                yield Record("member", person_key(member), nature=" ".join(natures), family=number, place=place)
