"""From an in-memory table to pairs, by the column rules of files."""

import itertools
from collections.abc import Iterator

from nmt_keras.console import say
from nmt_keras.corpus import languages
from nmt_keras.corpus.formats import header, table
from nmt_keras.corpus.pairs import IN_MEMORY_NAME, UNLABELLED_REQUEST, ColumnSelection, Pair, Request
from nmt_keras.corpus.rows import RowTable
from nmt_keras.errors import NmtError


def read_rows(rows: RowTable, request: Request) -> tuple[ColumnSelection, Iterator[Pair]]:
    """Return the selected columns and their pairs. A missing value is an empty string."""
    if not rows.rows:
        raise NmtError(f"{IN_MEMORY_NAME.capitalize()} has no pairs. If it is a generator, it can be read only once.")
    first_cells = rows.rows[0].cells
    # Rows from csv.reader start with the header.
    has_header = (
        not rows.labels
        and languages.are_languages(request.source, request.target)
        and header.has_requested_labels(first_cells, request)
    )
    selection = _select_columns(rows, first_cells if has_header else rows.labels, request)
    return selection, _iterate_pairs(rows, selection.indices, start=int(has_header))


def _select_columns(rows: RowTable, labels: list[str], request: Request) -> ColumnSelection:
    width = len(labels or rows.rows[0].cells)
    if rows.ignores_columns and rows.is_positional and width == 2 and not header.has_requested_labels(labels, request):
        return ColumnSelection((0, 1), is_fixed=True)
    if selection := header.select_columns(IN_MEMORY_NAME, labels, width, request):
        return selection
    if labels and (request.source, request.target) == (UNLABELLED_REQUEST.source, UNLABELLED_REQUEST.target):
        indices = [0, 1] if width == 2 else header.language_columns(labels, request)
        if len(indices) != 2:
            raise NmtError(
                f"{IN_MEMORY_NAME.capitalize()} has the columns {', '.join(labels)}. "
                "Select two with source= and target=."
            )
        source, target = (labels[index] for index in indices)
        say(f"Reading {source} as the source and {target} as the target. To change that, give source= and target=.")
        return ColumnSelection((indices[0], indices[1]))
    if not rows.is_positional:
        return ColumnSelection(header.positions(IN_MEMORY_NAME.capitalize(), labels, request))
    if width == 2:
        return ColumnSelection((0, 1))
    sample = rows.rows[: table.ROWS_TO_INSPECT]
    if rows.is_data_frame:
        return ColumnSelection(table.unlabelled_positions(IN_MEMORY_NAME, [row.cells for row in sample], request))
    raise NmtError(
        f"Item 0 of {IN_MEMORY_NAME} has {width} values. Each must be two strings: (source, target). "
        f'Otherwise name the values in order, as in columns="id,{request.source},{request.target}".'
    )


def _iterate_pairs(rows: RowTable, indices: tuple[int, int], start: int) -> Iterator[Pair]:
    for row_index, (cells, invalid_cells) in itertools.islice(enumerate(rows.rows), start, None):
        for index in filter(invalid_cells.__contains__, indices):
            raise NmtError(
                f"Item {row_index} of {IN_MEMORY_NAME} has {invalid_cells[index]} in column "
                f"{rows.labels[index] if rows.labels else index}, which is not text. "
                "Each side must be one string."
            )
        yield Pair(*(cells[index] if index < len(cells) else "" for index in indices))
