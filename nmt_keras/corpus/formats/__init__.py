"""One file of pairs. A format is a module with an entry in TABLES (rows of cells) or in READERS (anything else)."""

from collections.abc import Callable
from pathlib import Path

from nmt_keras.corpus import files
from nmt_keras.corpus.formats import comma_separated, json_lines, po, table, tmx, tsv, xliff, xlsx
from nmt_keras.corpus.pairs import NumberedPairs, Request
from nmt_keras.errors import NmtError

TABLES: dict[str, Callable[[files.File, Request], list[table.Table]]] = {
    ".tsv": tsv.tables,
    ".csv": comma_separated.tables,
    ".xlsx": xlsx.tables,
    ".xlsm": xlsx.tables,
}

READERS: dict[str, Callable[[files.File, Request], NumberedPairs]] = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], json_lines.read),
    **dict.fromkeys([".xlf", ".xliff", ".sdlxliff", ".mqxliff"], xliff.read),
    **dict.fromkeys([".po", ".pot"], po.read),
    ".tmx": tmx.read,
}

# Taken for tab-separated text, as any other ending is, these would give markup in place of sentences.
_UNKNOWN = {".doc", ".docx", ".htm", ".html", ".mo", ".ods", ".parquet", ".pdf", ".srt", ".tar", ".tbx", ".tgz"}
_UNKNOWN |= {".vtt", ".xls", ".xml", ".yaml", ".yml"}


def read_file(path: Path, request: Request) -> NumberedPairs:
    file = files.load(path, request.encoding)
    if reader := READERS.get(file.suffix):
        return reader(file, request)
    tables = read_tables(file, request)
    return table.read(file, tables, request)


def read_tables(file: files.File, request: Request) -> list[table.Table]:
    if file.suffix in _UNKNOWN or file.suffix in READERS:
        raise NmtError(
            f"{file.path}: {file.suffix} files cannot be read as a table of pairs. "
            "Save the pairs as tab-separated UTF-8 text, CSV or xlsx."
        )
    return TABLES.get(file.suffix, tsv.tables)(file, request)
