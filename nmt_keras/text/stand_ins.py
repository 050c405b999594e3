"""Real text for a model from elsewhere, which has no placeholder tokens and cannot spell in bytes."""

import itertools

import msgspec

from nmt_keras.text import marks
from nmt_keras.text.rules import TextRules, text_rules
from nmt_keras.text.tokenizer import StandIns, Tokenizer, Vocabulary

# Such a model copies [X1] as it is. It would also copy a word that is joined to it, as after <b>, so that gets a
# space, and a dash tells that the space must go again.
_NUMBERED = tuple(enumerate(marks.PLACEHOLDERS, start=1))
STAND_INS = StandIns(
    on_reading=(
        *((rf"{placeholder}(\pL)", rf"[X{number}-] \1") for number, placeholder in _NUMBERED),
        *((placeholder, f"[X{number}]") for number, placeholder in _NUMBERED),
    ),
    on_writing=tuple((rf"\[X{number}(?:-\] |-?\])", placeholder) for number, placeholder in _NUMBERED),
)

_ALPHABETIC = r"[\p{Lu}\p{Ll}\pM\pN]"  # a script without spaces would make one word of a sentence
_HANDLED = r"\pZ\pC\pM‘’‚‛ʼ“”„‟"  # by the other rules
_SURROGATES, _PLANE_END = range(0xD800, 0xE000), 0x10000


def rules_for(
    tokenizer: Tokenizer | None, source: str, target: str, on: bool = True, escaped_quotes: bool = False
) -> TextRules:
    """A model with stand-ins writes numbers itself. It is spared characters it would lose, and text like a stand-in."""
    if not (tokenizer and tokenizer.source.stand_ins):
        return text_rules(source, target, on, escaped_quotes)
    rules = text_rules(source, target, on, numbers=False)
    known = _known_characters(tokenizer.source, tokenizer.ids.unknown) + _HANDLED
    own = "|".join(pattern for pattern, _ in tokenizer.source.stand_ins.on_writing)
    word = rf"{_ALPHABETIC}*(?:(?:[^\PL{known}]|{own}){_ALPHABETIC}*)+"
    spans = (*rules.spans, (marks.WORD, word), (marks.TAG, rf"[^\pL{known}]"))
    # With no corpus to tell "ABC, NBC" from shouting, capitals within a sentence stay.
    return msgspec.structs.replace(rules, spans=spans, shouting=marks.NOTHING)


def _known_characters(vocabulary: Vocabulary, unknown: int) -> str:
    """As the ranges of a character class."""
    codes = [code for code in range(0x21, _PLANE_END) if code not in _SURROGATES]
    encoded = vocabulary.encode_all(map(chr, codes))
    known = [code for code, ids in zip(codes, encoded, strict=True) if unknown not in ids]
    runs = ([code for _, code in run] for _, run in itertools.groupby(enumerate(known), lambda at: at[1] - at[0]))
    return "".join(rf"\x{{{run[0]:X}}}-\x{{{run[-1]:X}}}" for run in runs)
