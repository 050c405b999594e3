"""What the search asks of a model."""

from typing import Any, NamedTuple, Self

import keras
import msgspec
import numpy as np
from keras import ops

from nmt_keras.config import NeuralSettings, SearchSettings

Tensor = Any  # of whichever backend Keras runs on
Memory = Any  # nested tensors that belong to a sentence
State = Any  # nested tensors that belong to its hypotheses


class Step(NamedTuple):
    logits: Tensor  # (sentences * beam, vocabulary)
    state: State
    attention: Tensor | None  # (sentences, beam, source)


def chosen_rows(table: Tensor, parents: Tensor) -> Tensor:
    """From (sentences, beam, width), each sentence's rows `parents`. As a product, it converts to fewer ops."""
    chosen = ops.equal(ops.expand_dims(parents, -1), ops.arange(ops.shape(table)[1]))
    return ops.matmul(ops.cast(chosen, table.dtype), table)


class SettingsLayer(keras.layers.Layer):
    """A layer that a model's settings describe, and whose weights exist from the start."""

    def __init__(self, settings: NeuralSettings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings = settings

    def build(self, input_shape: Any) -> None:
        pass

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"settings": msgspec.to_builtins(self.settings)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config | {"settings": msgspec.convert(config["settings"], NeuralSettings)})


class TranslationModel(keras.Model):
    """A functional model for `fit`, whose layers can also be run one target token at a time.

    Every tensor of memory and state has the sentence as its first axis, so a search can drop the
    sentences it has finished.
    """

    settings: NeuralSettings
    vocabulary_size: int  # of the target
    layout: str  # of its batches; see training/layouts.py

    def encode(self, source: Tensor, lengths: Tensor) -> Memory:
        """Read `source` (sentences, tokens), which is padded on the right."""
        raise NotImplementedError

    def initial_state(self, memory: Memory) -> State:
        """The state of one empty hypothesis for each sentence."""
        raise NotImplementedError

    def step(self, tokens: Tensor, position: Tensor, memory: Memory, state: State) -> Step:
        """Predict what follows `tokens` (sentences, beam), which stand at `position` in the target."""
        raise NotImplementedError

    def select(self, state: State, parents: Tensor) -> State:
        """Keep the hypotheses that `parents` (sentences, new beam) names, each as often as it is named."""
        raise NotImplementedError

    def make_room(self, state: State) -> State:
        """A state that keeps its shape through the next steps, so that a runtime plans its memory only once."""
        return state

    def has_room(self, state: State) -> Tensor:
        """After `make_room`: whether another step can be taken."""
        return True

    def settle(self, state: State) -> State:
        """Between runs of steps: undo `make_room`, and drop what no hypothesis needs any more."""
        return state

    def longest_output(self) -> int | None:
        """In tokens, for a model that has only so many positions."""
        return None

    def default_search(self) -> SearchSettings:
        """For a model that comes with no folder."""
        return SearchSettings()

    def is_trained(self) -> bool:
        """Biases and gains start at zero or one, and the first update moves them."""
        biases = [weight.numpy() for weight in self.weights if weight.name in ("bias", "gain")]
        return any(np.any((bias != 0) & (bias != 1)) for bias in biases)

    def float32_copy(self) -> Self:
        """The same weights, with no optimizer and no mixed precision."""
        copy = self.from_config(self.get_config() | {"dtype": "float32"})
        copy.set_weights(self.get_weights())
        return copy

    def get_config(self) -> dict[str, Any]:
        return {
            "vocabulary_size": self.vocabulary_size,
            "settings": msgspec.to_builtins(self.settings),
            "dtype": self.dtype_policy.name,
            "name": self.name,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Self:
        return cls(**config | {"settings": msgspec.convert(config["settings"], NeuralSettings)})


def network_of(model: keras.Model) -> TranslationModel:
    """A callback's model is a Trainer in `train`, and the network itself in a user's own `fit`."""
    return getattr(model, "network", model)
