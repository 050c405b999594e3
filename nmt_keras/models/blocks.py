"""The Transformer's encoder and decoder blocks (Vaswani et al. 2017, section 3.1)."""

from typing import Any

import keras
from keras import ops

from nmt_keras.config import TransformerSettings
from nmt_keras.models.attention import Attention, KeysValues, joined, mask_to_bias, same_segment, same_segment_so_far
from nmt_keras.models.contract import SettingsLayer, Tensor
from nmt_keras.models.dropout import HashedDropout
from nmt_keras.models.normalization import norm_for
from nmt_keras.models.products import Linear


class Block(SettingsLayer):
    """Self-attention, or what a subclass puts in its place, and a feed-forward network, each on a residual branch."""

    settings: TransformerSettings

    def __init__(self, settings: TransformerSettings, **kwargs: Any) -> None:
        super().__init__(settings, **kwargs)
        policy = self.dtype_policy
        self._build_self_layer()
        self.self_norm = self._norm("self_norm")
        self.widen = Linear(settings.feed_forward, settings.activation, dtype=policy, name="widen")
        self.narrow = Linear(settings.width, dtype=policy, name="narrow")
        self.widen.build((None, settings.width))
        self.narrow.build((None, settings.feed_forward))
        self.feed_norm = self._norm("feed_norm")
        self.dropout = HashedDropout(settings.dropout, dtype=policy)

    def _build_self_layer(self) -> None:
        width, heads = self.settings.width, self.settings.heads
        self.self_attention = Attention(width, heads, dtype=self.dtype_policy, name="self_attention")

    def _norm(self, name: str) -> keras.Layer:
        return norm_for(self.settings, self.settings.norm == "post", dtype=self.dtype_policy, name=name)

    def _enter(self, tokens: Tensor, norm: keras.Layer) -> Tensor:
        """Pre-norm: x + f(norm(x))."""
        return tokens if self.settings.norm == "post" else norm(tokens)

    def _leave(self, tokens: Tensor, branch: Tensor, norm: keras.Layer, training: bool) -> Tensor:
        """Post-norm, as in the paper: norm(x + f(x))."""
        tokens = tokens + self.dropout(branch, training=training)
        return norm(tokens) if self.settings.norm == "post" else tokens

    def attend_to_self(
        self, tokens: Tensor, length: int | Tensor, bias: Tensor, cache: KeysValues | None, training: bool = False
    ) -> tuple[Tensor, KeysValues]:
        """Also gives `cache`, with the new keys and values added."""
        queries, *new = self.self_attention.project(self._enter(tokens, self.self_norm), length)
        grown = KeysValues(*new) if cache is None else joined(cache, KeysValues(*new))
        branch, _ = self.self_attention.attend(queries, grown, bias)
        return self._leave(tokens, branch, self.self_norm, training), grown

    def _feed_forward(self, tokens: Tensor, training: bool) -> Tensor:
        branch = self.narrow(self.widen(self._enter(tokens, self.feed_norm)))
        return self._leave(tokens, branch, self.feed_norm, training)

    def _flat(self, rows: Tensor) -> Tensor:
        return ops.reshape(rows, (-1, self.settings.width))

    def compute_output_spec(self, rows: Tensor, *others: Any, **options: Any) -> keras.KerasTensor:
        return keras.KerasTensor(rows.shape, self.compute_dtype)


@keras.saving.register_keras_serializable("nmt_keras")
class EncoderBlock(Block):
    def encode(self, tokens: Tensor, length: int | Tensor, bias: Tensor, training: bool = False) -> Tensor:
        tokens, _ = self.attend_to_self(tokens, length, bias, None, training)
        return self._feed_forward(tokens, training)

    def call(self, rows: Tensor, segments: Tensor, by_distance: Tensor = None, training: bool = False) -> Tensor:
        bias = mask_to_bias(same_segment(segments, segments), by_distance)
        tokens = self.encode(self._flat(rows), ops.shape(rows)[1], bias, training)
        return ops.reshape(tokens, ops.shape(rows))


@keras.saving.register_keras_serializable("nmt_keras")
class DecoderBlock(Block):
    def __init__(self, settings: TransformerSettings, **kwargs: Any) -> None:
        super().__init__(settings, **kwargs)
        self.cross_attention = Attention(
            settings.width, settings.heads, cross=True, dtype=self.dtype_policy, name="cross_attention"
        )
        self.cross_norm = self._norm("cross_norm")

    def read_own(self, tokens: Tensor, segments: Tensor, training: bool, by_distance: Tensor = None) -> Tensor:
        """Each token of whole rows reads those before it."""
        bias = mask_to_bias(same_segment_so_far(segments), by_distance)
        return self.attend_to_self(tokens, ops.shape(segments)[1], bias, None, training)[0]

    def read_source(
        self, tokens: Tensor, length: int | Tensor, source: KeysValues, bias: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        """The rest of the block. Also gives the attention, (rows, heads, length, source)."""
        (queries,) = self.cross_attention.project(self._enter(tokens, self.cross_norm), length)
        branch, attention = self.cross_attention.attend(queries, source, bias)
        return self._feed_forward(self._leave(tokens, branch, self.cross_norm, training), training), attention

    def call(
        self,
        rows: Tensor,
        segments: Tensor,
        encoded: Tensor,
        source_segments: Tensor,
        by_distance: Tensor = None,
        training: bool = False,
    ) -> Tensor:
        tokens, _ = self.read_source(
            self.read_own(self._flat(rows), segments, training, by_distance),
            ops.shape(rows)[1],
            self.cross_attention.remember(self._flat(encoded), ops.shape(encoded)[1]),
            mask_to_bias(same_segment(segments, source_segments)),
            training,
        )
        return ops.reshape(tokens, ops.shape(rows))
