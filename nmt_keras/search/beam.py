"""Beam search with length normalisation. It knows a model only through its step contract."""

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

from nmt_keras.config import SearchSettings
from nmt_keras.models.contract import Memory, State, TranslationModel
from nmt_keras.search.candidates import IMPOSSIBLE, best_candidates, safe_log
from nmt_keras.text.tokenizer import SpecialIds

# A change of shape has a cost, but until it, the sentences that are done stay. TensorFlow makes one every few steps,
# and a planned runtime when a third of the sentences and at least four are done, or when the state has no more room.
FEW_STEPS, MORE_STEPS = 4, 8
LEAVING_PART, FEWEST_LEAVING = 3, 4
# TensorFlow's oneDNN builds a kernel for each new shape, which costs more than a few spare sentences do.
ROUND_ROWS = 4


class Found(NamedTuple):
    """Each sentence's hypotheses, best first. Ids hold no start or end token."""

    ids: tf.Tensor  # (sentences, hypotheses, longest)
    lengths: tf.Tensor  # (sentences, hypotheses)
    scores: tf.Tensor  # (sentences, hypotheses): log P(y|x) / (length + 1) ** length_penalty
    stopped: tf.Tensor  # (sentences, hypotheses): whether it ran into its sentence's length limit


class _Finished(NamedTuple):
    ids: tf.Tensor
    lengths: tf.Tensor
    scores: tf.Tensor


class _Live(NamedTuple):
    ids: tf.Tensor  # (sentences, beam, longest)
    last: tf.Tensor  # (sentences, beam)
    log_probabilities: tf.Tensor  # (sentences, beam)
    state: State
    coverage: tuple[tf.Tensor, ...]  # (sentences, beam, source), only under a coverage penalty
    finished: _Finished
    ceiling: tf.Tensor  # (sentences, 1): the best score, once no live hypothesis can beat it
    done: tf.Tensor  # (sentences, 1)


class _Given(NamedTuple):
    rows: tf.Tensor  # (sentences,): where each stood in the batch
    limits: tf.Tensor  # (sentences, 1): the most tokens that its translation may have
    memory: Memory


class _Results(NamedTuple):
    rows: tf.Tensor
    found: _Finished


def length_limits(model: TranslationModel, lengths: tf.Tensor, settings: SearchSettings) -> tf.Tensor:
    limits = tf.cast(tf.cast(lengths, tf.float32) * settings.length_ratio, tf.int32) + settings.length_margin
    return limits if model.longest_output() is None else tf.minimum(limits, model.longest_output())


def never_written(ids: SpecialIds, settings: SearchSettings) -> list[int]:
    return [ids.pad, ids.start] if settings.allow_unknown else [ids.pad, ids.start, ids.unknown]


def normalised(log_probabilities: tf.Tensor, lengths: tf.Tensor, settings: SearchSettings) -> tf.Tensor:
    """log P / |Y|^alpha, or GNMT's log P / ((5 + |Y|) / 6)^alpha (Wu et al. 2016, equation 14)."""
    lengths = tf.cast(lengths, tf.float32)
    return (
        log_probabilities
        / ((5 + lengths) / 6 if settings.length_form == "gnmt" else lengths) ** settings.length_penalty
    )


def coverage_penalty(attention: tf.Tensor, settings: SearchSettings) -> tf.Tensor:
    """GNMT's beta * sum(log(min(attention so far, 1))): a source token that is never attended to costs."""
    return settings.coverage_penalty * tf.reduce_sum(safe_log(tf.minimum(attention, 1.0)), axis=-1)


