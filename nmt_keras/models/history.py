"""What a Transformer's decoder keeps, during a search, of the tokens that it has written."""

import abc
from collections.abc import Callable
from typing import ClassVar

from nmt_keras.config import TransformerSettings
from nmt_keras.models.blocks import DecoderBlock
from nmt_keras.models.contract import State, Tensor
from nmt_keras.models.distances import DistanceBias

Rest = Callable[[int, Tensor], Tensor]  # runs the rest of the block at a depth


class History(abc.ABC):
    """The last four methods are those of `TranslationModel`."""

    block: ClassVar[type[DecoderBlock]]

    def __init__(self, settings: TransformerSettings, dtype: str, distances: DistanceBias | None) -> None:
        self.settings, self.dtype, self.distances = settings, dtype, distances

    @abc.abstractmethod
    def empty(self, sentences: Tensor) -> State: ...

    @abc.abstractmethod
    def step(self, blocks: list[DecoderBlock], tokens: Tensor, state: State, rest: Rest) -> tuple[Tensor, State]:
        """Take each hypothesis's newest token, (sentences * beam, width), through the blocks."""

    @abc.abstractmethod
    def select(self, state: State, parents: Tensor) -> State: ...

    def make_room(self, state: State) -> State:
        return state

    def has_room(self, state: State) -> Tensor:
        return True

    def settle(self, state: State) -> State:
        return state
