"""Text to words and back. A token carries a mark where the spacing beside it is not the usual one."""

from collections.abc import Iterable, Sequence

import regex

from nmt_keras.text.marks import PLACEHOLDERS

# Unicode non-characters, which no text should hold.
GLUE = "\ufdd0"  # no space on this side
SPACE = "\ufdd1"  # a space before, in a script that has none
_MARKS = GLUE + SPACE
_QUOTES = {'"' + GLUE: "“", GLUE + '"': "”"}  # only its spacing tells whether a straight quote opens or closes

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3001-\u303f\u30fc\uff01-\uff65"
_LETTER = rf"(?:[^\W{_UNSPACED}]|&(?:[a-z]+|\#\d+);)"  # an escape such as &apos; is part of its word
_CLITIC = rf"['’](?:s|t|d|m|re|ve|ll)(?!{_LETTER})"
_TOKEN = regex.compile(
    rf"""(?<={_LETTER}){_CLITIC}
    | {_LETTER}+ (?:(?:-|(?<=\d)[.,:](?=\d)) {_LETTER}+)* (?:(?!{_CLITIC})['’](?={_LETTER}))?
    | [{"".join(PLACEHOLDERS)}]
    | \X""",
    regex.VERBOSE | regex.IGNORECASE,
)
_is_word = regex.compile(rf"{_LETTER}(?:.*{_LETTER})?").fullmatch
_is_unspaced = regex.compile(f"[{_UNSPACED}]").match


def split(text: str) -> list[str]:
    """Tokens from which `join` gives the text back, with each run of white space as one space."""
    tokens: list[str] = []
    previous = ""
    for chunk in text.replace(GLUE, "").replace(SPACE, "").split():
        for index, word in enumerate(_TOKEN.findall(chunk)):
            usually_glued = previous and (_is_unspaced(previous) or _is_unspaced(word))
            if index == 0 or usually_glued:
                tokens.append(SPACE + word if index == 0 and usually_glued else word)
            elif _attachment(previous) > _attachment(word):
                tokens[-1] += GLUE
                tokens.append(word)
            else:
                tokens.append(GLUE + word)
            previous = word
    return tokens


def _attachment(word: str) -> int:
    """Punctuation takes the mark if it can, so that a word is the same token wherever it stands."""
    return 0 if _is_word(word) else 1 if word in PLACEHOLDERS else 2


def join(tokens: Iterable[str]) -> str:
    parts = []
    previous = ""
    for token in tokens:
        glued = previous.endswith(GLUE) or token[0] == GLUE or _is_unspaced(bare(previous)) or _is_unspaced(token)
        if previous and (token[0] == SPACE or not glued):
            parts.append(" ")
        parts.append(bare(token))
        previous = token
    return "".join(parts)


def bare(token: str) -> str:
    return token.strip(_MARKS)


def has_placeholder(tokens: Iterable[str]) -> bool:
    return any(bare(token) in PLACEHOLDERS for token in tokens)


def folded(tokens: Iterable[str]) -> list[str]:
    """The form in which source words are looked up: their spacing and case need not come back."""
    return [bare(_QUOTES.get(token, token)).lower().replace("’", "'") for token in tokens]


class Vocabulary:
    """Words as numbers. The first three numbers stand for no word of the text."""

    UNKNOWN, START, END = range(3)

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: index for index, word in enumerate(words)}

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[str]]) -> "Vocabulary":
        return cls(["<unknown>", "<s>", "</s>", *sorted({word for sentence in sentences for word in sentence})])

    def __len__(self) -> int:
        return len(self.words)

    def ids(self, words: Iterable[str]) -> tuple[int, ...]:
        return tuple(self._ids.get(word, self.UNKNOWN) for word in words)
