"""Excel workbooks: the sheets whose header names the two languages, or else the only sheet with a table."""

import contextlib
import datetime
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from nmt_keras.corpus import files
from nmt_keras.corpus.files import File
from nmt_keras.corpus.formats import header
from nmt_keras.corpus.formats.table import Row, Table
from nmt_keras.corpus.pairs import Request
from nmt_keras.errors import NmtError


def tables(file: File, request: Request) -> list[Table]:
    import openpyxl

    with _refusing_damage(file):
        # Against the size on disk, so that a workbook inside an archive does not get the allowance twice.
        packed_size = min(file.size, file.path.stat().st_size or file.size)
        with zipfile.ZipFile(file.rewound()) as archive:
            files.check_members(file.path, packed_size, archive.infolist())
        book = openpyxl.load_workbook(file.rewound(), read_only=True, data_only=True, keep_links=False)
        sheets = {
            sheet.title: Table.of(f"{file.path}, sheet {sheet.title}", iter(list(_rows(sheet))), separator=None)
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
        }
    with_cells = {name: table for name, table in sheets.items() if any(len(row) > 1 for row in table.top_cells)}
    if labelled := [table for table in with_cells.values() if _names_both_sides(table, request)]:
        return labelled
    if len(with_cells) > 1:
        raise NmtError(
            f"{file.path} has the sheets {', '.join(with_cells)}, and none has a header with {request.source} and "
            f"{request.target}. Add that header to the sheets to read, or remove the others."
        )
    return list(with_cells.values() or sheets.values())[:1] or [Table.of(str(file.path), iter([]), separator=None)]


@contextlib.contextmanager
def _refusing_damage(file: File) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it leaves out
            yield
    except NmtError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        cause = " ".join(str(error.__cause__ or error).split())
        raise NmtError(
            f"{file.path} cannot be read as an Excel workbook ({cause}). Save it again as .xlsx, with no password."
        ) from error


def _names_both_sides(table: Table, request: Request) -> bool:
    header_at = header.locate(table.top_cells, request)
    return header_at is not None and header.find(table.top_cells[header_at], request) is not None


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs declare too few rows
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_text, row))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    from openpyxl.utils.escape import unescape

    match cell.value:
        case str(text):
            return "" if cell.data_type == "e" else unescape(text)  # e: an error, such as #N/A
        case bool(truth):
            return str(truth).upper()
        case int(number) if set(cell.number_format) == {"0"}:
            return str(number).zfill(len(cell.number_format))
        case float(number):
            return f"{number:.15g}"
        case datetime.datetime() as moment:
            return str(moment).removesuffix(" 00:00:00")
        case other:
            return str(other)
