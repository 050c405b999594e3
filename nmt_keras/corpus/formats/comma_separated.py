"""CSV as spreadsheets save it: with commas or, where the comma is the decimal mark, with semicolons."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from nmt_keras.corpus import limits
from nmt_keras.corpus.files import File
from nmt_keras.corpus.formats import header
from nmt_keras.corpus.formats.table import ROWS_TO_INSPECT, Row, Table
from nmt_keras.corpus.pairs import Request
from nmt_keras.errors import NmtError

_SEPARATORS = "\t;,|"  # in a tie, the first wins


def tables(file: File, request: Request) -> list[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_LINE))
    lines = _lines(file)
    if declared := re.fullmatch(r'"?sep=([^\s"]|\t)"?\s*', next(lines, ""), re.IGNORECASE):
        separator, lines = declared[1], itertools.chain(["\n"], lines)
    else:
        separator, lines = max(_SEPARATORS, key=lambda separator: _fit(_lines(file), separator, request)), _lines(file)
    return [Table.of(str(file.path), _rows(file, lines, separator), separator)]


def _lines(file: File) -> Iterator[str]:
    return (line.removesuffix("\r").replace("\r", " ") + "\n" for line in file.lines())


def _fit(lines: Iterator[str], separator: str, request: Request) -> tuple[bool, int, float]:
    """Whether the separator gives a header, how many rows it splits alike, and how seldom a space follows it.

    `csv.Sniffer` is no use on prose: it takes spaces and letters for separators, and apostrophes for quotes.
    """
    rows = []
    try:
        for row in itertools.islice(csv.reader(lines, delimiter=separator), ROWS_TO_INSPECT):
            rows += [row] if len(row) > 1 else []
    except csv.Error:
        pass  # reported with its line, if this is the separator
    later_cells = [cell for row in rows for cell in row[1:]]
    spaced = sum(cell.startswith(" ") for cell in later_cells) / max(len(later_cells), 1)
    widths = Counter(map(len, rows))
    # A separator of cells is hardly ever followed by a space, and one inside sentences nearly always is.
    unspaced_rows = sum(not all(cell.startswith(" ") for cell in row[1:]) for row in rows)
    first = next((row for row in rows if len(header.filled(row)) > 1), [])
    has_header = header.find(first, request) is not None and set(_SEPARATORS).isdisjoint("".join(first))
    return has_header, max(widths.values(), default=0) + unspaced_rows, -spaced


def _rows(file: File, lines: Iterator[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise NmtError(
            f"{file.path}, line {number:,}: a quotation mark opens a cell but does not end it ({error}). "
            'Put the whole cell in quotation marks and double those inside it (""), or use tab-separated text.'
        ) from error
