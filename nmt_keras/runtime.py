"""Loading TensorFlow, quietly and with the settings that it reads only once."""

import os

from nmt_keras.console import native_logs_hidden


def load_tensorflow() -> None:
    # Without a pooling allocator, each training step on a CPU faults in its memory afresh.
    os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
    os.environ.setdefault("XLA_FLAGS", "--xla_cpu_prefer_vector_width=512")  # where the CPU has them
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "0" if os.environ.get("NMT_KERAS_DEBUG") else "3")
    with native_logs_hidden():
        import keras  # noqa: F401
        import tensorflow as tf

        tf.config.list_physical_devices()  # the search for a GPU logs an error where there is none
