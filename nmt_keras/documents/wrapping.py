"""Joining the lines of a subtitle, and breaking its translation into lines again."""

import bisect
import itertools
import re

from nmt_keras.documents.markup import split_tags, visible

_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # Chinese and Japanese
_NEVER_FIRST = r"!?:;,.%»”)\]\-–—、。，！？：；」』）ー"  # a dash at the start would read as a new speaker
_NEVER_LAST = r"«“(\[「『（"
_BREAK = re.compile(
    f"(?<![{_NEVER_LAST} ])(?: ++|(?<=[{_UNSPACED}])(?=[{_UNSPACED}]))(?![{_NEVER_FIRST}])(?!(?<=\\d )\\d)"
)
_NEEDS_NO_SPACE = re.compile(rf"[{_UNSPACED}]\n[{_UNSPACED}]|\w-\n[^\WA-Z]")


def unwrap(lines: list[str]) -> str:
    spaces = (
        "" if _NEEDS_NO_SPACE.search(f"{visible(above)[-2:]}\n{visible(below)[:1]}") else " "
        for above, below in itertools.pairwise(lines)
    )
    return lines[0] + "".join(space + line for space, line in zip(spaces, lines[1:], strict=True))


def wrap(text: str, count: int) -> list[str]:
    """`count` lines of about equal length, or fewer if there are too few words. No tag is cut."""
    parts = split_tags(text)
    offsets: list[int] = []  # of each visible character in `text`
    for index, (part, end) in enumerate(zip(parts, itertools.accumulate(map(len, parts)), strict=True)):
        if index % 2 == 0:
            offsets += range(end - len(part), end)
    shown = "".join(parts[::2]).rstrip()
    indent = len(shown) - len(shown.lstrip())
    breaks = [found.start() for found in _BREAK.finditer(shown) if found.start() > indent]
    count = min(count, len(breaks) + 1)
    cuts, first = [0], 0
    for line in range(1, count):
        ideal, last = len(shown) * line / count, len(breaks) - count + line  # each later line keeps a break
        after = bisect.bisect(breaks, ideal, first, last)
        chosen = after - 1 if after > first and ideal - breaks[after - 1] <= breaks[after] - ideal else after
        cuts.append(offsets[breaks[chosen]])
        first = chosen + 1
    return [text[start:end].strip(" ") for start, end in itertools.pairwise([*cuts, len(text)])]
