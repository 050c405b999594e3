"""The Transformer (Vaswani et al. 2017) as a functional model that can also step."""

from typing import Any, NamedTuple

import keras
from keras import ops

from nmt_keras.config import TransformerSettings, changed
from nmt_keras.models.attention import KeysValues, mask_to_bias
from nmt_keras.models.blocks import EncoderBlock
from nmt_keras.models.cache import CachedHistory
from nmt_keras.models.contract import State, Step, Tensor, TranslationModel
from nmt_keras.models.distances import DistanceBias
from nmt_keras.models.embedding import PositionalEmbedding
from nmt_keras.models.normalization import norm_for
from nmt_keras.models.ssru import SsruHistory

INPUTS = ("source", "source_segments", "target", "target_segments")


class Source(NamedTuple):
    layers: list[KeysValues]
    bias: Tensor  # (sentences, 1, source)


@keras.saving.register_keras_serializable("nmt_keras")
class Transformer(TranslationModel):
    """Inputs are (rows, length) ids, with segments that number the sentences in a row (0: padding)."""

    settings: TransformerSettings
    layout = "packed"

    def __init__(
        self,
        vocabulary_size: int,
        settings: TransformerSettings,
        dtype: str | None = None,
        name: str = "transformer",
    ) -> None:
        has_sines, pre_norm = settings.positions == "sine", settings.norm != "post"
        embedding = PositionalEmbedding(
            vocabulary_size,
            settings.width,
            settings.dropout,
            has_sines,
            settings.logit_bias,
            dtype=dtype,
            name="embedding",
        )
        encoder_distances, decoder_distances = (
            None if has_sines else DistanceBias(settings.heads, name=f"{side}_distances")
            for side in ("encoder", "decoder")
        )
        encoder = [EncoderBlock(settings, dtype=dtype, name=f"encoder_{n}") for n in range(settings.encoder_layers)]
        kind = SsruHistory if settings.decoder == "ssru" else CachedHistory
        history = kind(settings, embedding.compute_dtype, decoder_distances)
        decoder = [history.block(settings, dtype=dtype, name=f"decoder_{n}") for n in range(settings.decoder_layers)]
        # Post-norm blocks end in a norm already.
        encoder_norm, decoder_norm = (
            norm_for(settings, affine, dtype=dtype, name=label) if pre_norm else keras.layers.Identity(dtype=dtype)
            for label, affine in (("encoder_norm", False), ("decoder_norm", True))
        )

        inputs = {label: keras.Input((None,), dtype="int32", name=label) for label in INPUTS}
        source, source_segments, target, target_segments = inputs.values()
        encoded = embedding(source, source_segments)
        by_distance = encoder_distances and encoder_distances(source)
        for block in encoder:
            encoded = block(encoded, source_segments, by_distance)
        encoded = encoder_norm(encoded)
        decoded = embedding(target, target_segments)
        by_distance = decoder_distances and decoder_distances(target)
        for block in decoder:
            decoded = block(decoded, target_segments, encoded, source_segments, by_distance)
        super().__init__(inputs=inputs, outputs=embedding(decoder_norm(decoded), reverse=True), name=name)

        self.dtype_policy = embedding.dtype_policy
        self.vocabulary_size, self.settings = vocabulary_size, settings
        self.embedding, self.encoder, self.decoder = embedding, encoder, decoder
        self.encoder_norm, self.decoder_norm = encoder_norm, decoder_norm
        self.encoder_distances, self.decoder_distances = encoder_distances, decoder_distances
        self._history = history

    def encode(self, source: Tensor, lengths: Tensor) -> Source:
        length = ops.shape(source)[1]
        bias = mask_to_bias(ops.arange(length)[None, None, :] < lengths[:, None, None])
        tokens = self.embedding.embed(source, self.embedding.position_vectors(ops.arange(length)))
        own_bias = bias + self.encoder_distances(source) if self.encoder_distances else bias
        for block in self.encoder:
            tokens = block.encode(tokens, length, own_bias)
        tokens = self.encoder_norm(tokens)
        return Source([block.cross_attention.remember(tokens, length) for block in self.decoder], ops.squeeze(bias, 1))

    def initial_state(self, memory: Source) -> State:
        return self._history.empty(ops.shape(memory.bias)[0])

    def make_room(self, state: State) -> State:
        return self._history.make_room(state)

    def has_room(self, state: State) -> Tensor:
        return self._history.has_room(state)

    def settle(self, state: State) -> State:
        return self._history.settle(state)

    def step(self, tokens: Tensor, position: Tensor, memory: Source, state: State) -> Step:
        # oneDNN's fusion of product and bias gives no result if the bias is a loop variable itself.
        beam, bias, attention = ops.shape(tokens)[1], ops.expand_dims(memory.bias, 1), None

        def read_source(depth: int, hidden: Tensor) -> Tensor:
            nonlocal attention
            hidden, attention = self.decoder[depth].read_source(hidden, beam, memory.layers[depth], bias)
            return hidden

        hidden = self.embedding.embed(tokens, self.embedding.position_vectors(position))
        hidden, state = self._history.step(self.decoder, hidden, state, read_source)
        return Step(self.embedding.logits(self.decoder_norm(hidden)), state, ops.mean(attention, axis=1))

    def select(self, state: State, parents: Tensor) -> State:
        return self._history.select(state, parents)


def transformer(vocabulary_size: int, **settings: Any) -> Transformer:
    """Build one from keywords: width, heads, feed_forward, encoder_layers, decoder_layers, and so on."""
    return Transformer(vocabulary_size, changed(TransformerSettings(), settings))
