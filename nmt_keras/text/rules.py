"""The rules for real text, as data. They are stored with a model, and both drivers follow them."""

from nmt_keras.config import Section
from nmt_keras.text import marks, sentence_patterns, span_patterns
from nmt_keras.text.sentence_patterns import Rewrite

MAX_TEXT_BYTES = 1_000_000
UNLABELLED = ("source", "target")

# Ways to write the same thing, which a model should not have to learn apart.
PLAIN_FORMS: tuple[Rewrite, ...] = (
    ("[‘’‚‛ʼ]", "'"),
    ("[“”„‟]", '"'),
    (r"[^ \PZ]", " "),
    (r"[\x{AD}\x{200B}\x{2060}\x{FEFF}]", ""),
)
# What the corpus readers do to a cell.
ONE_LINE: tuple[Rewrite, ...] = ((span_patterns.LINE_BREAK, " "), (r"^\pZ+|\pZ+$", ""))
# A model can spell anything in bytes. It may not start a line, or forge a mark.
CLEAN_OUTPUT: tuple[Rewrite, ...] = (
    (r"[\x00-\x1F\x{85}\x{2028}\x{2029}\x{FDD0}-\x{FDDF}\x{FDE8}-\x{FDEF}]", " "),
    ("^ +| +$", ""),
    ("  +", " "),
)


class TextRules(Section, frozen=True):
    """Patterns are in RE2 syntax. docs/real-text.md says how they work together."""

    spans: tuple[tuple[str, str], ...]  # a mark, and the pattern of the spans that it stands for
    sentence_cuts: tuple[Rewrite, ...]
    edge_cuts: tuple[Rewrite, ...]
    words: str  # a piece without a match is not translated
    follow_habits: bool = False
    plain_forms: tuple[Rewrite, ...] = ()
    seams: tuple[Rewrite, ...] = ()
    lower_case: str = marks.NOTHING  # a piece with a match is not written in capitals
    capitals: str = marks.NOTHING  # otherwise it is, if this matches
    shouting: str = marks.NOTHING  # words in capitals within another piece, too many to be acronyms
    sentence_capital: str = marks.NOTHING  # a first letter that is a capital only for starting a sentence
    unfinished: str = marks.NOTHING  # the end of a piece that lacks its punctuation

    @property
    def any_span(self) -> str:
        return "|".join(f"(?:{pattern})" for _, pattern in self.spans)


def fragment_limit(max_tokens: int) -> int:
    """A sentence that must be cut anyway is cut well below the limit, near which a model begins to omit things."""
    return max_tokens * 3 // 5


def is_translation(source: str, target: str) -> bool:
    """Whether the labels are two different languages, or none were given."""
    from nmt_keras.corpus import are_languages

    return (source, target) == UNLABELLED or are_languages(source, target)


def text_rules(
    source: str, target: str, on: bool = True, escaped_quotes: bool = False, numbers: bool = True
) -> TextRules:
    from nmt_keras.corpus.languages import are_languages, language_of  # stored rules need no corpus readers

    if not on:
        edges, words = sentence_patterns.edge_cuts(commas=False), rf"[^\pZ{marks.SPANS}{span_patterns.BREAKS}]"
        if are_languages(source, target):
            return TextRules(span_patterns.ALWAYS_PROTECTED, sentence_patterns.LINE_CUTS, edges, words)
        # An article of many lines has one summary.
        return TextRules((span_patterns.CONTROLS,), (), edges, words, plain_forms=ONE_LINE)
    source, target = language_of(source), language_of(target)
    return TextRules(
        span_patterns.protected(escaped_quotes, numbers),
        sentence_patterns.sentence_cuts(source),
        sentence_patterns.edge_cuts(commas=True),
        words=r"\pL",
        follow_habits=True,
        plain_forms=PLAIN_FORMS if escaped_quotes else (*PLAIN_FORMS, (span_patterns.APOSTROPHE_ENTITY, "'")),
        seams=sentence_patterns.SEAMS,
        lower_case=r"[\p{Ll}\p{Lo}]",
        capitals=r"\p{Lu}\p{Lu}",
        shouting=r"\p{Lu}{2,}(?:[ ,'-]+\p{Lu}{2,}|[ ']\p{Lu}\b){2,}|\p{Lu}{5,} \p{Lu}{2,}|\p{Lu}{2,} \p{Lu}{5,}",
        # German nouns keep their capital, and so does the English "I".
        sentence_capital=marks.NOTHING if target == "de" else r"^(?:\p{Lu}\p{Ll}|[^I\P{Lu}]['’ ])",
        unfinished=sentence_patterns.UNFINISHED,
    )
