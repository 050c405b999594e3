"""What a run shows of itself as it goes."""

import collections
import statistics
import time
from typing import Any

import keras
from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from nmt_keras.console import say
from nmt_keras.training.budget import Progress

REPORT_STEPS = 10


class Speed(keras.callbacks.Callback):
    """Every few steps, adds `tokens_per_second` and `seconds_left` to the logs and restarts the mean loss."""

    def __init__(self, progress: Progress, tokens_per_step: float) -> None:
        super().__init__()
        self.progress, self.tokens_per_step = progress, tokens_per_step
        self._durations: collections.deque[float] = collections.deque(maxlen=50)
        self._last = time.monotonic()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        progress, now = self.progress, time.monotonic()
        self._durations.append(now - self._last)
        self._last = now
        if progress.step % REPORT_STEPS and "val_bleu" not in logs:
            return
        step_seconds = statistics.median(self._durations)
        left = (progress.last_step - progress.step) * step_seconds + progress.reserved_seconds
        if progress.budget.minutes:
            left = min(left, max(0, 60 * progress.budget.minutes - progress.seconds))
        logs |= {"tokens_per_second": self.tokens_per_step / step_seconds, "seconds_left": left}
        self.model.reset_metrics()


class ProgressDisplay(keras.callbacks.Callback):
    """A live bar in a terminal. In a notebook or a log file, a line at each validation and each minute."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self.progress = progress
        console = Console(stderr=True)
        self._live = console.is_terminal and not console.is_jupyter
        columns = BarColumn(bar_width=10), TextColumn("{task.description}")
        self.bar = Bar(*columns, console=console, refresh_per_second=2, disable=not self._live)
        self._task = self.bar.add_task("compiling", total=1)
        self._bleu = "-"
        self._last_line = time.monotonic()

    def on_train_begin(self, logs: Any = None) -> None:
        self.bar.start()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if "tokens_per_second" not in logs:
            return
        if "val_bleu" in logs:
            self._bleu = f"{logs['val_bleu']:.1f}"
        minutes, seconds = divmod(round(logs["seconds_left"]), 60)
        line = (
            f"epoch {self.progress.step / self.progress.steps_per_epoch:.1f}  loss {logs['loss']:.2f}  "
            f"{logs['tokens_per_second']:,.0f} tokens/s  {minutes}:{seconds:02} left  valid BLEU {self._bleu}"
        )
        self.bar.update(self._task, completed=self.progress.fraction, description=line)
        if not self._live and ("val_bleu" in logs or time.monotonic() > self._last_line + 60):
            self._last_line = time.monotonic()
            say(f"{self.progress.fraction:4.0%}  {line}")

    def on_train_end(self, logs: Any = None) -> None:
        if self._live:
            self.bar.stop()
