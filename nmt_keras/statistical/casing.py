"""Truecasing: the capital that only opens a sentence comes off for training and goes back on the translation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nmt_keras.statistical.words import bare, join
from nmt_keras.text.marks import PLACEHOLDERS

Sentences = Sequence[Sequence[str]]


def _opening(tokens: Sequence[str]) -> tuple[int, str]:
    """The first word and its place, past any quotation marks and dashes."""
    for index, word in enumerate(map(bare, tokens)):
        if word[0].isalnum() or word in PLACEHOLDERS:
            return index, word
    return 0, ""


def _opens_small(tokens: Sequence[str]) -> bool:
    return _opening(tokens)[1][:1].islower()


def truecased(targets: Sentences, sources: Sentences) -> list[list[str]]:
    """Each first word in the case it has inside sentences. `sources` may stop before `targets` does."""
    inside = Counter(bare(token) for tokens in targets for token in tokens[_opening(tokens)[0] + 1 :])
    results = [list(tokens) for tokens in targets]
    for number, tokens in enumerate(results):
        index, word = _opening(tokens)
        small = word[:1].lower() + word[1:]
        if small == word or any(map(str.isupper, word[1:])):
            continue
        is_copied_name = number < len(sources) and word in map(bare, sources[number])
        if inside[small] > inside[word] or (inside[small] == inside[word] and not is_copied_name):
            tokens[index] = tokens[index].replace(word, small)
    return results


class Capitals(NamedTuple):
    """Whether a translation opens with a capital, by how its source opens."""

    after_small_letter: bool = False
    otherwise: bool = True

    @classmethod
    def learn(cls, sources: Sentences, targets: Sentences) -> "Capitals":
        votes = {True: 0, False: 0}
        for source, target in zip(sources, targets, strict=True):
            letter = _opening(target)[1][:1]
            votes[_opens_small(source)] += letter.isupper() - letter.islower()
        overall = sum(votes.values())
        return cls(after_small_letter=votes[True] > 0 and overall > 0, otherwise=votes[False] > 0 or overall > 0)

    def restore(self, source: Sequence[str], target: Sequence[str]) -> list[str]:
        tokens = list(target)
        index, word = _opening(tokens)
        if word.islower() and (self.after_small_letter if _opens_small(source) else self.otherwise):
            tokens[index] = tokens[index].replace(word, word.capitalize())
        return tokens

    def written(self, source: Sequence[str], ranked: Iterable[tuple[Sequence[str], float]]) -> list[tuple[str, float]]:
        """Scored translations as text, each once, with its first score."""
        scores: dict[str, float] = {}
        for tokens, score in ranked:
            scores.setdefault(join(self.restore(source, tokens)), score)
        return list(scores.items())
