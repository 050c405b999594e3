"""BLEU and chrF on held-out pairs, during `fit`."""

import time
from collections.abc import Callable
from typing import Any

import keras

from nmt_keras.corpus.pairs import Rows
from nmt_keras.corpus.reading import convert_to_pairs
from nmt_keras.evaluation.metrics import Scorer
from nmt_keras.models.contract import network_of
from nmt_keras.text.tokenizer import Tokenizer
from nmt_keras.training.budget import Progress
from nmt_keras.translator import Translator

CHECKS = 8  # in a run
CLOCK_SHARE = 0.05  # of a time budget, at most


class Validation(keras.callbacks.Callback):
    """Translates greedily at the end of each epoch, and adds `val_bleu` and `val_chrf` to the logs.

    Given a `progress`, it does so at each eighth of the run instead.
    `source`, `target` and `columns` select the columns of `pairs`, as in `Tokenizer.learn`.
    """

    def __init__(
        self,
        pairs: Rows,
        tokenizer: Tokenizer,
        scorer: Scorer | None = None,
        progress: Progress | None = None,
        translator_for: Callable[[Any], Translator] | None = None,
        *,
        source: str | None = None,
        target: str | None = None,
        columns: str | None = None,
    ) -> None:
        super().__init__()
        self.pairs = convert_to_pairs(pairs, source, target, columns)
        self.scorer, self.progress = scorer or Scorer(), progress
        self.translations: list[str] = []
        self.seconds = 0.0  # that the last check took
        self._translator_for = translator_for or (lambda model: Translator(model, tokenizer))
        self.translator: Translator | None = None
        self._checks = min(CHECKS - 1, int(progress.fraction * CHECKS)) if progress else 0
        self._spent = 0.0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self.progress is None:
            logs |= self.scores()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        progress = self.progress
        if progress is None or int(progress.fraction * CHECKS) == self._checks:
            return
        self._checks = int(progress.fraction * CHECKS)
        allowed = CLOCK_SHARE * 60 * (progress.budget.minutes or float("inf")) * progress.fraction
        if progress.fraction >= 1 or self._spent <= allowed:
            logs |= self.scores()

    def scores(self) -> dict[str, float]:
        if self.translator is None or self.translator.model is not network_of(self.model):
            self.translator = self._translator_for(network_of(self.model))
        started = time.monotonic()
        self.translations = self.translator.translate([source for source, _ in self.pairs], beam=1)
        scores = self.scorer.score(self.translations, [target for _, target in self.pairs])
        self.seconds = time.monotonic() - started
        self._spent += self.seconds
        return {"val_bleu": scores.bleu, "val_chrf": scores.chrf}
