"""Phrase pairs with their four scores (Koehn et al. 2003): both phrase probabilities and both lexical weights."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from nmt_keras.statistical.aligner import EMPTY
from nmt_keras.statistical.bitext import Bitext, Ids
from nmt_keras.statistical.extraction import extract
from nmt_keras.statistical.language_model import discounts
from nmt_keras.statistical.symmetrization import Link


class PhraseTable(NamedTuple):
    """Rows in the order of their sources. Phrases are padded with 0, the id that no word of a phrase has."""

    sources: np.ndarray  # (rows,) byte strings, see `_as_bytes`
    targets: np.ndarray  # (rows, longest)
    scores: np.ndarray  # (rows, 4): logs of P(source | target), its lexical weight, P(target | source), its weight

    @property
    def longest(self) -> int:
        return int(self.targets.shape[1])

    def translations(self, source: Ids) -> list[tuple[Ids, list[float]]]:
        if 0 in source:
            return []
        key = _as_bytes(_padded([source], self.longest))
        rows = slice(self.sources.searchsorted(key)[0], self.sources.searchsorted(key, "right")[0])
        targets = (tuple(filter(None, target)) for target in self.targets[rows].tolist())
        return list(zip(targets, self.scores[rows].tolist(), strict=True))


def learn(bitext: Bitext, links: Sequence[Sequence[Link]], longest: int, translations: int) -> PhraseTable:
    source_ids: dict[Ids, int] = {}
    target_ids: dict[Ids, int] = {}
    keys, lexical_weights = array("q"), array("f")
    for source, target, source_weight, target_weight in _occurrences(bitext, links, longest):
        keys.append(
            source_ids.setdefault(source, len(source_ids)) << 32 | target_ids.setdefault(target, len(target_ids))
        )
        lexical_weights.extend((source_weight, target_weight))
    pairs, rows, counts = np.unique(np.array(keys, np.int64), return_inverse=True, return_counts=True)
    source_of, target_of = pairs >> 32, pairs & 0xFFFFFFFF

    lexical = np.full((len(pairs), 2), -np.inf, np.float32)
    np.maximum.at(lexical, rows, np.array(lexical_weights, np.float32).reshape(-1, 2))
    inverse, direct = _log_probability(counts, source_of, target_of), _log_probability(counts, target_of, source_of)
    scores = np.stack([inverse, lexical[:, 0], direct, lexical[:, 1]], axis=1).astype(np.float32)

    sources = _as_bytes(_padded(list(source_ids), longest))[source_of]
    order = np.lexsort((-scores @ np.array([1, 0.25, 2, 0.25]), sources))
    rank = np.arange(len(order)) - sources[order].searchsorted(sources[order])
    kept = order[rank < translations]
    return PhraseTable(sources[kept], _padded(list(target_ids), longest)[target_of[kept]], scores[kept])


def _log_probability(counts: np.ndarray, produced: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Relative frequency with Kneser-Ney smoothing (Foster et al. 2006), or a pair seen once would be certain."""
    discount = discounts(counts)
    totals, freed = np.bincount(given, counts)[given], np.bincount(given, discount)[given]
    return np.log((counts - discount + freed * np.bincount(produced)[produced] / len(counts)) / totals)


def _occurrences(
    bitext: Bitext, links: Sequence[Sequence[Link]], longest: int
) -> Iterator[tuple[Ids, Ids, float, float]]:
    """Each phrase pair each time it is found, with the logs of its two lexical weights."""
    of_sources = _WordTranslations(bitext.targets, bitext.sources, [[(j, i) for i, j in each] for each in links])
    of_targets = _WordTranslations(bitext.sources, bitext.targets, links)
    translated_alone = set()
    for number, (source, target) in enumerate(zip(bitext.sources, bitext.targets, strict=True)):
        source_sums, target_sums = of_sources.running_log_weights(number), of_targets.running_log_weights(number)
        for start, end, first, last in extract(links[number], len(source), len(target), longest):
            weights = source_sums[end] - source_sums[start], target_sums[last] - target_sums[first]
            yield source[start:end], target[first:last], *weights
            if end - start == 1:
                translated_alone.add(source[start])
    # A word found only inside longer phrases would otherwise be copied as if it were unknown.
    for word, translation in of_targets.counts:
        if word not in translated_alone and word != EMPTY:
            weights = math.log(of_sources.weight(translation, word)), math.log(of_targets.weight(word, translation))
            yield (word,), (translation,), *weights


class _WordTranslations:
    """w(f | e), counted from the links. An unlinked word f comes from the empty word."""

    def __init__(self, given: Sequence[Ids], produced: Sequence[Ids], links: Sequence[Sequence[Link]]) -> None:
        self._produced = produced
        self._origins: list[list[list[int]]] = []
        for given_words, produced_words, pair_links in zip(given, produced, links, strict=True):
            origins: list[list[int]] = [[] for _ in produced_words]
            for i, j in pair_links:
                origins[j].append(given_words[i])
            self._origins.append([each or [EMPTY] for each in origins])
        self.counts = Counter(
            (e, f)
            for sentence, origins in zip(produced, self._origins, strict=True)
            for f, each in zip(sentence, origins, strict=True)
            for e in each
        )
        self._totals: Counter[int] = Counter()
        for (e, _), count in self.counts.items():
            self._totals[e] += count

    def weight(self, e: int, f: int) -> float:
        return self.counts[e, f] / self._totals[e]

    def running_log_weights(self, number: int) -> list[float]:
        """lex(f | e) = prod_j mean_{i linked to j} w(f_j | e_i), as running sums of logs over one sentence."""
        words = zip(self._produced[number], self._origins[number], strict=True)
        return [0.0, *accumulate(math.log(sum(self.weight(e, f) for e in each) / len(each)) for f, each in words)]


def _padded(phrases: Sequence[Ids], longest: int) -> np.ndarray:
    return np.array([phrase + (0,) * (longest - len(phrase)) for phrase in phrases], np.int32).reshape(-1, longest)


def _as_bytes(phrases: np.ndarray) -> np.ndarray:
    """Each row as one string, which binary search finds with no index to build on loading."""
    return phrases.astype(">i4").view(f"S{4 * phrases.shape[1]}").ravel()
