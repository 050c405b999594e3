"""Glossaries: tables of terms, in which every row counts."""

from collections.abc import Iterator
from pathlib import Path

from nmt_keras.console import say
from nmt_keras.corpus import direction, files, formats, languages
from nmt_keras.corpus.formats import header, table
from nmt_keras.corpus.formats.header import filled
from nmt_keras.corpus.pairs import Pair, Request, one_line
from nmt_keras.corpus.report import shortened
from nmt_keras.errors import NmtError


def read_terms(path: str | Path, source: str, target: str, encoding: str | None = None) -> list[Pair]:
    """The terms of a TSV, CSV or xlsx file, in order. Nothing is dropped: a faulty row is refused.

    Unless a header row names the languages, the direction of the terms is checked.
    """
    request = Request(source, target)
    tables = formats.read_tables(files.load(Path(path).expanduser(), encoding), request)
    terms = [term for found in tables for term in _terms(found, request)]
    if not terms:
        raise NmtError(f"{path} has no terms. Each row needs a term and its translation.")
    if not all(_has_language_header(each, request) for each in tables):
        _check_direction(path, terms, request)
    return terms


def _has_language_header(terms: table.Table, request: Request) -> bool:
    index = header.locate(terms.top_cells, request)
    return index is not None and header.has_requested_labels(terms.top_cells[index], request)


def _check_direction(path: str | Path, terms: list[Pair], request: Request) -> None:
    if not (mismatch := direction.find_mismatch(terms, request)):
        return
    source, target = request.source, request.target
    reverse = f"{target} and {source} to read it in reverse, or " if mismatch.is_swap else ""
    message = (
        f"{mismatch.description}. Start the glossary with a header row that names the language of each column: "
        f"{reverse}{source} and {target} to read it as it is."
    )
    if mismatch.is_certain:
        raise NmtError(f"{path}: {message}")
    say(f"{path}: warning: {message}")


def _terms(found: table.Table, request: Request) -> Iterator[Pair]:
    header_at = header.locate(found.top_cells, request)
    if header_at is None:
        full_rows = [row for row in found.top_cells if len(filled(row)) > 1]
        first, _ = table.unlabelled_positions(found.place, full_rows, request)
        second = first + 1  # never a comment column further on
    else:
        first, second = _labelled_positions(found, header_at, request)
    # In CSV, a cell beyond the header's is the rest of a term that holds the separator.
    width = (
        len(found.top_cells[header_at]) if header_at is not None and found.separator not in (table.TAB, None) else None
    )
    for number, cells in found.rows_from(0 if header_at is None else header_at + 1):
        if not (texts := filled(cells)) or _is_comment(texts):
            continue
        if width and filled(cells[width:]):
            raise NmtError(
                f"{found.place}, line {number:,}: the row has more cells than the header. "
                f"Put quotation marks around a term that holds {found.separator!r}."
            )
        term = Pair(*(one_line(cells[index]) if index < len(cells) else "" for index in (first, second)))
        if not all(term):
            missing = "separator" if len(cells) == 1 and found.unit == "line" else "translation"
            raise NmtError(
                f"{found.place}, {found.unit} {number:,}: {shortened(texts[0], 50)!r} has no "
                f"{missing if term.source or len(cells) == 1 else 'source term'}. Each row needs a term and its "
                "translation, with a tab between them (in a .csv file, a comma or a semicolon)."
            )
        yield term


def _is_comment(texts: list[str]) -> bool:
    return len(texts) == 1 and texts[0].startswith("# ")


def _labelled_positions(found: table.Table, header_at: int, request: Request) -> tuple[int, int]:
    header_number, labels = found.top[header_at]
    for number, cells in found.top[:header_at]:
        if len(filled(cells)) > 1:
            raise NmtError(
                f"{found.place}, {found.unit} {number:,}: this may be a term, but it is above the header in "
                f"{found.unit} {header_number:,}. Move it below the header, or remove it."
            )
    if positions := header.find(labels, request):
        return positions
    columns = header.language_columns(labels, request)
    if len(columns) == 2 and not any(map(languages.is_language, (request.source, request.target))):
        return columns[0], columns[1]  # a model without languages can only go by the order
    raise NmtError(
        f"{found.place}, {found.unit} {header_number:,}: the header has the columns {', '.join(filled(labels))}, not "
        f"one for {request.source} and one for {request.target}. Start the file with a header that names those two."
    )
