"""Results go to stdout; progress, notices and errors to stderr. Users' text is never read as markup."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.cells import cell_len
from rich.console import Console

from famtag.errors import FamtagError
from famtag.progress import Progress, no_progress

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


# Control characters would drive the terminal, and the bytes of a file name that is not text cannot be printed.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

SCREENFUL = 40
NARROW = 70  # columns, below which a bar and its counts would be cut short


def printable(text: object) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", str(text))


def say(text: str) -> None:
    out.print(printable(text))


class NoticeHandler(logging.Handler):
    """Prints what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        err.print(printable(record.getMessage()), style="yellow" if record.levelno >= logging.WARNING else "dim")


def print_error(error: FamtagError) -> None:
    err.print(printable(f"Error: {error}"), style="bold red")
    err.print(printable(f"Hint: {error.hint}"))


def print_json(result: Any) -> None:
    """Print dataclasses, or lists of them, as JSON."""
    print(json.dumps(result, default=vars))


def report(result: Any, as_json: bool) -> None:
    """Print a result that has a `summary`."""
    if as_json:
        print_json(result)
    else:
        say(result.summary)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One line a row, never wrapped or cut, so that paths can be copied and lines piped."""
    padded = [_padded(cells) for cells in zip(columns, *rows, strict=True)]
    heading, *body = ("  ".join(line).rstrip() for line in zip(*padded, strict=True))
    out.print(heading, style="bold")
    if body:
        print("\n".join(body))


def _padded(column: Iterable[object]) -> list[str]:
    cells = ["" if cell is None else str(cell) for cell in column]
    if (whole := "".join(cells)).isascii() and whole.isprintable():  # most columns, and many times as fast
        width = max(map(len, cells))
        return [cell.ljust(width) for cell in cells]
    cells = [" ".join(printable(cell).splitlines()) for cell in cells]
    width = max(map(cell_len, cells))
    return [cell + " " * (width - cell_len(cell)) for cell in cells]


def row_limit(everything: bool) -> int | None:
    """How many rows to fetch for `print_listing`: one more than a screenful, unless they go to a file or a pipe."""
    return None if everything or not out.is_terminal else SCREENFUL + 1


def print_listing(columns: Sequence[str], rows: Sequence[Sequence[object]], limit: int | None) -> None:
    cut_short = limit is not None and len(rows) >= limit
    print_table(columns, rows[:SCREENFUL] if cut_short else rows)
    if cut_short:
        err.print(f"These are the first {SCREENFUL}. --all lists the rest.", style="dim")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar for the present stage, with its rate and the time left."""
    if not err.is_terminal:
        yield no_progress
        return
    from rich import progress as bars

    counts = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TextColumn("{task.fields[rate]}"))
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        *(counts if err.width >= NARROW else [bars.TaskProgressColumn()]),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=err, transient=True, refresh_per_second=4) as display:

        def advance(stage: str, done: int, total: int) -> None:
            if [task.description for task in display.tasks] != [stage]:
                for finished in display.task_ids:
                    display.remove_task(finished)
                display.add_task(stage, total=total or None, rate="")
            task = display.tasks[0]
            display.update(
                task.id, completed=done, total=total or None, rate=f"{task.speed:,.1f}/s" if task.speed else ""
            )

        yield advance
