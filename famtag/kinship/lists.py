"""CSV files that list pairs and triads, as spreadsheets save them."""

from dataclasses import dataclass
from pathlib import Path

from famtag.errors import FamtagError
from famtag.formats.sheets import SheetRow, read_sheet

LARGEST = 50_000_000  # bytes
LAYOUT = "The columns are a,b,rel for pairs or a,b,c,rel for triads, named in a header row."


@dataclass(frozen=True)
class ListRow(SheetRow):
    folder: Path  # which its paths are relative to

    @property
    def written(self) -> list[str]:
        return [self.cells[column] for column in "abc" if self.cells[column]]

    @property
    def operands(self) -> list[str]:
        """The two or three that are written, if the row is whole."""
        self.check_length()
        if not (self.cells["a"] and self.cells["b"]):
            raise FamtagError("The row lacks a or b.", hint=LAYOUT)
        return self.written

    @property
    def paths(self) -> list[Path]:
        return [path_in(self.folder, operand) for operand in self.operands]

    @property
    def rel(self) -> str | None:
        return self.cells["rel"] or self.cells.get("relation") or None


def path_in(folder: Path, written: str) -> Path:
    """A path as a person wrote it, perhaps on Windows."""
    written = written.replace("\\", "/")
    return Path.home() / written[2:] if written.startswith("~/") else folder / written


def read_list(file: Path) -> list[ListRow]:
    """The rows that are not blank."""
    rows = read_sheet(file, ("a", "b", "c", "rel"), layout=LAYOUT, largest=LARGEST)
    return [ListRow(**vars(row), folder=file.parent) for row in rows]
