"""A dictionary or phrase-based system behind the engines' contract. Its tokenizer only carries the text."""

from collections.abc import Sequence

from nmt_keras.config import NeuralSettings
from nmt_keras.engines.base import Hypothesis
from nmt_keras.folder import ModelFolder
from nmt_keras.statistical.systems import load_system


class StatisticalEngine:
    def __init__(self, folder: ModelFolder) -> None:
        assert not isinstance(folder.config.model, NeuralSettings)
        self.system, self.tokenizer = load_system(folder.trained_weights(), folder.config.model), folder.tokenizer

    def search(self, sources: Sequence[Sequence[int]], beam: int, n_best: int = 1) -> list[list[Hypothesis]]:
        found = self.system.translate([self.tokenizer.source.decode(ids) for ids in sources], n_best)
        return [[Hypothesis(self.tokenizer.target.encode(text), score) for text, score in options] for options in found]
