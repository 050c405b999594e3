"""From rows of cells to pairs. Tab-separated text, CSV and workbooks all end here."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nmt_keras.corpus import direction
from nmt_keras.corpus.files import File
from nmt_keras.corpus.formats import header, tatoeba
from nmt_keras.corpus.formats.header import filled
from nmt_keras.corpus.pairs import ColumnSelection, NumberedPairs, Pair, Request
from nmt_keras.corpus.report import say_dropped
from nmt_keras.corpus.spool import Spool
from nmt_keras.errors import NmtError

Row = tuple[int, list[str]]  # the number of the line on which it starts, and its cells

ROWS_TO_INSPECT = 100
TAB = "\t"


@dataclass(frozen=True)
class Table:
    place: str
    top: list[Row]
    rest: Iterator[Row]
    separator: str | None  # none in a workbook

    @classmethod
    def of(cls, place: str, rows: Iterator[Row], separator: str | None = TAB) -> "Table":
        rows = itertools.dropwhile(lambda row: not filled(row[1]), rows)
        return cls(place, list(itertools.islice(rows, ROWS_TO_INSPECT)), rows, separator)

    @property
    def unit(self) -> str:
        return "line" if self.separator else "row"

    @property
    def top_cells(self) -> list[list[str]]:
        return [cells for _, cells in self.top]

    def rows_from(self, start: int) -> Iterator[Row]:
        return itertools.chain(self.top[start:], self.rest)


class _Layout(NamedTuple):
    selection: ColumnSelection
    width: int


def read(file: File, tables: Sequence[Table], request: Request) -> NumberedPairs:
    pairs = NumberedPairs(tables[0].unit)
    for table in tables:
        _check_separated(file, table)
        header_at = header.locate(table.top_cells, request)
        pairs.selection, width = _layout(file, table, header_at, request)
        first, second = pairs.selection.indices
        above = [cells for row in table.top_cells[: header_at or 0] if len(cells := filled(row)) > 1]
        say_dropped(table.place, "above the header", [Pair(*cells[:2]) for cells in above])
        overfull = Spool(Pair)
        for number, row in table.rows_from(0 if header_at is None else header_at + 1):
            if len(row) != width:
                if filled(row[width:]):
                    overfull.append(Pair(row[0], "\t".join(row[1:])))
                    continue
                row += [""] * (width - len(row))
            if row[first] or row[second]:
                pairs.add(number, row[first], row[second])
        say_dropped(table.place, f"with more than the usual {width} cells", overfull)
    return pairs


def _check_separated(file: File, table: Table) -> None:
    if any(map(filled, table.top_cells)) and all(len(row) < 2 for row in table.top_cells):
        missing = "second column" if file.suffix == ".csv" or table.separator is None else "tabs"
        raise NmtError(
            f"{table.place} has no {missing}, so it is not a file of "
            "pairs. Put a tab between each sentence and its translation (in a .csv file, a comma or a semicolon) or, "
            "for one file per language, give their common prefix or --pair SOURCE TARGET."
        )


def _layout(file: File, table: Table, header_at: int | None, request: Request) -> _Layout:
    labels = None if header_at is None else table.top_cells[header_at]
    full_rows = [row for row in table.top_cells[header_at:] if len(filled(row)) > 1]
    width = max(statistics.mode(map(len, full_rows or [[]])), len(labels or []), 2)
    if table.separator not in (TAB, None) and full_rows:
        # A longer row has an unquoted comma in a sentence, however many such rows there are.
        width = len(labels) if labels else min(map(len, full_rows))

    if selection := header.select_columns(table.place, labels or [], width, request):
        return _Layout(selection, width)
    if labels:
        return _Layout(ColumnSelection(header.positions(f"The header of {table.place}", labels, request)), width)
    if labels := tatoeba.columns(file, full_rows, request):
        return _Layout(ColumnSelection(header.positions(f"{table.place}, a Tatoeba file,", labels, request)), 3)
    indices = unlabelled_positions(table.place, full_rows, request)
    return _Layout(ColumnSelection(indices), max(width, indices[1] + 1))


def unlabelled_positions(place: str, rows: list[list[str]], request: Request) -> tuple[int, int]:
    """The first two columns in use, source first."""
    columns = itertools.zip_longest(*rows, fillvalue="")
    used = {index: cells for index, column in enumerate(columns) if (cells := filled(column))}
    first, second, *others = used if len(used) > 1 else (0, 1)
    if others and all(cell.isdigit() for cell in used[first][1:] or used[first]):
        raise NmtError(
            f"{place} has no header of languages, and its first column holds numbers. "
            "Add a header such as id, en, fr or, for a corpus, name the columns in order with --columns id,en,fr."
        )
    if others and request.check_direction and (cause := direction.find_skipped_column(rows, (first, second), request)):
        names = f"id,{request.source},{request.target}"
        raise NmtError(
            f"{place} has no header of languages, and {cause}. Add a header row that names every column or, "
            f"for a corpus, name the columns in order with --columns, such as --columns {names}."
        )
    return first, second
