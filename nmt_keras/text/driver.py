"""From real text to the sentences that a model sees, and back. exporters/graph_driver.py is its twin."""

import re
import statistics
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from nmt_keras.engines.base import Hypothesis
from nmt_keras.text import marks, patterns, status
from nmt_keras.text.glossary import Glossary
from nmt_keras.text.pieces import SPAN_MARK, Marked, Piece
from nmt_keras.text.rules import CLEAN_OUTPUT, TextRules, fragment_limit
from nmt_keras.text.sentence_patterns import FULL_STOP, SHORT
from nmt_keras.text.tokenizer import Tokenizer

Search = Callable[[Sequence[Sequence[int]]], list[list[Hypothesis]]]

_PLACEHOLDER = re.compile(marks.ANY_PLACEHOLDER)


class Translation(NamedTuple):
    text: str
    score: float
    status: str = status.OK


class _Ready(NamedTuple):
    piece: Piece
    ids: list[int]
    in_capitals: bool
    open_ended: bool


class Driver:
    def __init__(
        self,
        tokenizer: Tokenizer,
        rules: TextRules,
        max_tokens: int,
        search: Search,
        on_step: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_step` is called for each text and sentence. It may block to pause the work, or raise to cancel it."""
        self.tokenizer, self.rules, self.max_tokens, self.search = tokenizer, rules, max_tokens, search
        self.on_step = on_step

    def translate(self, texts: Sequence[str], glossary: Glossary | None = None) -> list[list[Translation]]:
        wholes = [Piece(Marked.of(text, self.rules)) for text in self._iterate_steps(texts)]
        waiting = [sentence for whole in self._iterate_steps(wholes) for sentence in whole.sentences(self.rules)]
        if glossary:
            for piece in (piece for whole in wholes for piece in whole.parts):
                piece.source = glossary.applied(piece.source)
            waiting = [piece for piece in waiting if patterns.has(self.rules.words, piece.source.text)]
        while waiting:
            ready = [fitting for piece in waiting for fitting in self._fitted(piece)]
            waiting = []
            found = self.search([self.tokenizer.framed(each.ids) for each in ready]) if ready else []
            for each, hypotheses in self._iterate_steps(zip(ready, found, strict=True)):
                options = [self._read_back(each, hypothesis) for hypothesis in hypotheses]
                if options[0] is None:
                    waiting += each.piece.between_spans(self.rules)
                else:
                    each.piece.translations = [option for option in options if option is not None]
        return [self._joined(whole) for whole in self._iterate_steps(wholes)]

    def _iterate_steps[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            self.on_step()
            yield item

    def _fitted(self, piece: Piece) -> list[_Ready]:
        """The piece as the model's input, or its parts if it is too long or has too many spans."""
        self.on_step()
        if len(piece.source.spans) <= len(marks.PLACEHOLDERS):
            ready = self._prepared(piece)
            limit = fragment_limit(self.max_tokens) if piece.fragment else self.max_tokens
            if len(ready.ids) <= limit or len(piece.source.text) == 1:
                return [ready]
        return [fitting for half in piece.halves(self.rules) for fitting in self._fitted(half)]

    def _prepared(self, piece: Piece) -> _Ready:
        """As the training corpus would have it."""
        rules, placeholders = self.rules, iter(marks.PLACEHOLDERS)
        text = patterns.rewritten(rules.plain_forms, unicodedata.normalize("NFC", piece.source.text))
        in_capitals = not patterns.has(rules.lower_case, text) and patterns.has(rules.capitals, text)
        open_ended = patterns.has(rules.unfinished, text) and (piece.fragment or patterns.has(SHORT, text))
        if rules.follow_habits:
            habits = self.tokenizer.habits
            text = (
                habits.usual_case(text) if in_capitals else patterns.replaced(rules.shouting, habits.usual_case, text)
            )
            text = habits.followed(text, open_ended)
        ids = self.tokenizer.encode(SPAN_MARK.sub(lambda _: next(placeholders), text))
        return _Ready(piece, ids, in_capitals, open_ended)

    def _read_back(self, ready: _Ready, hypothesis: Hypothesis) -> Marked | None:
        """The hypothesis with the piece's spans in it, or None if it has lost, repeated or misplaced one."""
        rules, source, fragment = self.rules, ready.piece.source, ready.piece.fragment
        text = self.tokenizer.decode(hypothesis.ids)
        text = patterns.rewritten(CLEAN_OUTPUT, text if source.spans else _PLACEHOLDER.sub("", text))
        kinds = SPAN_MARK.findall(source.text)
        order = [marks.PLACEHOLDERS.index(placeholder) for placeholder in _PLACEHOLDER.findall(text)]
        if sorted(order) != list(range(len(kinds))):
            return None
        fixed = [number for number in order if kinds[number] in marks.ORDERED]
        if fixed != sorted(fixed):
            return None
        text = _PLACEHOLDER.sub(lambda match: kinds[marks.PLACEHOLDERS.index(match[0])], text) or source.text

        if ready.open_ended:
            text = patterns.rewritten([FULL_STOP], text)
        if fragment and patterns.has(r"^\p{Ll}", source.text) and patterns.has(rules.sentence_capital, text):
            text = text[0].lower() + text[1:]
        spans = [source.spans[number] for number in order]
        return Marked(text.upper() if ready.in_capitals else text, spans, hypothesis.score, hypothesis.stopped)

    def _joined(self, whole: Piece) -> list[Translation]:
        """The nth translation of a text is made of the nth translation of each of its pieces."""
        choices = [leaf.translations or [leaf.source] for leaf in whole.leaves()]
        translations: dict[str, Translation] = {}
        for rank in range(max(map(len, choices))):
            chosen = [options[min(rank, len(options) - 1)] for options in choices]
            scores = [part.score for part in chosen if part.score is not None]
            if not scores:
                return [Translation("".join(part.restored() for part in chosen), 0.0)]
            text = patterns.rewritten(self.rules.seams, marks.CUT.join(part.text for part in chosen))
            spans = [span for part in chosen for span in part.spans]
            text = Marked(text.replace(marks.CUT, ""), spans).restored()
            ending = status.STOPPED if any(part.stopped for part in chosen) else status.OK
            translations.setdefault(text, Translation(text, statistics.fmean(scores), ending))
        return list(translations.values())
