"""What tags said when they were last read, and the names by which they know people."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from sqlalchemy import bindparam, delete, exists, func, or_, select, update
from sqlalchemy.dialects.sqlite import insert

from famtag.store.evidence import is_mentioned
from famtag.store.library import Db
from famtag.store.paths import is_online, within
from famtag.store.sql import each
from famtag.store.tables import (
    face,
    file,
    forgotten_box,
    forgotten_name,
    ignored,
    label,
    person,
    reading,
    rejection,
    tag,
    tagged_person,
)


class Source(StrEnum):
    """Where two disagree from the start, the earlier one is believed."""

    XMP = "xmp"  # photo.jpg.xmp
    STEM = "stem"  # photo.xmp
    EMBEDDED = "embedded"
    PICASA = "picasa"
    TAKEOUT = "takeout"
    DIGIKAM = "digikam"


class State(StrEnum):
    NAMED = "named"  # by another program
    WRITTEN = "written"  # by famtag
    SUGGESTED = "suggested"  # by famtag, as a guess
    HIDDEN = "hidden"  # inside the photo, and replaced by a sidecar
    REMOVED = "removed"  # the source no longer says so
    AWAY = "away"  # the source itself has gone


@dataclass(frozen=True)
class Tag:
    file_id: int | None
    source: Source
    name: str
    state: State
    face_id: int | None = None
    place: str | None = None
    drawn: bool = False


@dataclass(frozen=True)
class Standing:
    """Whose a face is in the library."""

    person_id: int | None
    name: str | None
    source: str | None
    ignored: bool
    rejected: frozenset[int]

    @property
    def confirmed(self) -> bool:
        return self.source in ("user", "imported")


_OF_PHOTO = select(tag).where(tag.c.photo_id == bindparam("photo")).order_by(tag.c.id)
_STANDINGS = (
    select(face.c.id, label.c.person_id, person.c.name, label.c.source)
    .add_columns(exists().where(ignored.c.face_id == face.c.id))
    .add_columns(
        select(func.group_concat(rejection.c.person_id)).where(rejection.c.face_id == face.c.id).scalar_subquery()
    )
    .select_from(face.outerjoin(label).outerjoin(person, person.c.id == label.c.person_id))
    .where(face.c.photo_id == bindparam("photo"))
)
_IMPORT = insert(label).on_conflict_do_update(
    set_={"person_id": insert(label).excluded.person_id, "source": "imported"}
)

_SHOWS_A_NAME = exists().where(
    face.c.photo_id == file.c.photo_id,
    label.c.face_id == face.c.id,
    person.c.id == label.c.person_id,
    person.c.name.is_not(None),
)
# For a query on `file`: its photo shows someone with a name, or has had tags.
MAY_NEED_TAGS = (
    _SHOWS_A_NAME
    | exists().where(tag.c.photo_id == file.c.photo_id)
    | exists().where(forgotten_box.c.photo_id == file.c.photo_id)
)


def tags_of(db: Db, photo_id: int) -> list[Tag]:
    return list(_tags_by_id(db, photo_id).values())


def _tags_by_id(db: Db, photo_id: int) -> dict[int, Tag]:
    return {
        row.id: Tag(row.file_id, Source(row.source), row.name, State(row.state), row.face_id, row.place, row.drawn)
        for row in db.execute(_OF_PHOTO, {"photo": photo_id})
    }


def set_tags(db: Db, photo_id: int, tags: Sequence[Tag]) -> None:
    """Rows that stay the same keep their ids, by which `undo` knows them."""
    old = _tags_by_id(db, photo_id)
    wanted, there = dict.fromkeys(tags), set(old.values())
    if gone := [tag_id for tag_id, one in old.items() if one not in wanted]:
        db.execute(delete(tag).where(tag.c.id.in_(gone)))
    if new := [vars(one) | {"photo_id": photo_id} for one in wanted if one not in there]:
        db.execute(insert(tag), new)


def hand_down_tags(db: Db, file_id: int, photo_id: int, heirs: Mapping[int, int]) -> None:
    """A file that now holds another photo takes what its tags said along."""
    for row in db.execute(select(tag.c.id, tag.c.face_id).where(tag.c.file_id == file_id)).all():
        values = {"photo_id": photo_id, "file_id": None, "face_id": heirs.get(row.face_id)}
        db.execute(update(tag).where(tag.c.id == row.id).values(values))


def read_lost_names_again(db: Db, person_ids: Collection[int]) -> None:
    """If `undo` has deleted or unnamed any of these people, the faces that tags gave them since wait for a scan."""
    known = person.c.name.is_not(None) | exists().where(tagged_person.c.person_id == person.c.id)
    lost = set(person_ids) - set(db.scalars(select(person.c.id).where(person.c.id.in_(each(person_ids)), known)))
    if not lost:
        return
    named = exists().where(tag.c.face_id == label.c.face_id, tag.c.state == State.NAMED)
    db.execute(delete(label).where(label.c.person_id.in_(each(lost)), label.c.source == "imported", named))
    unlabelled = ~exists().where(label.c.face_id == tag.c.face_id)
    files = select(tag.c.file_id).where(tag.c.state == State.NAMED, tag.c.face_id.is_not(None), unlabelled)
    db.execute(update(reading).where(reading.c.file_id.in_(files)).values(stamp=None))


def count_offline_with_names(db: Db, roots: Collection[Path]) -> int:
    away = select(file.c.photo_id).where(file.c.state > 0, ~is_online(file.c.photo_id), _SHOWS_A_NAME)
    return len({one for root in roots for one in db.scalars(away.where(within(file.c.path, root)))})


def photos_tagged_by(db: Db, source: Source) -> set[int]:
    return set(db.scalars(select(tag.c.photo_id).where(tag.c.source == source)))


def names_without_box(db: Db, photo_ids: Sequence[int]) -> Sequence[tuple[int, str]]:
    """Someone who has been renamed here goes by the new name."""
    known_as = select(person.c.name).join(tagged_person).where(tagged_person.c.name == tag.c.name)
    renamed = known_as.order_by(person.c.name != tagged_person.c.name).limit(1).scalar_subquery()
    query = select(tag.c.photo_id, func.coalesce(renamed, tag.c.name)).order_by(tag.c.photo_id, tag.c.id)
    return db.execute(query.where(tag.c.photo_id.in_(each(photo_ids)), tag.c.place.is_(None))).all()


# Faces and people


def standings(db: Db, photo_id: int) -> dict[int, Standing]:
    return {
        face_id: Standing(who, name, source, set_aside, frozenset(map(int, rejected.split(",") if rejected else ())))
        for face_id, who, name, source, set_aside, rejected in db.execute(_STANDINGS, {"photo": photo_id})
    }


def import_label(db: Db, face_id: int, person_id: int) -> None:
    db.execute(_IMPORT, {"face_id": face_id, "person_id": person_id, "source": "imported"})


def withdraw_label(db: Db, face_id: int, *, drawn: bool) -> None:
    """A face that only the tag had marked goes with it."""
    db.execute(delete(label).where(label.c.face_id == face_id))
    if drawn:
        db.execute(delete(face).where(face.c.id == face_id, face.c.missed, ~is_mentioned(face)))


def has_confirmed_faces(db: Db, person_id: int) -> bool:
    return bool(db.scalar(select(exists().where(label.c.person_id == person_id, label.c.source != "suggested"))))


def known_names(db: Db) -> Sequence[tuple[int, str]]:
    return db.execute(select(tagged_person.c.person_id, tagged_person.c.name)).all()


def know_as(db: Db, person_id: int, name: str) -> None:
    db.execute(
        insert(tagged_person).on_conflict_do_nothing(), {"person_id": person_id, "name": name, "christened": False}
    )


def christen(db: Db, person_id: int, name: str | None) -> None:
    """Set a name on a tag's word alone."""
    db.execute(update(person).where(person.c.id == person_id).values(name=name))
    db.execute(delete(tagged_person).where(tagged_person.c.person_id == person_id))
    if name:
        db.execute(insert(tagged_person).values(person_id=person_id, name=name, christened=True))


