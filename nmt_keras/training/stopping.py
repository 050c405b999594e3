"""Ending `fit` between two steps, on a signal or a loss that is not finite, and at the same step on every machine."""

import contextlib
import math
import signal
import threading
from collections.abc import Iterator
from typing import Any

import keras

from nmt_keras.errors import NmtError
from nmt_keras.training.budget import Progress
from nmt_keras.training.cluster import Cluster

SIGNALS = (signal.SIGINT, signal.SIGTERM)


def diverged(step: int) -> NmtError:
    return NmtError(
        f"The loss stopped being finite at step {step:,}, and nothing from then was saved. "
        "Train into a new folder with a lower training.learning_rate, or training.precision=float32."
    )


class Stopping(keras.callbacks.Callback):
    """List it straight after the schedule. All machines then follow the chief's clock."""

    def __init__(self, progress: Progress, cluster: Cluster) -> None:
        super().__init__()
        self.progress, self.cluster = progress, cluster
        self.signal = 0  # the one that ended the run
        self._received = 0

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        earlier = {number: signal.signal(number, self._note) for number in SIGNALS}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)
            self.signal = self.signal or self._received

    def _note(self, number: int, frame: object) -> None:
        if number == self._received == signal.SIGINT:  # a second Ctrl-C does not wait
            raise KeyboardInterrupt
        self._received = number

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if not math.isfinite(logs["loss"]):
            raise diverged(self.progress.step)
        fractions, signals = self.cluster.exchange(self.progress.fraction, self._received).T
        self.progress.fraction, self.signal = float(fractions[0]), int(signals.max())
        self.model.stop_training = self.progress.fraction >= 1 or self.signal > 0
