"""Unicode noncharacters that the drivers put into a text. Any in the user's own text is protected first."""

PLACEHOLDERS = tuple(chr(code) for code in range(0xFDE0, 0xFDE8))  # tokens of the model

# A protected span is replaced by the mark of its kind.
WORD = "\ufde8"  # stands for a word, and may move: a URL, a number, {name}, a glossary term
FORMAT = "\ufde9"  # the same, but keeps its order: %s, {}
TAG = "\ufdea"  # stands between words and keeps its order: <b>
EMOJI = "\ufdeb"
BREAK = "\ufdec"  # always ends a sentence: <br>, a tab, a line break
SPANS = WORD + FORMAT + TAG + EMOJI + BREAK
ORDERED = FORMAT + TAG

CUT = "\ufded"  # between the pieces of a text
HOLD = "\ufdee"  # after a full stop that ends no sentence

ANY_SPAN = f"[{SPANS}]"
ANY_PLACEHOLDER = f"[{''.join(PLACEHOLDERS)}]"
RESERVED = "\ufdd0-\ufdef"
NOTHING = r"[^\s\S]"  # a pattern that never matches
