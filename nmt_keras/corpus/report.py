"""What the user is told about a corpus."""

from collections.abc import Sequence

from nmt_keras.console import say
from nmt_keras.corpus.pairs import NumberedPairs, Pair

_MOST_SLIPS = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def shortened(text: str, width: int = 100) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def say_dropped(name: str, reason: str, dropped: Sequence[Pair]) -> None:
    if dropped:
        example = next(filter(any, dropped), dropped[0])
        sides = " / ".join(repr(shortened(side, 50)) for side in example)
        say(f"{name}: dropped {counted(len(dropped), 'pair')} {reason}, such as {sides}")


def say_slips(name: str, corpus: NumberedPairs, slips: Sequence[tuple[int, int]]) -> None:
    """Warn of the stretches of pairs between these indices."""
    if not slips:
        return
    shown = slips[:_MOST_SLIPS]
    by_count = ", ".join(f"{first + 1}-{last + 1}" for first, last in shown)
    in_file = ", ".join(f"{corpus.numbers[first]}-{corpus.numbers[last]}" for first, last in shown)
    places = f"{corpus.unit}s {in_file}"
    if by_count != in_file:  # a header or markup takes up lines too
        places = f"pairs {by_count} ({places})"
    if len(slips) > len(shown):
        places += f" and {counted(len(slips) - len(shown), 'more place')}"
    say(
        f"{name}: warning: the two sides seem out of alignment in about {places}, where their lengths do not agree. "
        "Look there for a missing, extra or moved sentence. Nothing is dropped for this."
    )


def say_sample(name: str, pairs: Sequence[Pair], source: str, target: str) -> None:
    """Label one pair, so that swapped languages are seen before any time is spent on them."""
    # From the middle: a file sorted by length starts with a single word.
    sample = pairs[len(pairs) // 2]
    say(f"{name}: {counted(len(pairs), 'pair')}, such as")
    say(f"  {source}: {shortened(sample.source)}")
    say(f"  {target}: {shortened(sample.target)}")
