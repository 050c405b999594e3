"""RE2 from Python, rewriting as TensorFlow's `regex_replace` does."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import re2

from nmt_keras.text.marks import NOTHING
from nmt_keras.text.sentence_patterns import Rewrite


@functools.cache
def compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors, options.max_mem = False, 64 << 20
    return re2.compile(pattern.encode(), options)


def has(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text.encode()) is not None


def is_all(pattern: str, text: str) -> bool:
    return compiled(pattern).fullmatch(text.encode()) is not None


def replaced(pattern: str, replace: Callable[[str], str], text: str) -> str:
    return compiled(pattern).sub(lambda match: replace(match.group().decode()).encode(), text.encode()).decode()


def rewritten(rewrites: Sequence[Rewrite], text: str, count: int = 0) -> str:
    """Apply each rewrite in turn, everywhere or at its first `count` matches."""
    # A call costs more than its matching does, so one search for all of them comes first.
    if not has(_any_of(tuple(rewrites)), text):
        return text
    data = text.encode()
    for pattern, replacement in rewrites:
        data = compiled(pattern).sub(_expander(replacement), data, count)
    return data.decode()


@functools.cache
def _any_of(rewrites: tuple[Rewrite, ...]) -> str:
    return "|".join(f"(?:{pattern})" for pattern, _ in rewrites) or NOTHING


@functools.cache
def _expander(replacement: str) -> Callable[[Any], bytes]:
    parts = re.split(rb"\\(\d)", replacement.encode())  # text, group number, text...
    return lambda match: b"".join(match.group(int(part)) or b"" if n % 2 else part for n, part in enumerate(parts))
