"""Bringing an older library up to this famtag's format."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config

from famtag.errors import FamtagError
from famtag.store.library import Db, Library, transaction
from famtag.store.tables.triggers import create_triggers, drop_triggers

log = logging.getLogger(__name__)


def migrations_folder() -> Path:
    """Inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "migrations" if (package / "migrations").is_dir() else package.parent / "migrations"


def migrate(lib: Library, old_format: str) -> None:
    """Back the library up, then run the migrations in one transaction."""
    backup = lib.backup_folder / f"format-{old_format}.sqlite"
    log.info("Updating the library's format. A copy of it as it was goes to %s.", backup)
    lib.copy_to(backup)

    config = Config()
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    with lib.engine.connect() as db:
        db.detach()  # a connection without foreign keys must not return to the pool
        # SQLite alters a table by dropping it, which would cascade. This has no effect inside a transaction.
        db.exec_driver_sql("PRAGMA foreign_keys = OFF")
        db.commit()
        with transaction(db):
            drop_triggers(db)
            config.attributes["connection"] = db
            with _keeping_counters(db):
                command.upgrade(config, "head")
            create_triggers(db)
            if db.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise FamtagError(
                    "Updating the library's format would leave rows that refer to nothing, so it was not changed.",
                    hint="Use the famtag that wrote this library, and report this as a bug.",
                )


@contextmanager
def _keeping_counters(db: Db) -> Iterator[None]:
    """A table that is rebuilt would count on from its highest row, and so use the ids of deleted rows again."""
    has_any = db.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'").first()
    counters = db.exec_driver_sql("SELECT name, seq FROM sqlite_sequence").all() if has_any else []
    yield
    for name, last in counters:
        db.exec_driver_sql("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last, name))
