"""How long a run may go on, and how far it has come."""

import math
import time

from nmt_keras.config import Section
from nmt_keras.errors import NmtError

DEFAULT_MINUTES = 10.0
# Under a time budget, a small corpus is done after this many epochs or steps, whichever is later.
MOST_EPOCHS = 60
ENOUGH_STEPS = 600


class Budget(Section, frozen=True):
    minutes: float | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        if self.minutes is not None and self.epochs is not None:
            raise NmtError("Give minutes or epochs, not both.")
        if not 0 < (self.minutes or self.epochs or 0) < math.inf:
            raise NmtError("The budget in minutes or epochs must be a number above zero.")

    def covers(self, other: "Budget") -> bool:
        return (self.minutes or 0) >= (other.minutes or 0) and (self.epochs or 0) >= (other.epochs or 0)

    def __str__(self) -> str:
        return f"{self.epochs} epoch(s)" if self.epochs else f"{self.minutes:g} minute(s)"


class Progress:
    """The share of the run that is done: by steps under `epochs`, and by the clock under `minutes`."""

    def __init__(self, budget: Budget, steps_per_epoch: int, started: float | None = None) -> None:
        self.budget, self.steps_per_epoch = budget, steps_per_epoch
        self._started = time.monotonic() if started is None else started
        self.step = 0
        self.fraction = 0.0
        self.reserved_seconds = 0.0  # for what follows the last step
        self._earlier_seconds = 0.0
        self._last_tick: float | None = None
        self.last_step = (budget.epochs or MOST_EPOCHS) * steps_per_epoch
        if budget.minutes:
            self.last_step = max(self.last_step, ENOUGH_STEPS)

    def resume(self, step: int, seconds: float, fraction: float | None = None) -> None:
        """`fraction` is known unless the budget has changed."""
        self.step, self._earlier_seconds = step, seconds
        by_clock = seconds / (60 * self.budget.minutes) if self.budget.minutes else 0
        self.fraction = min(1.0, max(step / self.last_step, by_clock)) if fraction is None else fraction

    @property
    def seconds(self) -> float:
        """Spent on this run, by this command and those it resumed."""
        return self._earlier_seconds + time.monotonic() - self._started

    def advance(self) -> None:
        """Count a step."""
        self.step += 1
        self.fraction = max(self.fraction, self.step / self.last_step)
        now = self.seconds
        if self.budget.minutes:
            # What is left of the schedule is spread over the time that is left, so start-up uses none of it.
            since = now if self._last_tick is None else self._last_tick
            left = 60 * self.budget.minutes - self.reserved_seconds - since
            used = (now - since) / left if left > 0 else 1.0
            self.fraction = 1.0 if used >= 1 else self.fraction + (1 - self.fraction) * used
        self._last_tick = now
