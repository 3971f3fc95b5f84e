"""CSV files, as spreadsheets save and open them."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from famtag.errors import FamtagError
from famtag.formats.reading import read_text

SEPARATORS = ",;\t|"
TITLE_ROWS = 20  # that may stand above the header

# Written after an apostrophe: what a spreadsheet would run as a formula (the full-width signs too), and what it would
# save otherwise than it was, such as 1950-06 or 007.
_NOT_TEXT = re.compile(r"'*(?:[-=+@\uff0d\uff1d\uff0b\uff20]|(?![1-9]\d{0,8}$)\d[-\d/.,:%eE]*$|(?i:true|false)$)")
_LOCAL_DAY = re.compile(r"(\d\d?)([-./]) ?(\d\d?)\2 ?(\d{4})")


@dataclass(frozen=True)
class SheetRow:
    line: int
    cells: dict[str, str]  # by heading, in lower case
    overflows: bool  # it has more cells than there are headings

    def check_length(self) -> None:
        if self.overflows:
            raise FamtagError("The row has more cells than the header.", hint="Quote a cell that holds the separator.")


def read_sheet(file: Path, columns: Sequence[str], *, layout: str, largest: int) -> list[SheetRow]:
    """The rows that are not blank. The first two `columns` tell the header; `layout` is the hint if none does."""
    text = read_text(file, largest)
    if not (found := find_header(text, columns)):
        raise FamtagError(f"{file} has no header with the columns {columns[0]} and {columns[1]}.", hint=layout)
    separator, above = found
    table = io.StringIO(text.split("\n", above)[-1])
    reader = csv.reader(table, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        (_, headings), *rows = ((above + reader.line_num, [cell.strip() for cell in row]) for row in reader)
    except csv.Error as error:
        line = above + reader.line_num
        raise FamtagError(f"{file}, line {line}: {error}.", hint="Look for a quote that is out of place.") from error
    header = [heading.lower() for heading in headings]
    if twice := [name for name in columns if header.count(name) > 1]:
        raise FamtagError(f"{file} has two columns called {twice[0]}.", hint=layout)
    blank = dict.fromkeys(columns, "")
    return [
        SheetRow(line, blank | dict(zip(header, row, strict=False)), any(row[len(header) :]))
        for line, row in rows
        if any(row) and [cell.lower() for cell in row] != header
    ]


def find_header(text: str, columns: Sequence[str]) -> tuple[str, int] | None:
    """The separator, and the number of lines above the header."""
    for above, line in enumerate(text.split("\n", TITLE_ROWS)[:TITLE_ROWS]):
        for separator in SEPARATORS:
            if set(columns[:2]) <= {cell.replace('"', "").strip().lower() for cell in line.split(separator)}:
                return separator, above
    return None


def write_sheet(columns: Sequence[str], rows: Iterable[Mapping[str, str]]) -> bytes:
    """With the mark by which Excel knows UTF-8."""
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_ALL)  # or another separator could split a name in two
    writer.writeheader()
    writer.writerows({name: "'" * bool(_NOT_TEXT.match(cell)) + cell for name, cell in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")


def as_typed(cell: str) -> str:
    """Without the apostrophe that `write_sheet` adds."""
    return cell.removeprefix("'") if _NOT_TEXT.match(cell) else cell


def year_first(cell: str) -> str:
    """A day that a spreadsheet wrote with the year last, as 1950-06-17. Anything else comes back as it is."""
    cell = re.sub(r"[ T]0?0:00(:00)?$", "", cell)
    if not (match := _LOCAL_DAY.fullmatch(cell)):
        return cell
    day, month = int(match[1]), int(match[3])
    if match[2] != "." and day != month and day <= 12:
        if month <= 12:
            raise FamtagError(f"{cell} may have its day or its month first.", hint="Write it like 1950-06-17.")
        day, month = month, day
    return f"{match[4]}-{month:02}-{day:02}"
