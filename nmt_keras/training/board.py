"""What TensorBoard is given."""

import contextlib
import errno
import html
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tensorboard.plugins.hparams import summary_v2 as hparams

from nmt_keras.config import has_attention
from nmt_keras.errors import NmtError
from nmt_keras.training.budget import Progress
from nmt_keras.training.validation import Validation

SAMPLES = 8
PICTURED_LENGTH = 60  # characters: the sample nearest to this has its attention drawn
PROFILED_STEPS = range(10, 15)  # of this command, after compiling


class Board(keras.callbacks.Callback):
    """Curves by step, sample translations, a picture of attention, and `settings` as hyperparameters."""

    TAGS = (
        ("loss", "train/loss"),
        ("gradient_norm", "train/gradient_norm"),
        ("learning_rate", "train/learning_rate"),
        ("tokens_per_second", "train/tokens_per_second"),
        ("val_bleu", "valid/bleu"),
        ("val_chrf", "valid/chrf"),
    )

    def __init__(
        self, folder: Path, progress: Progress, validation: Validation, settings: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__()
        self.folder, self.progress, self.validation, self.settings = folder, progress, validation, settings or {}

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except tf.errors.ResourceExhaustedError:  # TensorFlow's word for a full disk, as for full memory
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from None

    def on_train_begin(self, logs: Any = None) -> None:
        with self._writing():
            self._writer = tf.summary.create_file_writer(str(self.folder), flush_millis=10_000)
            with self._writer.as_default():
                values = {key: value for key, value in self.settings.items() if value is not None}
                hparams.hparams(values, trial_id="/".join(self.folder.parts[-3:-1]))

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if "tokens_per_second" not in logs:
            return
        attention = self._attention() if "val_bleu" in logs else None
        with self._writing(), self._writer.as_default(step=self.progress.step):
            for key, tag in self.TAGS:
                if key in logs:
                    tf.summary.scalar(tag, logs[key])
            if attention is not None:
                tf.summary.image("valid/attention", attention[None])
            if "val_bleu" in logs:
                tf.summary.text("valid/samples", self._samples())
                self._writer.flush()

    def _samples(self) -> str:
        """TensorBoard reads it as Markdown; <pre> keeps it text."""
        shown = zip(self.validation.pairs[:SAMPLES], self.validation.translations, strict=False)
        blocks = (
            f"source:      {source}\nreference:   {reference}\ntranslation: {translation}"
            for (source, reference), translation in shown
        )
        return "\n\n".join(f"<pre>{html.escape(block)}</pre>" for block in blocks)

    def _attention(self) -> Any:
        """Always of the same pair, so that the slider shows the alignment being learned."""
        translator = self.validation.translator
        if translator is None or not has_attention(translator.config.model):
            return None
        pair = min(self.validation.pairs[:SAMPLES], key=lambda pair: abs(len(pair[0]) - PICTURED_LENGTH))
        try:
            return translator.align(*pair).pixels()
        except NmtError:  # the pair is too long
            return None

    def on_train_end(self, logs: Any = None) -> None:
        with self._writing():
            self._writer.close()


class Profile(keras.callbacks.Callback):
    """A trace of a few steps."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._trace, self._step = contextlib.ExitStack(), contextlib.ExitStack()

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self._step.close()
        if batch == PROFILED_STEPS.start:
            self._trace.enter_context(tf.profiler.experimental.Profile(str(self.folder)))
        if batch in PROFILED_STEPS:
            self._step.enter_context(tf.profiler.experimental.Trace("train", step_num=batch, _r=1))
        else:
            self._trace.close()

    def on_train_end(self, logs: Any = None) -> None:
        self._step.close()
        self._trace.close()
