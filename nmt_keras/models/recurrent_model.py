"""Recurrent encoder-decoders, from a plain RNN to GNMT, as one functional model."""

from typing import Any

import keras
from keras import ops

from nmt_keras.config import RecurrentSettings, changed
from nmt_keras.models.contract import Step, Tensor, TranslationModel, chosen_rows
from nmt_keras.models.recurrent_decoder import Encoded, Hypotheses, RecurrentDecoder
from nmt_keras.models.recurrent_encoder import RecurrentEncoder
from nmt_keras.models.word_embedding import WordEmbedding


@keras.saving.register_keras_serializable("nmt_keras")
class Recurrent(TranslationModel):
    """Inputs are `source` and `target` (sentences, length), padded on the right, and `source_lengths`."""

    settings: RecurrentSettings
    layout = "bucketed"

    def __init__(
        self, vocabulary_size: int, settings: RecurrentSettings, dtype: str | None = None, name: str = "recurrent"
    ) -> None:
        embedding = WordEmbedding(vocabulary_size, settings.embedding, dtype=dtype, name="embedding")
        encoder = RecurrentEncoder(settings, dtype=dtype, name="encoder")
        shared = [*encoder.first, *encoder.upper] if settings.shared else None
        decoder = RecurrentDecoder(settings, shared, dtype=dtype, name="decoder")

        source, target = (keras.Input((None,), dtype="int32", name=side) for side in ("source", "target"))
        lengths = keras.Input((), dtype="int32", name="source_lengths")
        outputs, last_states = encoder(embedding(source), lengths)
        logits = embedding(decoder(embedding(target), outputs, last_states, lengths), reverse=True)
        super().__init__({"source": source, "source_lengths": lengths, "target": target}, logits, name=name)

        self.dtype_policy = embedding.dtype_policy
        self.vocabulary_size, self.settings = vocabulary_size, settings
        self.embedding, self.encoder, self.decoder = embedding, encoder, decoder

    def before_logits(self, inputs: dict[str, Tensor], training: bool = False) -> Tensor:
        """What the embedding turns into logits: (sentences, length, embedding)."""
        lengths = inputs["source_lengths"]
        encoded = self.encoder(self.embedding(inputs["source"]), lengths, training=training)
        return self.decoder(self.embedding(inputs["target"]), *encoded, lengths, training=training)

    def encode(self, source: Tensor, lengths: Tensor) -> Encoded:
        outputs, last_states = self.encoder(self.embedding(source), lengths, by_cell=True)
        return self.decoder.remember(outputs, last_states, lengths)

    def initial_state(self, memory: Encoded) -> Hypotheses:
        return self.decoder.start(memory)

    def step(self, tokens: Tensor, position: Tensor, memory: Encoded, state: Hypotheses) -> Step:
        features, state, attention = self.decoder.advance(self.embedding(tokens), memory, state)
        readout = state.fed[0] if state.fed else self.decoder.readout(features)
        return Step(self.embedding.logits(ops.reshape(readout, (-1, self.settings.embedding))), state, attention)

    def select(self, state: Hypotheses, parents: Tensor) -> Hypotheses:
        return keras.tree.map_structure(lambda part: chosen_rows(part, parents), state)


def recurrent(vocabulary_size: int, **settings: Any) -> Recurrent:
    """Build one from keywords, which are the `model.*` settings of the recurrent presets."""
    return Recurrent(vocabulary_size, changed(RecurrentSettings(), settings))