class BeamSearch:
    def __init__(
        self, model: TranslationModel, ids: SpecialIds, settings: SearchSettings, planned: bool = False
    ) -> None:
        """`planned` is for a runtime that plans its memory anew whenever a shape changes, as LiteRT does."""
        self.model, self.ids, self.settings, self.planned = model, ids, settings, planned

    def __call__(
        self, source: tf.Tensor, lengths: tf.Tensor, beam: int | tf.Tensor, n_best: int | tf.Tensor = 1
    ) -> Found:
        """Translate `source` (sentences, tokens), dropping sentences from the batch as they finish."""
        sentences = tf.shape(source)[0]
        limits = length_limits(self.model, lengths, self.settings)
        given = _Given(tf.range(sentences), tf.expand_dims(limits, 1), self.model.encode(source, lengths))
        blank = tf.fill((sentences, beam, tf.reduce_max(limits)), self.ids.pad)
        nothing = _Finished(blank, tf.zeros((sentences, beam), tf.int32), tf.fill((sentences, beam), IMPOSSIBLE))
        padding = tf.cast(tf.range(tf.shape(source)[1]) >= tf.expand_dims(lengths, 1), tf.float32)
        first = tf.zeros((sentences, beam), tf.int32)
        live = _Live(  # the beam is full from the start, but all except one of its hypotheses are impossible
            ids=blank,
            last=first + self.ids.start,
            log_probabilities=tf.broadcast_to(tf.cast(tf.range(beam) > 0, tf.float32) * IMPOSSIBLE, (sentences, beam)),
            state=self.model.select(self.model.initial_state(given.memory), first),
            coverage=(tf.tile(tf.expand_dims(padding, 1), (1, beam, 1)),) if self.settings.coverage_penalty else (),
            finished=nothing,
            ceiling=tf.ones((sentences, 1)),
            done=tf.zeros((sentences, 1), tf.bool),
        )

        def advance(position: tf.Tensor, given: _Given, live: _Live, results: _Results) -> tuple[Any, ...]:
            """Take a few steps. Then move the sentences that are done from the batch to the results."""
            position, live = self._run(position, given, live, n_best)
            done = tf.reshape(live.done, [-1])
            if not self.planned:
                busy = tf.reduce_sum(tf.cast(~done, tf.int32))
                done &= tf.cumsum(tf.cast(done, tf.int32)) > -busy % ROUND_ROWS
            leaving = _rows(_Results(given.rows, live.finished), tf.reshape(tf.where(done), [-1]))
            results = tf.nest.map_structure(lambda *parts: tf.concat(parts, 0), results, leaving)
            return position, *_rows((given, live), tf.reshape(tf.where(~done), [-1])), results

        no_results = _rows(_Results(given.rows, nothing), given.rows[:0])
        *_, results = growing_loop(
            lambda _, given, *rest: tf.size(given.rows) > 0, advance, (tf.constant(0), given, live, no_results)
        )
        found = _rows(results.found, tf.math.top_k(-results.rows, sentences).indices)
        lengths = found.lengths[:, :n_best]
        ids = found.ids[:, :n_best, : tf.reduce_max(lengths)]
        return Found(ids, lengths, found.scores[:, :n_best], lengths >= given.limits)

    def _run(self, position: tf.Tensor, given: _Given, live: _Live, n_best: int | tf.Tensor) -> tuple[tf.Tensor, _Live]:
        """Steps, until a change of shape is worth its cost."""
        sentences = tf.size(given.rows)
        if self.planned:
            live = live._replace(state=self.model.make_room(live.state))
            leaving = tf.minimum(sentences, tf.maximum(FEWEST_LEAVING, sentences // LEAVING_PART))

            def goes_on(at: tf.Tensor, live: _Live) -> tf.Tensor:
                return (tf.reduce_sum(tf.cast(live.done, tf.int32)) < leaving) & self.model.has_room(live.state)
        else:
            steps = tf.where((sentences > 1) & (tf.shape(live.last)[1] > 1), FEW_STEPS, MORE_STEPS)
            stop = position + steps * tf.where(sentences > 1, 1, 4)

            def goes_on(at: tf.Tensor, live: _Live) -> tf.Tensor:
                return (at < stop) & ~tf.reduce_all(live.done)

        position, live = growing_loop(
            goes_on, lambda at, live: (at + 1, self._step(at, given, live, n_best)), (position, live)
        )
        return position, live._replace(state=self.model.settle(live.state))

    def _step(self, position: tf.Tensor, given: _Given, live: _Live, n_best: int | tf.Tensor) -> _Live:
        beam = tf.shape(live.last)[1]  # LiteRT knows a shape before it runs the step, and a value only then
        step = self.model.step(live.last, position, given.memory, live.state)
        probabilities = tf.nn.softmax(tf.cast(step.logits, tf.float32))  # (sentences * beam, vocabulary)
        barred = {*never_written(self.ids, self.settings), self.ids.end}
        best = best_candidates(probabilities, live.log_probabilities, barred)

        # A hypothesis ends when ending would earn a place in the beam, or at its sentence's limit.
        end = tf.reshape(probabilities[:, self.ids.end : self.ids.end + 1], tf.shape(live.last))
        ended = live.log_probabilities + safe_log(end)
        scores = normalised(ended, position + 1, self.settings)
        coverage = live.coverage
        if coverage and step.attention is not None:
            covered = coverage[0] + step.attention
            scores += coverage_penalty(covered, self.settings)
            coverage = (tf.gather(covered, best.parents, batch_dims=1),)
        at_limit = position >= given.limits
        ends = (ended >= best.log_probabilities[:, -1:]) | at_limit
        ends &= (scores <= live.ceiling) & (position > 0) & ~live.done
        newly = _Finished(live.ids, tf.fill(tf.shape(live.last), position), tf.where(ends, scores, IMPOSSIBLE))
        finished = _best_of(live.finished, newly, beam)

        # A live hypothesis can win if it would with (beam - 1) // 2 more tokens at no cost. So beam 1
        # is greedy search, and a wide beam stops only when nothing can win at all.
        reach = position + (beam + 1) // 2
        hope = normalised(best.log_probabilities[:, :1], tf.minimum(reach, given.limits + 1), self.settings)
        if coverage:  # a penalty that may yet shrink is no reason for greedy search to go on
            hope = tf.where(tf.equal(beam, 1), IMPOSSIBLE / 2, hope)
        leader = finished.scores[:, :1]
        is_newest = tf.cast(tf.equal(tf.range(tf.shape(live.ids)[2]), position), tf.int32)
        return _Live(
            ids=tf.gather(live.ids, best.parents, batch_dims=1)
            + is_newest * tf.expand_dims(best.tokens - self.ids.pad, -1),
            last=best.tokens,
            log_probabilities=best.log_probabilities,
            state=self.model.select(step.state, best.parents),
            coverage=coverage,
            finished=finished,
            # Searching on for runners-up must not change the winner.
            ceiling=tf.where(leader >= hope, leader, live.ceiling),
            done=live.done | at_limit | (tf.gather(finished.scores, [n_best - 1], axis=1) >= hope),
        )


def _best_of(old: _Finished, new: _Finished, count: int | tf.Tensor) -> _Finished:
    both = _Finished(*(tf.concat(parts, axis=1) for parts in zip(old, new, strict=True)))
    scores, order = tf.math.top_k(both.scores, count)
    return _Finished(tf.gather(both.ids, order, batch_dims=1), tf.gather(both.lengths, order, batch_dims=1), scores)


def _rows[Record](record: Record, rows: tf.Tensor) -> Record:
    return tf.nest.map_structure(lambda part: tf.gather(part, rows), record)


def growing_loop[Record](condition: Callable[..., tf.Tensor], body: Callable[..., Record], start: Record) -> Record:
    """A while loop in which sentences may leave, and empty tensors grow."""
    if tf.executing_eagerly():  # every size is known then, so the unknown ones cannot be told from the fixed
        return tf.while_loop(condition, body, start)
    shapes = tf.nest.map_structure(
        lambda part: tf.TensorShape([size if axis and size else None for axis, size in enumerate(part.shape)]),
        start,
    )

    def shaped_body(*parts: Any) -> Record:
        result = body(*parts)
        tf.nest.map_structure(lambda part, shape: part.set_shape(shape), result, shapes)
        return result

    return tf.while_loop(condition, shaped_body, start, shape_invariants=shapes, parallel_iterations=1)
