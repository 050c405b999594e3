"""The keys and values that a Transformer's decoder has made so far."""

from typing import NamedTuple

import keras
from keras import ops

from nmt_keras.models.attention import HIDDEN, KeysValues, joined
from nmt_keras.models.blocks import DecoderBlock
from nmt_keras.models.contract import Tensor, chosen_rows
from nmt_keras.models.history import History, Rest


class Pool(NamedTuple):
    """All hypotheses of a sentence add to one pool, so choosing among them moves no keys."""

    layers: list[KeysValues]  # each (sentences, heads, entries, depth)
    ancestry: Tensor  # (sentences, beam, entries): 0 on a hypothesis's own entries, else HIDDEN
    offsets: list[Tensor]  # (sentences, 1, entries): positions less the newest token's; only if they are relative


class FixedPool(Pool):
    """New entries take the place of some that no hypothesis needs."""

    __slots__ = ()


class CachedHistory(History):
    block = DecoderBlock

    def _blank_pool(self, sentences: Tensor, beam: int | Tensor, entries: int | Tensor) -> Pool:
        heads = self.settings.heads
        blank = ops.zeros((sentences, heads, entries, self.settings.width // heads), self.dtype)
        hidden = ops.broadcast_to(HIDDEN, (sentences, beam, entries))
        offsets = [ops.zeros((sentences, 1, entries), "int32")] if self.distances else []
        return Pool([KeysValues(blank, blank)] * self.settings.decoder_layers, hidden, offsets)

    def empty(self, sentences: Tensor) -> Pool:
        # A few hidden entries, as LiteRT mishandles empty tensors, in a size that is not a constant, as it will grow.
        return self._blank_pool(sentences, 1, 4 * ops.minimum(sentences, 1))

    def step(self, blocks: list[DecoderBlock], tokens: Tensor, state: Pool, rest: Rest) -> tuple[Tensor, Pool]:
        sentences, beam, _ = ops.shape(state.ancestry)
        pool = _without_unneeded(state, beam) if isinstance(state, FixedPool) else state
        index = ops.arange(beam)
        own = ops.cast(ops.not_equal(ops.expand_dims(index, 1), index), "float32") * HIDDEN
        ancestry = ops.concatenate([pool.ancestry, ops.broadcast_to(own, (sentences, beam, beam))], axis=2)
        offsets = [joined(old - 1, ops.zeros((sentences, 1, beam), "int32")) for old in pool.offsets]
        bias, layers = ops.expand_dims(ancestry, 1), []
        if self.distances:
            bias += self.distances.at(*offsets)
        for depth, block in enumerate(blocks):
            tokens, layer = block.attend_to_self(tokens, beam, bias, pool.layers[depth])
            tokens = rest(depth, tokens)
            layers.append(layer)
        return tokens, type(state)(layers, ancestry, offsets)

    def select(self, state: Pool, parents: Tensor) -> Pool:
        return state._replace(ancestry=chosen_rows(state.ancestry, parents))

    def make_room(self, state: Pool) -> FixedPool:
        """Spare entries cost less in one sentence than in a batch, beside the planning that they save."""
        sentences, beam, _ = ops.shape(state.ancestry)
        spare = ops.where(sentences > 1, 8 + 2 * beam, 12 + 4 * beam)
        return FixedPool(*joined(state, self._blank_pool(sentences, beam, spare)))

    def has_room(self, state: Pool) -> Tensor:
        _, beam, entries = ops.shape(state.ancestry)
        return ops.max(ops.sum(_needed(state), axis=1)) + beam <= entries

    def settle(self, state: Pool) -> Pool:
        """Most entries are those of hypotheses that have left the beam. The new size is rounded up."""
        needed = _needed(state)
        count = (ops.max(ops.sum(needed, axis=1)) + 3) // 4 * 4
        return _gathered(Pool(*state), ops.top_k(needed, ops.minimum(count, ops.shape(needed)[1]))[1])


def _needed(pool: Pool) -> Tensor:
    """(sentences, entries): 1 where some hypothesis has the entry."""
    return ops.cast(ops.max(pool.ancestry, axis=1) > HIDDEN / 2, "int32")


# Only the search calls these two. What `keras.ops` has for them converts to slower ops.


def _without_unneeded(pool: Pool, count: Tensor) -> Pool:
    import tensorflow as tf

    needed = _needed(pool)
    order = ops.top_k(needed, ops.shape(needed)[1])[1]
    return _gathered(pool, tf.split(order, [-1, count], axis=1)[0])  # LiteRT knows a split's size ahead


def _gathered(pool: Pool, entries: Tensor) -> Pool:
    import tensorflow as tf

    return keras.tree.map_structure(lambda tensor: tf.gather(tensor, entries, axis=2, batch_dims=1), pool)
