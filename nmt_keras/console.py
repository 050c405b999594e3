"""What the user sees on stderr: our messages, and none of the native libraries' logs."""

import contextlib
import functools
import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO


def say(message: str) -> None:
    """Tell the user something. Only results go to stdout."""
    print(message, file=sys.stderr, flush=True)


@functools.cache
def _terminal() -> TextIO:
    """Never closed: loggers that are made while native logs are hidden go on writing to it."""
    return os.fdopen(os.dup(2), "w", buffering=1, encoding="utf-8", errors="backslashreplace")


@contextlib.contextmanager
def native_logs_hidden() -> Iterator[None]:
    """Discard what C++ code writes to stderr; no setting of TensorFlow or LiteRT silences all of it.

    Python's own stderr goes on working. NMT_KERAS_DEBUG=1 shows everything.
    """
    if os.environ.get("NMT_KERAS_DEBUG"):
        yield
        return
    sys.stderr.flush()
    with contextlib.ExitStack() as stack, Path(os.devnull).open("wb") as null:
        if sys.stderr is sys.__stderr__:
            stack.enter_context(contextlib.redirect_stderr(_terminal()))
        logger = logging.getLogger("tensorflow")  # in a notebook, it names each temporary file
        logger.addFilter(only_warnings := lambda record: record.levelno >= logging.WARNING)
        stack.callback(logger.removeFilter, only_warnings)
        original = os.dup(2)
        stack.callback(os.close, original)
        stack.callback(os.dup2, original, 2)
        os.dup2(null.fileno(), 2)
        yield
