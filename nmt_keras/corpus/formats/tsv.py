"""Tab-separated text. Unless a spreadsheet saved it, a quotation mark is an ordinary character."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from nmt_keras import atomic
from nmt_keras.corpus.files import File
from nmt_keras.corpus.formats import quoting, table
from nmt_keras.corpus.pairs import Request, one_line


def tables(file: File, request: Request) -> list[table.Table]:
    if quoting.is_spreadsheet(file.lines()):
        return [table.Table.of(str(file.path), quoting.spreadsheet_rows(file.lines()))]
    return [table.Table.of(str(file.path), enumerate((line.split("\t") for line in file.lines()), 1))]


def encode(corpora: Sequence[Sequence[tuple[str, str]]]) -> Iterator[bytes]:
    """One UTF-8 line for each pair. Cells are quoted only if the text could be taken for quoted already."""

    def lines() -> Iterator[str]:
        return (f"{one_line(source)}\t{one_line(target)}" for pairs in corpora for source, target in pairs)

    if quoting.is_spreadsheet(lines()):
        return (("\t".join(map(quoting.quoted, line.split("\t"))) + "\n").encode() for line in lines())
    return (f"{line}\n".encode() for line in lines())


def write_pairs(
    path: str | Path, pairs: Iterable[tuple[str, str]], source: str, target: str, force: bool = False
) -> None:
    """Write pairs under a header of their languages. What came from `read` is read back exactly.

    An existing non-empty file is replaced only if `force` is true.
    """
    atomic.check_overwrite(Path(path), force)
    with atomic.new_file(Path(path)) as draft, draft.open("wb") as file:
        file.writelines(encode([[(source, target), *pairs]]))
