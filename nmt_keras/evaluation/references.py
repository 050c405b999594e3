"""A test set, and files that have a line for each of its pairs."""

from collections.abc import Sequence
from pathlib import Path

from nmt_keras.corpus import CorpusSpec, files, is_tokenized
from nmt_keras.corpus.pairs import Request, name_of, one_line
from nmt_keras.corpus.reading import raw_pairs, usable
from nmt_keras.corpus.report import counted, say_sample
from nmt_keras.errors import NmtError
from nmt_keras.evaluation.metrics import Scorer

type Lines = str | Path | Sequence[str]  # a file, or its lines


class References:
    def __init__(self, corpus: CorpusSpec, request: Request, more: Sequence[Lines], tokenize: str | None) -> None:
        self.name, self.source, self.target = name_of(corpus), request.source, request.target
        self.scorer = Scorer(self.target, tokenize or ("none" if is_tokenized(corpus) else None))
        self._encoding = request.encoding
        raw = raw_pairs(corpus, request, "test")
        self._is_scored = [all(pair) for pair in raw.pairs]
        self.pairs = list(usable(self.name, raw, request))
        say_sample(self.name, self.pairs, self.source, self.target)
        self.sources = [pair.source for pair in self.pairs]
        # sacreBLEU takes None for a reference that a sentence lacks.
        self.streams: list[list] = [[pair.target for pair in self.pairs]]
        self.streams += ([line or None for line in self.lined_up(each)] for each in more)

    def lined_up(self, given: Lines) -> list[str]:
        """A line for each pair that is scored. `given` may also have lines for the pairs with an empty side."""
        name = "The list"
        if isinstance(given, str | Path):
            name, given = str(given), list(files.load(Path(given).expanduser(), self._encoding).lines())
        lines = [one_line(line or "") for line in given]
        readings = {
            tuple(line for line, is_scored in zip(lines, layout, strict=False) if is_scored)
            for layout in (self._is_scored, [True] * len(self.pairs))
            if not any(lines[len(layout) :])
        }
        match [reading for reading in readings if len(reading) == len(self.pairs)]:
            case [reading]:
                return list(reading)
            case []:
                raise NmtError(
                    f"{name} has {counted(len(lines), 'line')} and {self.name} has {counted(len(self.pairs), 'pair')}. "
                    "It needs one line for each, in the order that `nmt corpus` prints with --test."
                )
        raise NmtError(
            f"{name} ends in blank lines, so it may or may not have lines for the pairs of {self.name} that have an "
            "empty side. Remove those pairs, or the blank lines."
        )
