"""Extra pairs that teach a model to carry placeholder tokens into its translation."""

import random
from collections.abc import Sequence

from nmt_keras.corpus.pairs import Rows
from nmt_keras.corpus.reading import convert_to_pairs
from nmt_keras.text.lexicon import learn_lexicon, words
from nmt_keras.text.marks import PLACEHOLDERS

LEXICON_PAIRS = 10_000
LONGEST_SOURCE = 200  # characters


def placeholder_lexicon(pairs: Sequence[tuple[str, str]], seed: int) -> dict[str, list[str]]:
    return learn_lexicon(_shuffled_short(pairs, random.Random(seed))[:LEXICON_PAIRS])


def _shuffled_short(pairs: Sequence[tuple[str, str]], chance: random.Random) -> list[tuple[str, str]]:
    short = [pair for pair in pairs if len(pair[0]) <= LONGEST_SOURCE and PLACEHOLDERS[0] not in pair[0]]
    chance.shuffle(short)
    return short


def placeholder_examples(
    pairs: Rows,
    share: float,
    seed: int,
    lexicon: dict[str, list[str]] | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    columns: str | None = None,
) -> list[tuple[str, str]]:
    """Copies of `share` of the pairs, with words that translate each other marked on both sides."""
    pairs = convert_to_pairs(pairs, source, target, columns)
    chance = random.Random(seed)
    short = _shuffled_short(pairs, chance)
    lexicon = placeholder_lexicon(pairs, seed) if lexicon is None else lexicon
    examples: list[tuple[str, str]] = []
    for pair in short:
        if len(examples) >= share * len(pairs):
            break
        if links := _links(*pair, lexicon):
            count = min(len(links), chance.choice((1, 1, 2, 2, 3, 4)))
            examples.append(_marked(*pair, sorted(chance.sample(links, count)), chance))
    return examples


def _links(source: str, target: str, lexicon: dict[str, list[str]]) -> list[tuple[int, str, str]]:
    """Where in the source, which word, and its translation; each stands once in its sentence."""
    free = {word for word in words(target) if target.count(word) == 1}
    links = []
    for word in words(source):
        match = next((option for option in lexicon.get(word, ()) if option in free), None)
        if match and source.count(word) == 1:
            free.remove(match)
            links.append((source.index(word), word, match))
    return links


def _marked(source: str, target: str, links: list[tuple[int, str, str]], chance: random.Random) -> tuple[str, str]:
    """A placeholder replaces a word (a URL, a term), or two enclose it (tags), or one follows it (emoji)."""
    placeholders = iter(PLACEHOLDERS)
    for _, word, match in links:
        if word not in source or match not in target:  # it overlapped an earlier word
            continue
        form = chance.choices(("{0}", "{0}{word}{1}", "{word} {0}"), weights=(6, 3, 1))[0]
        marks = [next(placeholders) for _ in range(1 + ("{1}" in form))]
        source = source.replace(word, form.format(*marks, word=word))
        target = target.replace(match, form.format(*marks, word=match))
    return source, target
