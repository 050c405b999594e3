"""What must come out of a translation unchanged, in RE2 syntax. At any place, the first that matches wins."""

from nmt_keras.text import marks

_LETTERS = r"A-Za-z\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{24F}\x{300}-\x{4FF}"  # Latin, Greek and Cyrillic
_NAME = rf"[0-9{_LETTERS}_-]"

_NOT_IN_URL = r"\x00-\x20\x{85}\pZ<>\"“”«»()\[\]\x{2600}-\x{27BF}\x{1F000}-\x{1FAFF}\x{3000}-\x{303F}\x{FF00}-\x{FFEF}"
_IN_URL = f"[^{_NOT_IN_URL}{marks.RESERVED}]"
_BRACKETED = rf"\({_IN_URL}*\)|\[{_IN_URL}*\]"
# It ends before the sentence's punctuation. Chinese may follow with no space, so that counts only as a whole segment.
_URL_REST = rf"(?:{_IN_URL}|{_BRACKETED})*(?:[/=#&%+~$@}}]|{_NAME}|{_BRACKETED})(?:\B\pL+)?"
_DOMAINS = "com|org|net|edu|gov|info|io|dev|app|eu|uk|de|fr|ca|ch|nl|jp|cn|ru|br|au"

URL = rf"(?i:\b(?:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:)){_URL_REST}"
# A name in a script without spaces is taken only if it stands directly before the @.
EMAIL = rf"(?:{_NAME}(?:{_NAME}|[.+%']){{0,63}}|\pL{{1,4}})@{_NAME}+(?:\.{_NAME}+)+"
_HOST = r"\b[0-9A-Za-z][0-9A-Za-z-]*(?:\.[0-9A-Za-z-]+)*"
_PATH = f"/(?:{_URL_REST})?"
# With no scheme, an address is known by a common ending or by its path.
DOMAIN = (
    rf"{_HOST}(?:\.[a-z]{{2,24}}|(?:\.\d+){{3}}|[a-z]:\d\d+)(?::\d+)?{_PATH}"
    rf"|{_HOST}\.(?:{_DOMAINS})\b(?::\d+)?|\blocalhost:\d+"
)

_ATTRIBUTES = r"""(?:[ \t](?:[^<>"'\n]|"[^"\n]*"|'[^'\n]*')*)?/?>"""
BLOCK_TAG = rf"(?i:</?(?:br|hr|p|div|li|ul|ol|tr|td|th|table|h[1-6]|title|blockquote){_ATTRIBUTES})"
INLINE_TAG = rf"</?(?:[A-Za-z][\w:.-]*|\d+|\d[\d:]+\.\d+){_ATTRIBUTES}|<!--[^>\n]*-->|\{{\\[^{{}}\n]*\}}"
# Any entity but the two quotes, which a tokenised corpus may have as part of its words.
ENTITY = (
    r"&(?:[A-Za-z]{2,3}|[A-Za-z]{5,8}|[A-Zb-pr-z][A-Za-z]{3}|auml|#(?:\d|[0-24-9]\d|3[0-8]|\d{3,})|#x[0-9A-Fa-f]+);"
)
QUOTE_ENTITY = "&quot;"
APOSTROPHE_ENTITY = "&apos;|&#39;"
COLOUR_CODE = r"\x1B\[[0-9;]*[A-Za-z]"  # a terminal's
BB_TAG = r"\[/?(?:b|i|u|s|url|color|size|quote|code)(?:=[^\]\n]*)?\]"

_TOUCHING = f"[{_LETTERS}]*"
_STUCK_BEFORE = rf"(?:[0-9{_LETTERS}]+[_./]?)*"  # file_{id}
_STUCK_AFTER = rf"(?:[_./]?[0-9{_LETTERS}])*"  # {n}ms, {id}.txt

