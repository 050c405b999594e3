"""Word-for-word translation: each word is looked up, and none is moved."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nmt_keras import corpus
from nmt_keras.alignment import Alignment
from nmt_keras.console import say
from nmt_keras.corpus import files
from nmt_keras.errors import NmtError
from nmt_keras.statistical import archive, bitext, symmetrization, words
from nmt_keras.statistical.bitext import Pairs
from nmt_keras.statistical.casing import Capitals
from nmt_keras.statistical.settings import DictionarySettings

Entry = list[tuple[str, float]]  # translations with their log probabilities, best first

TRANSLATIONS_PER_WORD = 10


@dataclass(frozen=True, repr=False)
class Dictionary:
    entries: dict[str, Entry]  # both sides are tokens with spaces between
    capitals: Capitals

    @classmethod
    def learn(cls, settings: DictionarySettings, pairs: Pairs) -> "Dictionary":
        """P(target word | source word), as the share of the source word's links."""
        text = bitext.prepare(pairs)
        say(f"Aligning the words of {len(text.sources):,} pairs")
        links, _ = symmetrization.align(text, settings.model1_iterations, settings.hmm_iterations)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for source, target, pair_links in zip(text.sources, text.targets, links, strict=True):
            for i, j in pair_links:
                counts[text.source_vocabulary.words[source[i]]][text.target_vocabulary.words[target[j]]] += 1
        return cls(_entries(counts, TRANSLATIONS_PER_WORD), text.capitals)

    @classmethod
    def from_table(cls, path: str, labels: tuple[str, str]) -> "Dictionary":
        """The user's own table. Of several translations of a word, the first is used."""
        if not files.is_file(Path(path).expanduser()):
            raise NmtError(
                f"{path} was not found. model.table names a file of words, each with a tab and its translation."
            )
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for source, target in corpus.read_terms(path, *labels):
            counts[" ".join(words.folded(words.split(source)))][" ".join(words.split(target))] = 1
        return cls(_entries(counts, None), Capitals())

    @property
    def parameters(self) -> int:
        return sum(map(len, self.entries.values()))

    @cached_property
    def _longest(self) -> int:
        return max((key.count(" ") + 1 for key in self.entries), default=1)

    def _look_up(self, tokens: Sequence[str]) -> Iterator[tuple[slice, Entry]]:
        """Left to right, the longest entry first: a user's table may hold "ice cream"."""
        keys = words.folded(tokens)
        start = 0
        while start < len(keys):
            ends = range(min(start + self._longest, len(keys)), start, -1)
            end = next((end for end in ends if " ".join(keys[start:end]) in self.entries), start + 1)
            yield slice(start, end), self.entries.get(" ".join(keys[start:end]), [(tokens[start], 0.0)])
            start = end

    def translate(self, sentences: Sequence[str], n_best: int = 1) -> list[list[tuple[str, float]]]:
        return [self._translations(words.split(sentence), n_best) for sentence in sentences]

    def _translations(self, source: Sequence[str], n_best: int) -> Entry:
        best = [("", 0.0)]
        for _, entry in self._look_up(source):
            longer = [(f"{text} {word}", total + score) for text, total in best for word, score in entry[:n_best]]
            best = heapq.nlargest(n_best, longer, key=lambda each: each[1])
        return self.capitals.written(source, ((text.split(), score) for text, score in best))

    def align(self, source: str, target: str) -> Alignment:
        """Each target word is shared among the source words that can translate to it, the nearer the more."""
        source_tokens, target_tokens = words.split(source), words.split(target)
        target_words = np.array(words.folded(target_tokens), str)
        matrix = np.zeros((len(target_tokens), len(source_tokens)))
        for span, entry in self._look_up(source_tokens):
            for translation, score in entry:
                matrix[np.isin(target_words, words.folded(translation.split())), span] += math.exp(score)
        rows, columns = np.indices(matrix.shape)
        matrix /= (1 + abs(rows * len(source_tokens) / max(len(target_tokens), 1) - columns)) ** 2
        totals = matrix.sum(axis=1, keepdims=True)
        matrix /= np.where(totals > 0, totals, 1)
        return Alignment([*map(words.bare, source_tokens)], [*map(words.bare, target_tokens)], matrix)

    def save(self, path: Path) -> None:
        archive.write(path, {"entries": self.entries, "capitals": self.capitals})

    @classmethod
    def restore(cls, content: Mapping[str, Any]) -> "Dictionary":
        entries = {key: [(text, score) for text, score in entry] for key, entry in content["entries"].items()}
        return cls(entries, Capitals(*content["capitals"]))


def _entries(counts: Mapping[str, Counter[str]], most: int | None) -> dict[str, Entry]:
    entries = {
        source: [
            (target, math.log(count / seen.total()))
            for target, count in seen.most_common(most)
            if not words.has_placeholder([*source.split(), *target.split()])
        ]
        for source, seen in counts.items()
    }
    return {source: entry for source, entry in entries.items() if entry}
