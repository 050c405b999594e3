"""The best weights for translating, and the whole state for resuming."""

import time
import zipfile
from typing import Any

import keras
import msgspec
import numpy as np

from nmt_keras import atomic
from nmt_keras.errors import NmtError
from nmt_keras.folder import ModelFolder
from nmt_keras.models.contract import network_of
from nmt_keras.training.budget import Progress
from nmt_keras.training.fine_tuning import copy_weights
from nmt_keras.training.run_folder import CHECKPOINT_FILE
from nmt_keras.training.stopping import diverged

FEWEST_VALID_PAIRS = 30  # with fewer, the best score is luck, and the last weights are the better bet
INTERVAL, LONGEST_INTERVAL = 30.0, 50.0  # seconds; longer where writing would take over 2% of the time
FINE_TUNED_FRACTION = 0.75  # replay corrects drift only on the text that it covers, and interpolation limits the rest


class Best(msgspec.Struct, frozen=True):
    bleu: float = -1.0
    chrf: float = -1.0
    step: int = 0


class Checkpoints(keras.callbacks.Callback):
    """A checkpoint holds weights, optimizer, dropout seeds and step, so a resumed run equals an unbroken one."""

    def __init__(
        self,
        folder: ModelFolder,
        progress: Progress,
        valid_pairs: int,
        first: ModelFolder | None = None,
        base_model: keras.Model | None = None,
    ) -> None:
        """`first` is the model that the run started from. Its weights stand until others beat `best`.

        With `base_model`, the weights for translating are interpolated with its weights (Wortsman et al. 2022).
        """
        super().__init__()
        self.folder, self.progress, self.first = folder, progress, first
        self._base_model = base_model
        self.best = Best()
        self.had_ended = False  # whether the restored checkpoint is from a run's last step
        self._keep_latest = valid_pairs < FEWEST_VALID_PAIRS and not first
        self._path = folder.path / CHECKPOINT_FILE
        self._due = time.monotonic() + INTERVAL

    def _variables(self) -> dict[str, keras.Variable]:
        """The loss scale stands apart, since a run may move between devices that do and do not need one."""
        network, outer = network_of(self.model), self.model.optimizer
        metrics = {id(variable) for variable in network.metrics_variables}
        inner = getattr(outer, "inner_optimizer", outer)
        groups = {
            "network": [variable for variable in network.variables if id(variable) not in metrics],
            "optimizer": inner.variables,
            "scale": [] if inner is outer else [outer.dynamic_scale, outer.step_counter],
        }
        return {f"{group}_{n}": variable for group, members in groups.items() for n, variable in enumerate(members)}

    def restore(self, model: keras.Model) -> None:
        """Continue from the checkpoint, if there is one. The model's optimizer must be built."""
        self.set_model(model)
        if not self._path.exists():
            return
        try:
            with np.load(self._path) as saved:
                for name, variable in self._variables().items():
                    if name in saved or not name.startswith("scale"):
                        variable.assign(saved[name])
                fraction, same_budget = float(saved["fraction"]), str(saved["budget"]) == repr(self.progress.budget)
                self.progress.resume(int(saved["step"]), float(saved["seconds"]), fraction if same_budget else None)
                self.had_ended = fraction >= 1
                self.best = Best(float(saved["bleu"]), float(saved["chrf"]), int(saved["best_step"]))
        except (KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise NmtError(
                f"{self._path} is damaged ({error}). Train into a new folder, with --init {self.folder.path}."
            ) from None

    def catch_up(self) -> None:
        """A kill may have come between a checkpoint and the weights that are written after it."""
        if self._has_weights_to_keep():
            values = self._compute_output_weights()
            saved = self.folder.load_model().get_weights() if self.folder.weights_path.exists() else None
            if saved is None or not all(map(np.array_equal, saved, values)):
                self.folder.save_weights(network_of(self.model), values)
        elif self.progress.step:
            self._fall_back()

    def _compute_output_weights(self) -> list[np.ndarray]:
        values = network_of(self.model).get_weights()
        if self._base_model is None:
            return values
        pairs = zip(self._base_model.get_weights(), values, strict=True)
        return [base + FINE_TUNED_FRACTION * (value - base) for base, value in pairs]

    def _fall_back(self) -> None:
        if self.first and not self.folder.weights_path.exists():
            copy_weights(self.first, self.folder.weights_path)

    def _has_weights_to_keep(self) -> bool:
        """They are the best, or none has been scored yet."""
        return self.progress.step > 0 and (self.best == Best() or self.best.step == self.progress.step)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if "val_bleu" in logs:
            now = Best(logs["val_bleu"], logs["val_chrf"], self.progress.step)
            if self._keep_latest or (now.bleu, now.chrf) >= (self.best.bleu, self.best.chrf):
                self.best = now
        if "val_bleu" in logs or time.monotonic() > self._due or self.model.stop_training:
            self.write()
            if self._has_weights_to_keep():
                self.folder.save_weights(network_of(self.model), self._compute_output_weights())
            else:
                self._fall_back()

    def write(self) -> None:
        started = time.monotonic()
        arrays = {name: variable.numpy() for name, variable in self._variables().items()}
        if not all(np.isfinite(array).all() for array in arrays.values()):  # the loss shows it only a step later
            raise diverged(self.progress.step)
        arrays |= {"step": self.progress.step, "seconds": self.progress.seconds}
        arrays |= {"fraction": self.progress.fraction, "budget": repr(self.progress.budget)}
        arrays |= {"bleu": self.best.bleu, "chrf": self.best.chrf, "best_step": self.best.step}
        with atomic.new_file(self._path) as draft:
            np.savez(draft, **arrays)
        self._due = started + min(max(INTERVAL, 50 * (time.monotonic() - started)), LONGEST_INTERVAL)
