"""The beam search, with a record of its steps."""

import tensorflow as tf

from nmt_keras.config import SearchSettings
from nmt_keras.models.contract import TranslationModel
from nmt_keras.search.beam import BeamSearch, _Given, _Live
from nmt_keras.search.candidates import IMPOSSIBLE
from nmt_keras.text.tokenizer import SpecialIds


class WatchedSearch(BeamSearch):
    """For one sentence, in eager mode."""

    def __init__(self, model: TranslationModel, ids: SpecialIds, settings: SearchSettings) -> None:
        super().__init__(model, ids, settings)
        self.steps: list[dict[tuple[int, ...], float]] = []  # the live hypotheses, with their log probabilities

    def _step(self, position: tf.Tensor, given: _Given, live: _Live, n_best: int | tf.Tensor) -> _Live:
        live = super()._step(position, given, live, n_best)
        if position < given.limits[0, 0]:
            kept = zip(live.ids[0, :, : position + 1].numpy().tolist(), live.log_probabilities[0].numpy(), strict=True)
            self.steps.append({tuple(ids): float(total) for ids, total in kept if total > IMPOSSIBLE / 2})
        return live
