"""How large input may be. The limits stop damaged and hostile files, and lie far above real use."""

from collections.abc import Sequence
from pathlib import Path

from nmt_keras.errors import NmtError

LONGEST_LINE = 1_000_000  # characters
MOST_EXPANSION = 100  # text packs 3 to 30 times
ALWAYS_UNPACKED = 100_000_000  # bytes


def most_unpacked(packed_size: int) -> int:
    return max(ALWAYS_UNPACKED, MOST_EXPANSION * packed_size)


def check_expansion(path: Path, packed_size: int, unpacked_size: int) -> None:
    if unpacked_size > most_unpacked(packed_size):
        raise NmtError(
            f"{path} unpacks to more than the limit on archive expansion: {ALWAYS_UNPACKED // 10**6} MB or "
            f"{MOST_EXPANSION} times its own size, whichever is more. If you trust it, give its text as a plain file."
        )


def check_lines(path: Path, lines: Sequence[str], first_number: int) -> None:
    if max(map(len, lines), default=0) > LONGEST_LINE:
        number = next(number for number, line in enumerate(lines, first_number) if len(line) > LONGEST_LINE)
        raise too_long(f"{path}, line {number:,}")


def too_long(place: str) -> NmtError:
    return NmtError(
        f"{place}: the text is longer than the limit of {LONGEST_LINE:,} characters for a line. "
        "Split it into sentences."
    )
