"""The devices and machines that train together, on tf.distribute."""

import functools
import os
from typing import Any, Self

import numpy as np

from nmt_keras.errors import NmtError
from nmt_keras.runtime import load_tensorflow


class Cluster:
    """With TF_CONFIG, making one waits for the other machines. Without, TensorFlow loads only when it is needed."""

    def __init__(self) -> None:
        self.machines, self.is_chief = 1, True
        if os.environ.get("TF_CONFIG"):
            self._join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self.machines > 1:
            import tensorflow as tf

            if isinstance(error, tf.errors.OpError):
                raise NmtError(
                    f"Another machine has stopped or cannot be reached ({type(error).__name__}). "
                    "Run the same command on all of them to resume."
                ) from error

    def _join(self) -> None:
        load_tensorflow()
        import tensorflow as tf

        try:
            resolver = tf.distribute.cluster_resolver.TFConfigClusterResolver()
            jobs = resolver.cluster_spec().as_dict()
            self.machines = max(1, sum(len(jobs.get(job, ())) for job in ("chief", "worker")))
            if self.machines > 1:
                self.strategy = tf.distribute.MultiWorkerMirroredStrategy(resolver)
                self.is_chief = self.strategy.extended.should_checkpoint
        except (ValueError, TypeError, AttributeError, RuntimeError, tf.errors.OpError) as error:
            raise NmtError(
                f"The cluster in TF_CONFIG cannot be joined: {str(error).splitlines()[0]} "
                "Check its addresses and task, and start training before any other use of TensorFlow."
            ) from None

    @functools.cached_property
    def strategy(self) -> Any:
        import tensorflow as tf

        devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
        if len(devices) == 1:
            return tf.distribute.get_strategy()
        return tf.distribute.MirroredStrategy([device.name for device in devices])

    def exchange(self, *numbers: float) -> np.ndarray:
        """Wait for every machine to give its numbers. A row for each device, the chief's first."""
        row = np.array([numbers], np.float64)
        return row if self.machines == 1 else self._gather(row).numpy()

    @functools.cached_property
    def _gather(self) -> Any:
        import tensorflow as tf

        def gather(row: tf.Tensor) -> tf.Tensor:
            return self.strategy.gather(self.strategy.run(tf.identity, (row,)), axis=0)

        return tf.function(gather, autograph=False)
