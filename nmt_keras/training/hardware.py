"""Which device trains, and in what precision."""

import shutil
import subprocess
from typing import Any, NamedTuple

import tensorflow as tf

from nmt_keras.config import Settings
from nmt_keras.console import say
from nmt_keras.cores import usable_cores
from nmt_keras.presets.choice import cpu_precision, fixed_precision


class Device(NamedTuple):
    name: str
    capability: tuple[int, int] | None = None  # CUDA's; None on a CPU
    replicas: int = 1  # on all machines

    def precision(self, settings: Settings) -> str:
        """Mixed precision where the hardware gains from it."""
        if self.capability is None:
            return cpu_precision(settings)
        if fixed := fixed_precision(settings):
            return fixed
        if self.capability >= (8, 0):
            return "mixed_bfloat16"
        overflows = getattr(settings.model, "norm", None) == "rms"  # T5's features pass the range of float16
        return "mixed_float16" if self.capability >= (7, 0) and not overflows else "float32"


def gpus() -> list[Any]:
    return tf.config.get_visible_devices("GPU")


def find_device(count: int = 1) -> Device:
    times = f" x {count}" if count > 1 else ""
    if gpus():
        details = tf.config.experimental.get_device_details(gpus()[0])
        name = f"GPU ({details.get('device_name', 'unnamed')}){times}"
        return Device(name, details.get("compute_capability", (0, 0)), count)
    if card := _nvidia_card():
        say(
            f"Warning: TensorFlow is not using the NVIDIA card ({card}). "
            "Install nmt-keras with its `gpu` extra for the CUDA libraries, and check CUDA_VISIBLE_DEVICES."
        )
    return Device(f"CPU ({usable_cores()} cores){times}", replicas=count)


def _nvidia_card() -> str:
    if not shutil.which("nvidia-smi"):
        return ""
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return "" if answer.returncode else answer.stdout.partition("\n")[0]
