"""The one reader: finds out what kind of corpus was named, and gives its pairs."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nmt_keras.console import say
from nmt_keras.corpus import cleaning, direction, files, formats, languages, named
from nmt_keras.corpus.formats import aligned, header, in_memory
from nmt_keras.corpus.pairs import (
    IN_MEMORY_NAME,
    UNLABELLED_REQUEST,
    ColumnSelection,
    CorpusSpec,
    FilePair,
    NumberedPairs,
    Pair,
    Request,
    Rows,
    name_of,
)
from nmt_keras.corpus.report import say_slips, shortened
from nmt_keras.corpus.rows import RowTable, load_rows
from nmt_keras.corpus.slips import find_slips
from nmt_keras.corpus.spool import Spool
from nmt_keras.errors import NmtError


def read(
    corpus: CorpusSpec,
    source: str,
    target: str,
    *,
    split: str = "train",
    columns: str | None = None,
    encoding: str | None = None,
) -> list[Pair]:
    """The pairs that have both sides, each side trimmed and on one line.

    `split` is the part that a bare name such as `multi30k` means. `columns`, such as "fr,en", names the columns of a
    table, and overrides the direction check. `encoding` is that of text files with no byte order mark.
    """
    return list(spooled(corpus, Request(source, target, columns, encoding), split))


def spooled(corpus: CorpusSpec, request: Request, split: str = "train") -> Sequence[Pair]:
    """What `read` gives, kept on disk if it is large."""
    return usable(name_of(corpus), raw_pairs(corpus, request, split), request)


def usable(name: str, raw: NumberedPairs, request: Request) -> Sequence[Pair]:
    if languages.are_languages(request.source, request.target):
        say_slips(name, raw, find_slips(raw.pairs))
    pairs = cleaning.clean(name, raw.pairs, cleaning.READING_STEPS)
    if not pairs:
        raise NmtError(f"{name} has no pairs. Each needs a sentence and its translation.")
    return pairs


def load_corpus(corpus: CorpusSpec) -> CorpusSpec:
    """Return a path or a name unchanged, and a copy of an in-memory corpus that can be read repeatedly."""
    if isinstance(corpus, os.PathLike):
        return Path(corpus)
    return corpus if isinstance(corpus, str | FilePair) else load_rows(corpus)


def convert_to_pairs(
    rows: Rows, source: str | None = None, target: str | None = None, columns: str | None = None
) -> Sequence[tuple[str, str]]:
    """Return the (source, target) pairs of an in-memory corpus, with their text unchanged.

    Without `source` and `target`, a table's two columns are read in order. Rows with a missing side are dropped.
    """
    if isinstance(rows, str | os.PathLike | FilePair):
        raise NmtError(
            f"Expected sentence pairs, but got {shortened(repr(rows))}, of type {type(rows).__name__}. "
            "Read a file or a named corpus first, with nmt_keras.corpus.read(corpus, source, target)."
        )
    request = Request(source or UNLABELLED_REQUEST.source, target or UNLABELLED_REQUEST.target, columns)
    is_plain = not columns and not languages.are_languages(request.source, request.target)
    if is_plain and isinstance(rows, list | tuple | Spool) and rows and all(map(_is_string_pair, rows)):
        return rows
    selection, selected = in_memory.read_rows(load_rows(rows), request)
    pairs = list(cleaning.clean(IN_MEMORY_NAME, list(selected), cleaning.READING_STEPS))
    if not pairs:
        raise NmtError(f"{IN_MEMORY_NAME.capitalize()} has no pairs. Each needs a sentence and its translation.")
    _check_direction(IN_MEMORY_NAME, pairs, selection, request)
    return pairs


def _is_string_pair(row: Any) -> bool:
    return type(row) in (tuple, Pair) and len(row) == 2 and isinstance(row[0], str) and isinstance(row[1], str)


def _check_direction(name: str, pairs: Sequence[Pair], selection: ColumnSelection, request: Request) -> None:
    first, second = selection.indices
    declared = header.find(request.columns.split(","), request) if request.columns else None
    is_confirmed = declared is not None and (declared[0] < declared[1]) == (first < second)
    if is_confirmed or not request.check_direction or not (mismatch := direction.find_mismatch(pairs, request)):
        return

    def format_option(source_index: int, target_index: int) -> str:
        names = {source_index: request.source, target_index: request.target}
        value = ",".join(names.get(index, "skip") for index in range(max(names) + 1))
        return f'columns="{value}"' if name == IN_MEMORY_NAME else f"--columns {value}"

    remedy = "Check the languages and the corpus"
    if mismatch.is_swap:
        remedy = f"To read the columns in reverse, give {format_option(second, first)}"
        if selection.is_fixed:
            remedy = "Swap the two sides, or correct their language labels"
    message = f"{mismatch.description}. {remedy}. To read the pairs as they are, give {format_option(first, second)}."
    if mismatch.is_certain:
        raise NmtError(f"{name}: {message}")
    say(f"{name}: warning: {message}")


def as_name(corpus: CorpusSpec) -> named.Name | None:
    """The named corpus that is meant, if one is. The user's own files of that name come first."""
    if not isinstance(corpus, str) or not (name := named.parse(corpus)):
        return None
    has_files = sum(map(languages.is_major_language, aligned.files_with_prefix(Path(corpus)))) > 1
    return None if has_files or files.is_file(Path(corpus)) else name


def is_tokenized(corpus: CorpusSpec) -> bool:
    """Whether the corpus was published tokenised, so that scoring must not tokenise it again."""
    name = as_name(corpus)
    return name is not None and name.corpus.tokenized


def files_of(corpus: CorpusSpec, request: Request) -> list[Path]:
    """The user's files that hold the corpus: one of pairs, or the source and the target."""
    if isinstance(corpus, FilePair):
        return [Path(corpus.source_path).expanduser(), Path(corpus.target_path).expanduser()]
    if as_name(corpus) or not isinstance(corpus, str | Path):
        return []
    path = Path(corpus).expanduser()
    if files.is_file(path):
        return [path]
    if found := aligned.files_with_prefix(path):
        return files_of(aligned.choose_files(path, found, request), request)
    raise NmtError(
        f"{corpus} {'is a folder' if path.is_dir() else 'was not found'}. A corpus is a file of pairs, the "
        f"common prefix of two files (train for train.{request.source} and train.{request.target}), "
        f"or one of the names {', '.join(named.CORPORA)}."
    )


def raw_pairs(corpus: CorpusSpec, request: Request, split: str) -> NumberedPairs:
    if name := as_name(corpus):
        return NumberedPairs("pair", name.read(request, split))
    corpus = load_corpus(corpus)
    if isinstance(corpus, RowTable):
        selection, selected = in_memory.read_rows(corpus, request)
        raw = NumberedPairs("pair", selected)
        raw.selection = selection
    elif len(paths := files_of(corpus, request)) == 1:
        raw = formats.read_file(paths[0], request)
    else:
        raw = NumberedPairs("line", aligned.read(FilePair(*paths), request.encoding))
        if not isinstance(corpus, FilePair):  # the file suffixes confirm the languages
            request = dataclasses.replace(request, allow_other_languages=True)
    _check_direction(name_of(corpus), raw.pairs, raw.selection, request)
    return raw
