"""The one exception that users are meant to read."""

import contextlib
import errno
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

DISK_FULL_CODES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class NmtError(ValueError):
    """A refusal. Its message names the place, the cause and the way out."""


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno in DISK_FULL_CODES:
        return True
    # TensorFlow's errors have no errno, only its text.
    return not isinstance(error, NmtError) and any(os.strerror(code) in str(error) for code in DISK_FULL_CODES)


@contextlib.contextmanager
def report_full_disk(path: Path, remedy: str = "Free some space, or choose another location.") -> Iterator[None]:
    """Raise NmtError in place of any library's error for a full disk while `path` is written."""
    try:
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise
        raise NmtError(f"The disk is full, in {path} or in {tempfile.gettempdir()}. {remedy}") from None
