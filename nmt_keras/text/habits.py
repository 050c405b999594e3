"""How a corpus writes its sentences, so that other text can be given to a model in the same way."""

import collections
import functools
import re
from collections.abc import Sequence

from nmt_keras.config import Section
from nmt_keras.text import patterns

MOST_WORDS = 10_000
NEARLY_ALWAYS = 0.8
WORD = r"[\pL\pM]+"
FIRST_LETTER = r"^[\pP\pZ]*\p{Ll}"

_INNER_WORD = re.compile(r"(?<=[\w,][ '’-])[^\W\d_]+")  # a capital here is not for starting a sentence


class Habits(Section, frozen=True, dict=True):
    has_capitals: bool = True
    starts_with_capital: bool = False
    full_stop: str = ""  # empty unless its sentences end in punctuation
    cased_words: tuple[str, ...] = ()  # those usually written with a capital, such as I and Paris

    @functools.cached_property
    def usual_forms(self) -> dict[str, str]:
        return {word.lower(): word for word in self.cased_words}

    def usual_case(self, text: str) -> str:
        return patterns.replaced(WORD, lambda word: self.usual_forms.get(word, word), text.lower())

    def followed(self, text: str, open_ended: bool) -> str:
        if not self.has_capitals:
            text = text.lower()
        if self.starts_with_capital and not text[:1].isupper():
            text = patterns.replaced(FIRST_LETTER, str.upper, text)
        return text + self.full_stop if open_ended else text


def learn_habits(sentences: Sequence[str]) -> Habits:
    counts = collections.Counter(_INNER_WORD.findall("\n".join(sentences)))
    usual: dict[str, str] = {}
    for word, _ in counts.most_common():
        usual.setdefault(word.lower(), word)
    stops = collections.Counter(found[0] for text in sentences if (found := re.search(r"\s?[.。।]$", text[-2:])))
    punctuated = sum(not text[-1:].isalnum() for text in sentences) >= NEARLY_ALWAYS * len(sentences)
    return Habits(
        has_capitals=any(text != text.lower() for text in sentences),
        starts_with_capital=sum(text[:1].isupper() for text in sentences) >= NEARLY_ALWAYS * len(sentences),
        full_stop=stops.most_common(1)[0][0] if stops and punctuated else "",
        cased_words=tuple(word for lower, word in usual.items() if word != lower)[:MOST_WORDS],
    )