_CONVERSION = r"[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[zjtL])?[A-Za-z@]"
_BRACED = r"\{\{[^{}\n]+\}\}|[$%#]?\{ ?[$\pL\pN_][^{}\s]*(?: [\w:#.,]+){0,3} ?\}"
_NAMED = rf"%(?:\d+\$|\(\w+\)){_CONVERSION}|%[A-Za-z_]\w{{2,}}%|%\d\b|{_BRACED}|\$[A-Za-z_]\w+"
NAMED_FORMAT = f"{_STUCK_BEFORE}(?:{_NAMED}){_STUCK_AFTER}"
ORDERED_FORMAT = rf"(?:(?:%%|%{_CONVERSION}|\{{(?:[:!][^{{}}\s]*)?\}})(?:[-:/]%{_CONVERSION})*{_STUCK_AFTER})+"
TEMPLATE_TAG = r"\{%[^{}\n]*%\}|<%[^<>\n]*%>"

# Three digits or more, or two around a separator, with the letters and signs that touch them: -1,188.80, AB-380, 3.5%.
_D = r"\p{Nd}"
_NEXT_GROUP = rf"[.,:/'’_-]{_D}|[ \x{{A0}}\x{{202F}}\x{{2009}}]\d{{3}}\b"
_CODE_GROUP = r"-(?:[A-Za-z]+\d|[A-Z]+\b|[a-f]{4}\b)"
_DIGITS = rf"{_D}{_TOUCHING}{_D}{_TOUCHING}{_D}|{_D}{_D}?(?:{_NEXT_GROUP})"
NUMBER = (
    rf"(?:\B[-−+#]|\b(?:[A-Z\d]+-)+)?\p{{Sc}}?{_TOUCHING}(?:{_DIGITS})"
    rf"(?:[{_D}{_LETTERS}]|{_NEXT_GROUP}|{_CODE_GROUP})*(?:[%‰°\p{{Sc}}]{_TOUCHING})?"
)
PERCENTAGE = r"\b\d\d?%[a-z]{2,}"  # 50%off holds no %o

# They stand within a sentence, where an emoji may end one.
SIGN = r"[\x{A9}\x{AE}\x{2122}\x{2190}-\x{21FF}]\x{FE0F}?"

_PICTURE = (
    r"[\x{1F000}-\x{1FAFF}\x{2600}-\x{27BF}\x{2B00}-\x{2BFF}\x{2300}-\x{23FF}\x{25A0}-\x{25FF}"
    r"\x{203C}\x{2049}\x{2139}\x{24C2}\x{2934}\x{2935}\x{3030}\x{303D}\x{3297}\x{3299}]"
)
EMOJI = rf"(?:(?:{_PICTURE}|[0-9#*]\x{{FE0F}}?\x{{20E3}})[\x{{FE0E}}\x{{FE0F}}\x{{200D}}\x{{E0020}}-\x{{E007F}}]*)+"

BREAKS = r"\t\n\v\f\r\x{1C}-\x{1E}\x{85}\x{2028}\x{2029}"
LINE_BREAK = f"[{BREAKS}]+"

# Even with the rules off, a model sees no line break and none of the drivers' marks.
CONTROLS = (marks.TAG, rf"[{marks.RESERVED}\x00-\x08\x0E-\x1B\x1F]")
ALWAYS_PROTECTED = ((marks.BREAK, LINE_BREAK), CONTROLS)


def protected(escaped_quotes: bool, numbers: bool = True) -> tuple[tuple[str, str], ...]:
    """`escaped_quotes`: the corpus has &quot; and &apos;, so the model knows them."""
    words = (URL, EMAIL, DOMAIN, NAMED_FORMAT, *((NUMBER,) if numbers else ()), PERCENTAGE)
    tags = (INLINE_TAG, BB_TAG, TEMPLATE_TAG, SIGN, *(() if escaped_quotes else (QUOTE_ENTITY,)))
    return (
        (marks.TAG, COLOUR_CODE),
        *ALWAYS_PROTECTED,
        (marks.BREAK, BLOCK_TAG),
        (marks.TAG, "|".join(tags)),
        (marks.EMOJI, EMOJI),
        (marks.WORD, f"(?:{'|'.join(words)})+"),
        (marks.FORMAT, f"{ORDERED_FORMAT}|{ENTITY}"),
    )
