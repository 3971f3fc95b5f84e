"""What scans leave out: the patterns that the user gave, and the files that the latest scan skipped."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from sqlalchemy import delete, exists, or_, select
from sqlalchemy.dialects.sqlite import insert

from famtag.store.evidence import is_mentioned
from famtag.store.library import Db
from famtag.store.paths import to_path, within
from famtag.store.settle import tidy
from famtag.store.sql import each
from famtag.store.tables import exclusion, face, file, forgotten_box, photo, skipped_file


def patterns(db: Db) -> list[str]:
    return [os.fsdecode(one) for one in db.scalars(select(exclusion.c.pattern).order_by(exclusion.c.pattern))]


def add_pattern(db: Db, pattern: str) -> None:
    db.execute(insert(exclusion).on_conflict_do_nothing().values(pattern=os.fsencode(pattern)))


def drop_pattern(db: Db, pattern: str) -> None:
    db.execute(delete(exclusion).where(exclusion.c.pattern == os.fsencode(pattern)))


def remove_excluded(db: Db, is_excluded: Callable[[Path], bool]) -> tuple[int, int]:
    """Take out excluded files, and photos that have no other. Returns how many photos went, and how many had to stay.

    A photo that a decision refers to stays whole. Any other can be had again by analysing it.
    """
    rows = [
        row for row in db.execute(select(file.c.id, file.c.path, file.c.photo_id)) if is_excluded(to_path(row.path))
    ]
    excluded = file.c.id.in_(each(row.id for row in rows))
    has_other_file = exists().where(file.c.photo_id == photo.c.id, ~excluded)
    decided = or_(
        is_mentioned(photo),
        exists().where(face.c.photo_id == photo.c.id, face.c.manual | is_mentioned(face)),
        exists().where(forgotten_box.c.photo_id == photo.c.id),
    )
    covered = (photo.c.id.in_(each(row.photo_id for row in rows if row.photo_id)), ~has_other_file)
    kept = list(db.scalars(select(photo.c.id).where(*covered, decided)))
    removed = db.execute(delete(photo).where(*covered, photo.c.id.not_in(each(kept)))).rowcount
    db.execute(delete(file).where(excluded, file.c.photo_id.is_(None) | file.c.photo_id.not_in(each(kept))))
    tidy(db)
    return removed, len(kept)


def save_skipped(db: Db, walked: Iterable[Path], reasons: Mapping[Path, str]) -> None:
    """In place of what earlier scans skipped in these folders."""
    for path in walked:
        db.execute(delete(skipped_file).where(within(skipped_file.c.path, path)))
    # A reason may quote a pattern, which like a path need not be text.
    rows = [{"path": os.fsencode(path), "reason": os.fsencode(reason)} for path, reason in reasons.items()]
    if rows:
        db.execute(insert(skipped_file).prefix_with("OR REPLACE"), rows)


def skipped_files(db: Db, limit: int | None) -> list[tuple[Path, str]]:
    rows = db.execute(select(skipped_file).order_by(skipped_file.c.path).limit(limit))
    return [(to_path(row.path), os.fsdecode(row.reason)) for row in rows]
