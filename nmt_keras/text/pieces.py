"""A text as pieces: sentences for the model, and what stands between them."""

import dataclasses
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from nmt_keras.text import marks, patterns
from nmt_keras.text.rules import TextRules
from nmt_keras.text.sentence_patterns import HALVINGS

SPAN_MARK = re.compile(marks.ANY_SPAN)


class Marked(NamedTuple):
    """Text in which a mark stands for each protected span."""

    text: str
    spans: list[str]
    score: float | None = None  # of a translation
    stopped: bool = False

    @classmethod
    def of(cls, text: str, rules: TextRules) -> Self:
        spans: list[str] = []

        def mark(span: str) -> str:
            spans.append(span)
            return next((kind for kind, pattern in rules.spans if patterns.is_all(pattern, span)), marks.WORD)

        return cls(patterns.replaced(rules.any_span, mark, text), spans)

    def restored(self) -> str:
        spans = iter(self.spans)
        return SPAN_MARK.sub(lambda _: next(spans), self.text)


@dataclasses.dataclass
class Piece:
    """It ends up cut into parts, or translated, or, with no words in it, as it is."""

    source: Marked
    fragment: bool = False  # cut from within a sentence
    parts: list["Piece"] = dataclasses.field(default_factory=list)
    translations: list[Marked] = dataclasses.field(default_factory=list)

    def cut(self, with_cuts: str, rules: TextRules, fragments: bool = True) -> list["Piece"]:
        """Divide it at the CUT marks in this copy of its text. Returns the parts that have words."""
        spans = iter(self.source.spans)
        for text in filter(None, patterns.rewritten(rules.edge_cuts, with_cuts).split(marks.CUT)):
            own = list(itertools.islice(spans, len(SPAN_MARK.findall(text))))
            self.parts.append(Piece(Marked(text, own), fragments))
        return [part for part in self.parts if patterns.has(rules.words, part.source.text)]

    def sentences(self, rules: TextRules) -> list["Piece"]:
        return self.cut(patterns.rewritten(rules.sentence_cuts, self.source.text), rules, fragments=False)

    def between_spans(self, rules: TextRules) -> list["Piece"]:
        return self.cut(SPAN_MARK.sub(rf"{marks.CUT}\g<0>{marks.CUT}", self.source.text), rules)

    def halves(self, rules: TextRules) -> list["Piece"]:
        text = self.source.text
        for rewrite, first, last in HALVINGS:
            start, stop = len(text) * first // 100, len(text) * last // 100
            if marks.CUT in (middle := patterns.rewritten([rewrite], text[start:stop], count=1)):
                break
        return self.cut(text[:start] + middle + text[stop:], rules)

    def leaves(self) -> Iterator["Piece"]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()