def is_named_by_tags(db: Db, person_id: int) -> bool:
    same = (tagged_person.c.person_id == person.c.id, tagged_person.c.name == person.c.name, tagged_person.c.christened)
    return bool(db.scalar(select(exists().where(person.c.id == person_id, *same))))


def is_only_a_name(db: Db, person_id: int) -> bool:
    details = [column.is_not(None) for column in person.c if column.name not in ("id", "name")]
    return not db.scalar(select(or_(*details, is_mentioned(person))).where(person.c.id == person_id))


# Forgetting


def forgotten_names(db: Db) -> set[bytes]:
    return set(db.scalars(select(forgotten_name.c.digest)))


def tag_names(db: Db, face_ids: Iterable[int] | None = None) -> set[str]:
    query = select(tag.c.name).distinct()
    return set(db.scalars(query if face_ids is None else query.where(tag.c.face_id.in_(each(face_ids)))))


def forget_tags(db: Db, face_ids: Iterable[int], names: Iterable[str], digests: Collection[bytes]) -> None:
    db.execute(delete(tag).where(tag.c.face_id.in_(each(face_ids)) | tag.c.name.in_(list(names))))
    if digests:
        db.execute(insert(forgotten_name).on_conflict_do_nothing(), [{"digest": one} for one in digests])
