"""The five word-level models of Udacity's machine translation capstone.

Each gives one softmax for each position of a padded target, and never sees the words it has already chosen.
"""

from typing import Any

import keras
from keras import ops

from nmt_keras.config import CapstoneSettings, SearchSettings, changed
from nmt_keras.models.contract import SettingsLayer, Step, Tensor, TranslationModel
from nmt_keras.models.recurrence import length_mask, recurrent_layer, run_both_ways

DEFAULT_LENGTH = 21  # the course's


@keras.saving.register_keras_serializable("nmt_keras")
class Reader(SettingsLayer):
    """A GRU over every position, padding included, as in the course."""

    settings: CapstoneSettings

    def __init__(self, settings: CapstoneSettings, inputs: int, summarises: bool = False, **kwargs: Any) -> None:
        super().__init__(settings, **kwargs)
        self.input_width, self.summarises = inputs, summarises
        ways = ("forward", "backward") if settings.bidirectional else ("forward",)
        self.ways = [recurrent_layer("gru", settings.width, inputs, dtype=self.dtype_policy, name=way) for way in ways]
        self.output_width = settings.width * len(ways)

    def call(self, vectors: Tensor, by_cell: bool = False) -> Tensor:
        sentences, length = ops.shape(vectors)[:2]
        outputs, (last,) = run_both_ways(list(self.ways), vectors, ops.full((sentences,), length, "int32"), by_cell)
        # An encoder hands on only its last state, once for each position.
        return ops.broadcast_to(ops.expand_dims(last, 1), ops.shape(outputs)) if self.summarises else outputs

    def compute_output_spec(self, vectors: Tensor, **options: Any) -> Tensor:
        return keras.KerasTensor((*vectors.shape[:2], self.output_width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"inputs": self.input_width, "summarises": self.summarises}


@keras.saving.register_keras_serializable("nmt_keras")
class Capstone(TranslationModel):
    """The input is `source` (sentences, settings.length). Id 0 is padding, and it ends a translation."""

    settings: CapstoneSettings
    layout = "padded"

    def __init__(
        self,
        vocabulary_size: int,
        settings: CapstoneSettings,
        dtype: str | None = None,
        name: str = "capstone",
        *,
        source_size: int,
    ) -> None:
        length = settings.length or DEFAULT_LENGTH
        embedding = keras.layers.Embedding(source_size, settings.embedding, dtype=dtype, name="embedding")
        width = {"ids": 1, "one_hot": source_size, "embedding": settings.embedding}[settings.input]
        readers = [Reader(settings, width, settings.encoder_decoder, dtype=dtype, name="encoder")]
        if settings.encoder_decoder:
            readers.append(Reader(settings, readers[0].output_width, dtype=dtype, name="decoder"))
        output_dense = keras.layers.Dense(vocabulary_size, dtype=dtype, name="words")

        def read(source: Tensor, by_cell: bool) -> Tensor:
            if settings.input == "embedding":
                vectors = embedding(source)
            elif settings.input == "one_hot":
                vectors = ops.cast(ops.equal(ops.expand_dims(source, -1), ops.arange(source_size)), "float32")
            else:
                vectors = ops.cast(ops.expand_dims(source, -1), "float32")
            for reader in readers:
                vectors = reader(vectors, by_cell=by_cell)
            return vectors

        source = keras.Input((length,), dtype="int32", name="source")
        hidden = keras.layers.Dropout(settings.dropout, dtype=dtype)(read(source, by_cell=False))
        logits = output_dense(ops.reshape(hidden, (-1, hidden.shape[-1])))
        super().__init__({"source": source}, ops.reshape(logits, (-1, length, vocabulary_size)), name=name)

        self.dtype_policy = output_dense.dtype_policy
        self.vocabulary_size, self.source_size, self.settings, self.length = (
            vocabulary_size,
            source_size,
            settings,
            length,
        )
        self._read, self.output_dense = read, output_dense

    def encode(self, source: Tensor, lengths: Tensor) -> Tensor:
        source = source * ops.cast(length_mask(lengths, ops.shape(source)[1]), "int32")
        padding = ops.zeros((ops.shape(source)[0], self.length), "int32")
        source = ops.reshape(ops.concatenate([source, padding], axis=1)[:, : self.length], (-1, self.length))
        return self._read(source, by_cell=True)

    def initial_state(self, memory: Tensor) -> tuple[()]:
        return ()

    def step(self, tokens: Tensor, position: Tensor, memory: Tensor, state: tuple[()]) -> Step:
        """The search's best path is each position's argmax, up to the first padding."""
        hidden = ops.take(memory, ops.minimum(position, self.length - 1), axis=1)
        past_the_end = ops.cast(position >= self.length, "float32") * ops.cast(
            ops.arange(self.vocabulary_size) > 0, "float32"
        )
        logits = ops.cast(self.output_dense(hidden), "float32") - 1e4 * past_the_end
        for_each = ops.broadcast_to(ops.expand_dims(logits, 1), (*ops.shape(tokens), self.vocabulary_size))
        return Step(ops.reshape(for_each, (-1, self.vocabulary_size)), state, None)

    def select(self, state: tuple[()], parents: Tensor) -> tuple[()]:
        return state

    def longest_output(self) -> int:
        return self.length

    def default_search(self) -> SearchSettings:
        return SearchSettings(
            beam=1, length_margin=self.length, max_source_tokens=max(8, self.length), remove_loops=False
        )

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"source_size": self.source_size}


def capstone(source_size: int, target_size: int, **settings: Any) -> Capstone:
    """Build one from keywords, which are the `model.*` settings of the capstone presets."""
    return Capstone(target_size, changed(CapstoneSettings(), settings), source_size=source_size)
