"""All that is decided about faces and photos, in bulk, for exports and imports."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, or_, select
from sqlalchemy.dialects.sqlite import insert

from famtag.store.evidence import is_mentioned
from famtag.store.library import Db
from famtag.store.paths import to_path
from famtag.store.photos import StoredFace, StoredPhoto, box_of
from famtag.store.sql import Rows, add_rows, each
from famtag.store.tables import (
    FileState,
    collage,
    different,
    face,
    file,
    forgotten_box,
    ignored,
    label,
    person,
    photo,
    photo_date,
    rejection,
    tagged_person,
)


def decided_faces(db: Db) -> Rows:
    """Each with its photo's digest and path, whether it is ignored, and its confirmed person, present or former."""
    is_sure = label.c.source != "suggested"
    was_sure = ignored.c.source != "suggested"
    query = select(face, photo.c.digest, _path(), ignored.c.face_id.is_not(None).label("ignored")).add_columns(
        *(
            func.iif(is_sure, label.c[name], func.iif(was_sure, ignored.c[name], None)).label(name)
            for name in ("person_id", "source")
        )
    )
    query = query.select_from(
        face.join(photo)
        .outerjoin(label, label.c.face_id == face.c.id)
        .outerjoin(ignored, ignored.c.face_id == face.c.id)
    )
    decided = select(face.c.id).where(or_(face.c.manual, is_mentioned(face))).correlate(None)
    return db.execute(query.where(face.c.id.in_(decided)).order_by(face.c.photo_id, face.c.id)).all()


def rejections(db: Db) -> set[tuple[int, int]]:
    """Each a face, and who it is not."""
    return {(face_id, person_id) for face_id, person_id in db.execute(select(rejection))}


def ignored_faces(db: Db) -> set[int]:
    return set(db.scalars(select(ignored.c.face_id)))


def known_only_from_tags(db: Db) -> set[int]:
    """The people who have their name from a tag, and of whom the user has said nothing here."""
    by_user = exists().where(label.c.person_id == person.c.id, label.c.source == "user")
    blank = (column.is_(None) for column in person.c if column.name not in ("id", "name"))
    query = select(person.c.id).join(tagged_person).where(tagged_person.c.name == person.c.name, *blank)
    return set(db.scalars(query.where(~by_user, ~is_mentioned(person, but_for=(label,)))))


def decided_photos(db: Db) -> Rows:
    dated, is_collage = photo_date.c.photo_id.is_not(None), collage.c.photo_id.is_not(None)
    query = select(photo.c.id, photo.c.digest, _path(), photo_date.c.earliest, photo_date.c.latest)
    query = query.add_columns(dated.label("dated"), is_collage.label("collage"))
    query = query.select_from(photo.outerjoin(photo_date).outerjoin(collage))
    return db.execute(query.where(dated | is_collage).order_by(photo.c.id)).all()


def _path() -> ColumnElement[Any]:
    first = select(file.c.path).where(file.c.photo_id == photo.c.id).order_by(file.c.state, file.c.id).limit(1)
    return first.correlate(photo).scalar_subquery().label("path")


def photos_by_digest(db: Db) -> dict[bytes, int]:
    return {row.digest: row.id for row in db.execute(select(photo.c.digest, photo.c.id))}


def photos_with_faces(db: Db, photo_ids: Iterable[int]) -> dict[int, StoredPhoto]:
    """With nothing but their boxes."""
    ids = list(photo_ids)
    found = {photo_id: StoredPhoto(photo_id, (0, 0), None, [], [], False) for photo_id in ids}
    for row in db.execute(select(face).where(face.c.photo_id.in_(each(ids)))):
        found[row.photo_id].faces.append(StoredFace(row.id, box_of(row), None, row.manual, row.missed, False))
    for row in db.execute(select(forgotten_box).where(forgotten_box.c.photo_id.in_(each(ids)))):
        found[row.photo_id].forgotten.append(box_of(row))
    return found


def confirmed_photos(db: Db) -> dict[int, dict[int, list[Path]]]:
    """By person, the photos in which they are confirmed, each with its paths, the online ones first."""
    query = select(label.c.person_id, file.c.photo_id, file.c.path).select_from(label.join(face))
    query = query.join(file, (file.c.photo_id == face.c.photo_id) & (file.c.state <= FileState.OFFLINE))
    found: defaultdict[int, defaultdict[int, list[Path]]] = defaultdict(lambda: defaultdict(list))
    query = query.where(label.c.source != "suggested").order_by(file.c.photo_id, file.c.state, file.c.id)
    for person_id, photo_id, path in db.execute(query):
        found[person_id][photo_id].append(to_path(path))
    return {person_id: dict(theirs) for person_id, theirs in found.items()}


def suggested_for_named(db: Db) -> int:
    named = exists().where(person.c.id == label.c.person_id, person.c.name.is_not(None))
    return db.execute(select(func.count()).select_from(label).where(label.c.source == "suggested", named)).scalar_one()


# Writing, inside `journal.editing`


def set_labels(db: Db, labels: Mapping[int, tuple[int, str]]) -> None:
    """By face, its person and the source."""
    rows = [{"face_id": one, "person_id": who, "source": source} for one, (who, source) in labels.items()]
    new = {name: insert(label).excluded[name] for name in ("person_id", "source")}
    if rows:
        db.execute(insert(label).on_conflict_do_update(set_=new), rows)


def set_ignored(db: Db, former: Mapping[int, tuple[int | None, str | None]]) -> None:
    """By face, the label that it had."""
    db.execute(delete(label).where(label.c.face_id.in_(each(former))))
    add_rows(db, ignored, [(face_id, *had) for face_id, had in former.items()])


def add_rejections(db: Db, pairs: Iterable[tuple[int, int]]) -> None:
    pairs = list(pairs)
    add_rows(db, rejection, pairs)
    ruled_out = exists().where(rejection.c.face_id == label.c.face_id, rejection.c.person_id == label.c.person_id)
    db.execute(delete(label).where(label.c.face_id.in_(each(one for one, _ in pairs)), ruled_out))


def add_different(db: Db, pairs: Iterable[tuple[int, int, bool]]) -> None:
    add_rows(db, different, [row for a, b, twins in pairs for row in ((a, b, twins), (b, a, twins))])
