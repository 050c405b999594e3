"""A learning rate that fits the budget."""

from typing import Any

import keras

from nmt_keras.training.budget import Progress


class Schedule(keras.callbacks.Callback):
    """Linear warm-up, then linear decay to zero, where it stops the run. List it before other callbacks."""

    def __init__(self, progress: Progress, peak: float, warmup: float = 0.08) -> None:
        super().__init__()
        self.progress, self.peak, self.warmup = progress, peak, warmup
        self.rate = 0.0

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        at = self.progress.fraction + 0.5 / self.progress.last_step
        self.rate = self.peak * max(0.0, at / self.warmup if at < self.warmup else (1 - at) / (1 - self.warmup))
        self.model.optimizer.learning_rate = self.rate

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.progress.advance()
        logs["learning_rate"] = self.rate
        if self.progress.fraction >= 1:
            self.model.stop_training = True
