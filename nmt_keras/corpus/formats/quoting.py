"""Telling a spreadsheet's quoted cells from quotation marks that belong to the sentences."""

import re
from collections.abc import Iterable, Iterator

from nmt_keras.corpus import limits

_QUOTED = r'"((?:[^"]++|"")*+)"'
_QUOTED_CELL = re.compile(rf"(?<![^\t\n]){_QUOTED}(?![^\t\n])")
_CELL = re.compile(rf"(?:{_QUOTED}|([^\t\n]*))[\t\n]")


def quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def is_spreadsheet(lines: Iterable[str]) -> bool:
    """Whether all of these tab-separated lines are quoted as a spreadsheet does it."""
    any_needs_quotes, all_quoted = False, True
    widths = set()
    for _, text in _records(lines):
        if '"' not in text:
            all_quoted &= text.isspace()
            width, holds_tab = text.count("\t") + 1, False
        else:
            if text.count('"') != sum(cell.count('"') + 2 for cell in _QUOTED_CELL.findall(text)):
                return False
            cells = _CELL.findall(text)
            for inside, bare in cells:
                if "\t" in inside and "\n" in inside:  # two stray marks, with rows between them
                    return False
                any_needs_quotes |= any(mark in inside for mark in '"\t\n')
                all_quoted &= not bare.strip()
            width, holds_tab = len(cells), "\t" in cells[0][0]
        # A title may be narrower than the table; a row whose tab fell between stray marks may not.
        if width > 1 or holds_tab:
            widths.add(width)
    return (any_needs_quotes or all_quoted) and len(widths) == 1 and widths != {1}


def spreadsheet_rows(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The line on which each row starts, and its cells, unquoted."""
    for number, text in _records(lines):
        yield number, [bare or inside.replace('""', '"') for inside, bare in _CELL.findall(text)]


def _records(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Lines, joined while a quotation mark is open and they are within the limit on a line."""
    text, start, marks = "", 1, 0
    for number, line in enumerate(lines, 1):
        text += line.removesuffix("\r") + "\n"
        marks += line.count('"')
        if marks % 2 == 0 or len(text) > limits.LONGEST_LINE:
            yield start, text
            text, start, marks = "", number + 1, 0
    if text:
        yield start, text
