"""What an importer knows of one architecture."""

import abc
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from nmt_keras.config import TransformerSettings
from nmt_keras.errors import NmtError
from nmt_keras.importers.checkpoint import Checkpoint
from nmt_keras.importers.tensors import Tensors
from nmt_keras.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from nmt_keras.models import Transformer


class Family(abc.ABC):
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint

    @abc.abstractmethod
    def settings(self) -> TransformerSettings: ...

    @abc.abstractmethod
    def tokenizer(self, source: str, target: str) -> Tokenizer:
        """With the prefix that asks for these languages."""

    @abc.abstractmethod
    def fill(self, model: "Transformer", tensors: Tensors) -> None: ...

    def refuse(self, features: Mapping[str, bool]) -> None:
        """Name those that the checkpoint has."""
        if found := [feature for feature, present in features.items() if present]:
            kind = self.checkpoint.model_type
            raise NmtError(
                f"{self.checkpoint.name} is a {kind} model with {' and '.join(found)}, so it cannot be imported."
            )

    def check_depth(self, tensors: Tensors, name: str) -> None:
        """`name` would be in the layer just past the last."""
        self.refuse({"more layers than its config.json says": tensors.find(name) is not None})

    def tied_table(self, tensors: Tensors, shape: tuple[int, int]) -> np.ndarray:
        names = "shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight", "lm_head.weight"
        table, copies = tensors.get(shape, *names), map(tensors.find, names)
        self.refuse({"untied embeddings": any(copy is not None and not np.array_equal(copy, table) for copy in copies)})
        return table
