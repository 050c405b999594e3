"""Terms that must be translated in one way. Each becomes a protected span that holds its translation."""

import collections
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from nmt_keras.errors import NmtError
from nmt_keras.text import marks, patterns
from nmt_keras.text.lexicon import HAN, KANA
from nmt_keras.text.pieces import SPAN_MARK, Marked
from nmt_keras.text.rules import PLAIN_FORMS

# Terms match whole words. In scripts without spaces, each character counts as one.
_UNSPACED = f"{HAN}{KANA}\u0e00-\u0eff"
_LETTERS = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\xad])+"
# "e-mail" and "can't" are one word each; "cat's" and "l'eau" are not.
_TOKEN = re.compile(rf"{_LETTERS}(?:-{_LETTERS})*(?:['’][tT]\b)?|[^\s]")


class _Token(NamedTuple):
    word: str
    start: int | None  # in the marked text; None inside a span, where no term may begin or end
    stop: int | None


def _plain(token: str) -> str:
    return token if token.isascii() else patterns.rewritten(PLAIN_FORMS, unicodedata.normalize("NFC", token))


def _tokens(marked: Marked) -> Iterator[_Token]:
    """A term may take in a whole span, as "Office 365" does."""
    spans = iter(marked.spans)
    for match in _TOKEN.finditer(marked.text):
        span = next(spans) if match[0] in marks.SPANS else ""
        *words, last = _TOKEN.findall(span) if match[0] == marks.WORD else [match[0]]
        for number, word in enumerate([*words, last]):
            yield _Token(_plain(word), None if number else match.start(), match.end() if number == len(words) else None)


class Glossary:
    """A term in small letters matches in any case. One with capitals matches as it is, or in ALL CAPS."""

    def __init__(self, terms: Iterable[tuple[str, str]], path: Path | None = None) -> None:
        self.path = path  # the file that the terms were read from
        self.has_matched = False  # whether any term has occurred in a text so far
        self._terms: dict[tuple[str, ...], str] = {}
        self._lengths: dict[str, set[int]] = collections.defaultdict(set)  # by first token
        for term, translation in terms:
            tokens = tuple(map(_plain, _TOKEN.findall(term)))
            if not tokens or not translation.strip():
                raise NmtError(f"The glossary entry {term!r} -> {translation!r} has an empty side.")
            if self._terms.setdefault(tokens, translation) != translation:
                raise NmtError(
                    f"The glossary translates {term!r} as both {self._terms[tokens]!r} and {translation!r}. Keep one."
                )
            self._lengths[tokens[0].upper()].add(len(tokens))
        self._in_capitals = {tuple(map(str.upper, tokens)): forced for tokens, forced in self._terms.items()}

    def applied(self, marked: Marked) -> Marked:
        """The longest term wins at each place. No part of a protected span is a term by itself."""
        tokens, in_capitals = list(_tokens(marked)), marked.text.isupper()
        old_spans, spans, text, copied = iter(marked.spans), [], "", 0

        def spans_in(start: int, stop: int | None) -> list[str]:
            return [next(old_spans) for _ in SPAN_MARK.findall(marked.text[start:stop])]

        for index, (word, start, _) in enumerate(tokens):
            if start is None or start < copied:
                continue
            for length in sorted(self._lengths.get(word.upper(), ()), reverse=True):
                words, _, stops = zip(*tokens[index : index + length], strict=True)
                if stops[-1] is not None and (forced := self._forced(words, in_capitals)):
                    self.has_matched = True
                    spans += [*spans_in(copied, start), forced]
                    spans_in(start, stops[-1])  # those within the term go with it
                    text, copied = text + marked.text[copied:start] + marks.WORD, stops[-1]
                    break
        return Marked(text + marked.text[copied:], spans + spans_in(copied, None))

    def _forced(self, words: tuple[str, ...], in_capitals: bool) -> str | None:
        if words in self._terms:
            return self._terms[words]
        forced = self._terms.get(tuple(map(str.lower, words)))
        if "".join(words).isupper():
            # A name keeps its own spelling; a common word follows the text into capitals.
            return forced.upper() if forced else self._in_capitals.get(words) if in_capitals else None
        return forced[0].upper() + forced[1:] if forced and words[0][0].isupper() else forced
