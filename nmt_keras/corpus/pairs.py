"""Sentence pairs, and the ways to say where they are."""

import array
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nmt_keras.corpus.spool import Spool


class Pair(NamedTuple):
    source: str
    target: str


class ColumnSelection(NamedTuple):
    indices: tuple[int, int] = (0, 1)  # of the source and the target
    is_fixed: bool = False  # whether the corpus sets them itself, so that `columns` cannot change them


class NumberedPairs:
    """Pairs with each side trimmed and on one line, and where each is in its file."""

    def __init__(self, unit: str, in_order: Iterable[tuple[str, str]] = ()) -> None:
        self.unit = unit  # what the numbers count: line, row, pair
        self.selection = ColumnSelection(is_fixed=True)
        self.pairs, self.numbers = Spool(Pair), array.array("q")
        for number, (source, target) in enumerate(in_order, 1):
            self.add(number, source, target)

    def add(self, number: int, source: str, target: str) -> None:
        self.pairs.append(Pair(one_line(source), one_line(target)))
        self.numbers.append(number)


@dataclass(frozen=True)
class FilePair:
    """Two files in which line n of one translates line n of the other."""

    source_path: str | Path
    target_path: str | Path


# Tuples, dict rows, a DataFrame, a tf.data.Dataset or a `rows.RowTable`. `rows.load_rows` checks the type.
Rows = Iterable[Any]
CorpusSpec = str | Path | FilePair | Rows

IN_MEMORY_NAME = "the list of pairs"


@dataclass(frozen=True)
class Request:
    """What is wanted from a corpus: two languages and, if the user gave them, the names of its columns."""

    source: str
    target: str
    columns: str | None = None
    encoding: str | None = None  # of text files with no byte order mark; the default is UTF-8
    check_direction: bool = True
    allow_other_languages: bool = False  # a side in a third language is then a warning, not an error

    def __repr__(self) -> str:
        # run.json stores hashes of this string, so it must not change for a run with no `encoding`.
        encoding = f", encoding={self.encoding!r}" if self.encoding else ""
        return f"Request(source={self.source!r}, target={self.target!r}, columns={self.columns!r}{encoding})"


UNLABELLED_REQUEST = Request("source", "target")


_BREAKS = re.compile("[\0\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029\ufeff]+")


def one_line(sentence: str) -> str:
    """Trim the sentence, and put a space for whatever could be taken for the end of a cell or line."""
    if not sentence.isprintable():  # spares nearly every sentence the slower search
        sentence = _BREAKS.sub(" ", sentence)
    return sentence.strip()


def name_of(corpus: CorpusSpec) -> str:
    """What messages call the corpus."""
    if isinstance(corpus, FilePair):
        return f"{corpus.source_path} + {corpus.target_path}"
    return str(corpus) if isinstance(corpus, str | Path) else IN_MEMORY_NAME
