"""Stack decoding (Koehn 2004): the translation grows left to right, and stack k holds those of k source words."""

import heapq
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import mul
from typing import NamedTuple

from nmt_keras.statistical.bitext import Ids
from nmt_keras.statistical.features import Weights
from nmt_keras.statistical.language_model import ROOT, LanguageModel
from nmt_keras.statistical.settings import StatisticalSettings
from nmt_keras.statistical.words import Vocabulary

Span = tuple[int, int]


class Option(NamedTuple):
    """One way to translate a span of the source."""

    tokens: tuple[str, ...]
    ids: Ids
    features: tuple[float, ...]  # in the order of `Weights.of_phrases`


class Derivation(NamedTuple):
    tokens: tuple[str, ...]
    score: float
    features: tuple[float, ...]  # in the order of `Weights`


class _Ranked(NamedTuple):
    estimate: float  # the score, and the language model's without any context
    score: float
    option: Option


class _Move(NamedTuple):
    """A span that may be translated next, and where that leads."""

    options: list[_Ranked]
    covered: int
    end: int
    jump: int
    future: float


class _Arc(NamedTuple):
    score: float  # of the best path that ends with this arc
    previous: "_Hypothesis"
    option: Option
    log_probability: float
    jump: int


@dataclass(slots=True, eq=False)
class _Hypothesis:
    """All partial translations that any continuation scores alike, recombined."""

    covered: int  # a bit for each source word
    end: int  # of the last span
    state: int  # of the language model
    score: float
    future: float
    arcs: list[_Arc]


class Search:
    """The search for one sentence. Each source word needs an option of its own, so that it cannot get stuck."""

    def __init__(
        self,
        options: Mapping[Span, Sequence[Option]],
        language_model: LanguageModel,
        weights: Weights,
        settings: StatisticalSettings,
    ) -> None:
        self._language_model, self._weights, self._settings = language_model, weights, settings
        self._length = max((end for _, end in options), default=0)
        self._options: list[dict[int, list[_Ranked]]] = [{} for _ in range(self._length)]  # by start, then end
        for (start, end), choices in options.items():
            self._options[start][end] = sorted(map(self._ranked, choices), reverse=True)
        self._gap_scores: dict[int, list[float]] = {}
        self._futures: dict[int, float] = {}
        self._moves: dict[tuple[int, int], list[tuple[int, _Move]]] = {}

    def best(self, count: int) -> list[Derivation]:
        """Up to `count` different translations, best first."""
        stack = [_Hypothesis(0, 0, self._language_model.start, 0.0, 0.0, [])]
        waiting: list[list] = [[] for _ in range(self._length + 1)]
        ties = itertools.count()
        for size in range(self._length):
            for hypothesis in stack:
                for width, move in self._moves_from(hypothesis.covered, hypothesis.end):
                    outside = hypothesis.score + self._weights.distortion * move.jump + move.future
                    waiting[size + width].append((-outside - move.options[0].estimate, next(ties), 0, hypothesis, move))
            stack = self._fill(waiting[size + 1], is_last=size + 1 == self._length)
            waiting[size + 1].clear()
        return list(itertools.islice(_derivations(stack), count))

    def _fill(self, waiting: list, is_last: bool) -> list[_Hypothesis]:
        """One stack, from the most promising expansions only, as in cube pruning (Huang and Chiang 2007)."""
        heapq.heapify(waiting)
        weights, score_words = self._weights, self._language_model.score
        stack: dict[tuple[int, int, int], _Hypothesis] = {}
        for _ in range(self._settings.expansions):
            if not waiting:
                break
            cost, tie, rank, previous, move = heapq.heappop(waiting)
            options, covered, end, jump, future = move
            estimate, phrase_score, option = options[rank]
            if rank + 1 < len(options):
                heapq.heappush(waiting, (cost + estimate - options[rank + 1].estimate, tie, rank + 1, previous, move))

            log_probability, state = score_words(
                previous.state, (*option.ids, Vocabulary.END) if is_last else option.ids
            )
            score = previous.score + phrase_score + weights.language_model * log_probability + weights.distortion * jump
            arc = _Arc(score, previous, option, log_probability, jump)
            if twin := stack.get((covered, end, state)):
                twin.score = max(twin.score, score)
                twin.arcs.append(arc)
            else:
                stack[covered, end, state] = _Hypothesis(covered, end, state, score, future, [arc])
        return sorted(stack.values(), key=lambda each: -each.score - each.future)[: self._settings.stack_size]

    def _ranked(self, option: Option) -> _Ranked:
        score = sum(map(mul, self._weights.of_phrases, option.features))
        log_probability, _ = self._language_model.score(ROOT, option.ids)
        return _Ranked(score + self._weights.language_model * log_probability, score, option)

    def _moves_from(self, covered: int, last_end: int) -> list[tuple[int, _Move]]:
        if (covered, last_end) in self._moves:
            return self._moves[covered, last_end]
        moves = self._moves[covered, last_end] = []
        limit, gap = self._settings.distortion_limit, _lowest_bit(~covered)
        for start in range(gap, min(last_end + limit + 1, self._length)):
            for end, options in self._options[start].items():
                bits = (1 << end) - (1 << start)
                # The jump back to the first gap must stay within the limit too.
                if covered & bits or (start > gap and end - gap > limit):
                    continue
                jump_back = end - gap if start > gap else 0
                future = self._future(covered | bits) + self._weights.distortion * jump_back
                moves.append((end - start, _Move(options, covered | bits, end, abs(start - last_end), future)))
        return moves

    def _future(self, covered: int) -> float:
        """The future cost: the best score of the words still to translate, without context or reordering."""
        if covered not in self._futures:
            total, filled = 0.0, covered
            while (start := _lowest_bit(~filled)) < self._length:
                end = start + _lowest_bit((filled | 1 << self._length) >> start)
                total += self._gap_score(start, end)
                filled |= (1 << end) - 1
            self._futures[covered] = total
        return self._futures[covered]

    def _gap_score(self, start: int, end: int) -> float:
        by_width = self._gap_scores.setdefault(end, [0.0])
        for first in range(end - len(by_width), start - 1, -1):
            spans = self._options[first].items()
            by_width.append(max(best[0].estimate + by_width[end - cut] for cut, best in spans if cut <= end))
        return by_width[end - start]


def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def _derivations(finished: Sequence[_Hypothesis]) -> Iterator[Derivation]:
    """The best path to each different translation, best first: A* from the end, where the way back is known exactly."""
    ties = itertools.count(0, -1)  # the newest first, so that equal paths are finished one at a time
    paths: list = [(-hypothesis.score, next(ties), hypothesis, (), ()) for hypothesis in finished]
    heapq.heapify(paths)
    seen = set()
    while paths:
        cost, _, hypothesis, tokens, arcs = heapq.heappop(paths)
        if (hypothesis, tokens) in seen:
            continue
        seen.add((hypothesis, tokens))
        if not hypothesis.arcs:
            yield Derivation(tokens, -cost, _features(arcs))
        for arc in hypothesis.arcs:
            detour = hypothesis.score - arc.score
            heapq.heappush(paths, (cost + detour, next(ties), arc.previous, arc.option.tokens + tokens, (arc, *arcs)))


def _features(arcs: Sequence[_Arc]) -> tuple[float, ...]:
    rows = [(arc.log_probability, *arc.option.features, arc.jump) for arc in arcs]
    return tuple(map(sum, zip(*rows, strict=True))) or (0.0,) * len(Weights._fields)
