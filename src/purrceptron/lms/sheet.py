"""A CSV file from an LMS, read as spreadsheets save it and written back in the same style."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from purrceptron.course import Problem

MAX_MEGABYTES = 50
_SEPARATORS = ",;\t|"
_BOM = "\ufeff"
# Whole or grouped digits, then perhaps decimals after a point or a comma, and an exponent.
_NUMBER = re.compile(
    r"(?P<whole>[-+]?[0-9]+(?:[ .,'\u2019\u00a0\u202f][0-9]{3})*?)"
    r"(?:(?P<mark>[.,])(?P<decimals>[0-9]+))?(?P<exponent>[eE][-+]?[0-9]{1,2})?"
)
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: list[list[str]]
    top: int  # the row of the titles; a spreadsheet may have put others above it
    separator: str
    line_end: str
    bom: str

    @property
    def titles(self) -> list[str]:
        return [each.strip() for each in self.rows[self.top]]

    @property
    def body(self) -> range:
        return range(self.top + 1, len(self.rows))

    @property
    def width(self) -> int:
        return len(self.rows[self.top])

    @property
    def is_utf8(self) -> bool:
        return not any(_NOT_UTF8.search(cell) for row in self.rows for cell in row)

    def column(self, title: str) -> int | None:
        titles = [re.sub(r"[\s_]+", " ", each).casefold() for each in self.titles]
        if titles.count(title.casefold()) > 1:
            raise Problem(f"{self.path} has two columns called {title}. Download it again.")
        return titles.index(title.casefold()) if title.casefold() in titles else None

    def cell(self, row: int, column: int | None) -> str:
        cells = self.rows[row]
        return cells[column].strip() if column is not None and column < len(cells) else ""

    def text(self, row: int, column: int | None) -> str:
        """A cell to compare or to show. What is not UTF-8 is most often Excel's Windows-1252."""
        cell = self.cell(row, column)
        if _NOT_UTF8.search(cell):
            return cell.encode(errors="surrogateescape").decode("cp1252", "replace")
        return cell

    def maximum(self, row: int, column: int) -> float | None:
        """The points that a column is worth. Every grade is scaled by it, so it is not guessed."""
        cell = self.cell(row, column)
        if re.fullmatch("[1-9][.,][0-9]{3}", cell):
            raise Problem(
                f"{self.path}, row {row + 1}: the maximum {cell} may have decimals or thousands. "
                "Write it without the separator, or with two decimals."
            )
        return number(cell)

    def decimal_mark(self, samples: Iterable[str]) -> str:
        """That of the first sample with decimals. Semicolons go with the decimal comma."""
        numbers = filter(None, map(_NUMBER.fullmatch, samples))
        marks = (each["mark"] for each in numbers if each["mark"])
        return next(marks, "," if self.separator == ";" else ".")

    def filled(self, cells: dict[tuple[int, int], str]) -> "Sheet":
        rows = [list(each) for each in self.rows]
        for (row, column), text in cells.items():
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = text
        return replace(self, rows=rows)

    def only(self, body: Iterable[int], columns: Sequence[int]) -> "Sheet":
        """The titles and these rows, cut down to these columns."""
        padded = (self.rows[row] + [""] * self.width for row in [self.top, *body])
        return replace(self, rows=[[cells[n] for n in columns] for cells in padded], top=0)

    def to_bytes(self) -> bytes:
        lines = [self.bom]
        for each in self.rows:
            # Written with both line ends, so that a cell holding either is quoted.
            line = io.StringIO()
            csv.writer(line, delimiter=self.separator).writerow(each)
            lines.append(line.getvalue().removesuffix("\r\n") + self.line_end)
        return "".join(lines).encode(errors="surrogateescape")


def number(text: str) -> float | None:
    found = _NUMBER.fullmatch(text)
    if not found:
        return None
    whole = re.sub("[^-0-9]", "", found["whole"])
    return float(f"{whole}.{found['decimals'] or 0}{found['exponent'] or ''}")


def figure(value: float | None, decimals: int = 6) -> str:
    return "" if value is None else f"{value:z.{decimals}f}".rstrip("0").rstrip(".")


def read_sheet(path: Path) -> Sheet:
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise Problem(f"{path} is over {MAX_MEGABYTES} MB. Export one section at a time.")
    # Bytes that are not UTF-8 pass through unchanged.
    text = path.read_bytes().decode(errors="surrogateescape")
    if "\0" in text:
        raise Problem(f"{path} is a workbook or UTF-16, not CSV. Save it as 'CSV UTF-8'.")
    bom = _BOM if text.startswith(_BOM) else ""
    text = text.removeprefix(_BOM)
    csv.field_size_limit(MAX_MEGABYTES * 2**20)
    separator = _separator(path, text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise Problem(
            f"{path}, line {reader.line_num}: its quotation marks do not pair up ({error}). "
            "Download it again."
        ) from error
    top = next((n for n, row in enumerate(rows) if _width(row) > 2), 0)
    for n, row in enumerate(rows[top:], top + 1):
        if _width(row[len(rows[top]) :]):
            raise Problem(f"{path}, row {n}: it has more cells than titles. Download it again.")
    line_end = re.search(r"\r\n|\r|\n", text)
    return Sheet(path, rows, top, separator, line_end[0] if line_end else "\n", bom)


def _separator(path: Path, text: str) -> str:
    """The one that splits the titles. csv.Sniffer weighs the other rows too, and is misled by
    their decimal commas and by what students wrote."""
    for line in islice(io.StringIO(text, newline=""), 20):
        widths = {each: _width(next(csv.reader([line], delimiter=each))) for each in _SEPARATORS}
        if max(widths.values()) > 2:
            return max(widths, key=lambda each: widths[each])
    raise Problem(f"{path} has no row of column titles. Give the CSV file as the LMS wrote it.")


def _width(row: list[str]) -> int:
    return sum(bool(each.strip()) for each in row)
