"""Cleanup on SIGTERM, whose default action skips `finally` blocks and so leaves temporary files."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import NoReturn


class _Terminated(BaseException):
    pass


def _raise_terminated(signal_number: int, frame: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second signal must not interrupt the cleanup
    raise _Terminated


@contextlib.contextmanager
def unwind_on_sigterm() -> Iterator[None]:
    """On SIGTERM, run the block's cleanup and then end the process by that signal. An existing handler is kept."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, _raise_terminated)
    try:
        yield
    finally:
        # The handler's state is checked, and not the exception, which a library may have wrapped.
        if signal.signal(signal.SIGTERM, signal.SIG_DFL) == signal.SIG_IGN:
            signal.raise_signal(signal.SIGTERM)
            raise SystemExit(128 + signal.SIGTERM)  # process 1 of a container ignores the default action
