"""Training pairs in the form that the driver will give the model."""

from collections.abc import Iterable, Sequence

from nmt_keras.text import marks, patterns
from nmt_keras.text.pieces import Marked
from nmt_keras.text.rules import TextRules


def as_the_model_sees(pairs: Iterable[tuple[str, str]], rules: TextRules) -> list[tuple[str, str]]:
    """Sources in their plain forms, and spans that both sides share as placeholders."""
    any_span, prepared = rules.any_span, []
    for source, target in pairs:
        if patterns.has(any_span, source):
            source, target = _with_placeholders(Marked.of(source, rules), Marked.of(target, rules))
        is_plain = source.isascii() and source.isprintable() and "&" not in source
        prepared.append((source if is_plain else patterns.rewritten(rules.plain_forms, source), target))
    return prepared


def _with_placeholders(source: Marked, target: Marked) -> tuple[str, str]:
    source_spans, target_spans = list(source.spans), list(target.spans)
    placeholders = list(marks.PLACEHOLDERS)
    for index, span in enumerate(source.spans):
        if placeholders and span in target_spans and span not in marks.PLACEHOLDERS:
            source_spans[index] = target_spans[target_spans.index(span)] = placeholders.pop(0)
    return Marked(source.text, source_spans).restored(), Marked(target.text, target_spans).restored()


def has_escaped_quotes(pairs: Sequence[tuple[str, str]]) -> bool:
    """As in a corpus that Moses's tokenizer has been through."""
    return sum("&quot;" in source or "&apos;" in source for source, _ in pairs) > len(pairs) / 500
