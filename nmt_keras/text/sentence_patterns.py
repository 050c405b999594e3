"""Where a text is cut into pieces, and how they are joined, as RE2 rewrites over its marked form."""

from nmt_keras.text.marks import BREAK, CUT, EMOJI, FORMAT, HOLD, TAG, WORD

Rewrite = tuple[str, str]  # a pattern and its replacement

# These never end a sentence...
_TITLES = (
    "mr|mrs|ms|dr|prof|st|mt|gen|gov|sen|rep|rev|capt|col|lt|sgt|vs|cf|e\\.g|i\\.e"
    "|mme|mlle|mm|ste|hr|fr|bzw|vgl|ggf|sog|sr|sra|srta|dra|sig|ул|г"
)
# ... and these only do before a capital.
_ABBREVIATIONS = (
    "etc|inc|ltd|co|corp|jr|dept|approx|est|no|nos|nr|fig|vol|pp|ch|sec|min|max|tel|ave|blvd|rd|ft|lb|lbs|oz|al|ph\\.d"
    "|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec|mon|tue|wed|thu|fri"
    "|env|ex|av|janv|févr|déc|usw|ca|evtl|inkl|bspw|abs|str|ud|uds|pág|núm|aprox"
)

# After an initial, these begin a sentence and no name.
_FIRST_WORDS = (
    "The|This|That|These|Those|There|It|He|She|We|They|You|I|A|My|Our|His|Her|But|And|Then|So|If|In|What|When|Why|How"
    "|Le|La|Les|Il|Elle|Ils|Je|Nous|Vous|Ce|Mais|Der|Die|Das|Er|Sie|Es|Ich|Wir|El|Los|Las|Yo|Pero"
)

SPACE = r"\pZ"
_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\x{3000}-\x{303F}\x{30FC}\x{FF00}-\x{FFEF}"
_WORD_START = r"(^|[^\pL\pM\pN'’.])"
_STOP = r"[.!?…؟।。！？]"
_CLOSERS = rf"(?:[\"'”’»“)\]」』）{TAG}]|{SPACE}[»!?])*"
_OPENERS = rf"(?:[\"'“‘„«»¿¡(\[—–{TAG}{EMOJI}-]{SPACE}?)*"
_CAPITAL = r"[\p{Lu}\p{Lt}\p{Lo}]"
_BETWEEN = rf"[{SPACE}{TAG}{EMOJI}{BREAK}\x{{FEFF}}\x{{200B}}]"
_BULLET = rf"(?:[-–—*•·>#]+|\d{{1,2}}[.)]|[a-z]\)){HOLD}?{SPACE}"


LINE_CUTS: tuple[Rewrite, ...] = ((f"{BREAK}+", rf"{CUT}\0{CUT}"),)


def sentence_cuts(language: str) -> tuple[Rewrite, ...]:
    ordinals = r"|\d\d?" if language in ("de", "da", "no", "nb", "fi", "cs", "pl", "hu", "tr") else ""
    initials = r"(?:\p{Lu}\.)+\p{Lu}|[^I\P{Lu}]"  # "I." is a word
    return (
        (rf"{_WORD_START}((?i:{_TITLES})|{initials}{ordinals})\.", rf"\1\2.{HOLD}"),
        (
            rf"{_WORD_START}((?i:{_ABBREVIATIONS})|(?:\pL\.)*\pL|\d+)\.({SPACE}+[(\"]?[\p{{Ll}}\pN{WORD}{FORMAT}])",
            rf"\1\2.{HOLD}\3",
        ),
        (rf"(\p{{Lu}}\.){HOLD}({SPACE}+(?:{_FIRST_WORDS})[ ,'’])", r"\1\2"),  # in the U.S. The ...
        (rf"(^|{BREAK})({_BETWEEN}*{_BULLET})", rf"\1\2{CUT}"),
        (
            rf"({_STOP}{_CLOSERS})([{SPACE}{EMOJI}]{_BETWEEN}*{_OPENERS}(?:{_CAPITAL}|[\pN{WORD}{FORMAT}]))",
            rf"\1{CUT}\2",
        ),
        # Text typed without capitals. After a quotation or an ellipsis, a small letter goes on with the sentence.
        (rf"([^.](?:\.|[!?]+))({SPACE}{_BETWEEN}*\p{{Ll}})", rf"\1{CUT}\2"),
        # Full stops that need no space. Hiragana after a quotation goes on with the sentence.
        (r"([。！？]+[」』”）]+)([^\p{Hiragana}。！？」』”）])", rf"\1{CUT}\2"),
        (rf"([。！？]+|[{_CJK}][!?]+)([^。！？!?」』”）])", rf"\1{CUT}\2"),
        # An emoji may stand for a full stop, but not after one word, as in "I ❤ Paris".
        (rf"(\pL\pP?{SPACE}[^{SPACE}{CUT}]+{SPACE}?{EMOJI}{_BETWEEN}*)({_OPENERS}\p{{Lu}})", rf"\1{CUT}\2"),
        *LINE_CUTS,
        (HOLD, ""),
    )


def edge_cuts(commas: bool) -> tuple[Rewrite, ...]:
    """Spaces, tags and emoji at the ends of a piece become pieces of their own, which no model sees."""
    edge = f"{_BETWEEN}|[,;，、；]" if commas else _BETWEEN
    return (
        (rf"(^|{CUT})((?:{edge}|[.:!?]{SPACE})+)", rf"\1\2{CUT}"),
        (rf"((?:{edge})+)({CUT}|$)", rf"{CUT}\1\2"),
    )


# A piece that is too long is cut at the first of these to be found: a rewrite, between two percentages of its length.
_CLAUSE = (rf"[,;:—–)]{SPACE}|[，、；：]", rf"\0{CUT}")
HALVINGS: tuple[tuple[Rewrite, int, int], ...] = (
    (_CLAUSE, 40, 80),
    (_CLAUSE, 20, 45),
    ((SPACE, rf"\0{CUT}"), 48, 90),
    ((SPACE, rf"\0{CUT}"), 10, 50),
    ((r"\PM", rf"{CUT}\0"), 50, 100),
    (("(?s:.)", rf"{CUT}\0"), 50, 100),
)

# A fragment or a short phrase is given to the model as a sentence, and loses its full stop again afterwards.
UNFINISHED = rf"[\pL\pM\pN{WORD}{FORMAT}]$"
SHORT = r"^[^ ]*(?: [^ ]*){0,4}$"
FULL_STOP: Rewrite = (r"([^.!\pZ])\pZ?[.!。！]$", r"\1")

_SPACED = rf"[^{_CJK}\PL]"  # a letter of a script that puts spaces between words

SEAMS: tuple[Rewrite, ...] = (
    # Chinese and Japanese pieces meet without a space, and others need one.
    (rf"([{_CJK}]){CUT} {CUT}([{_CJK}])", r"\1\2"),
    (rf"([{_CJK}]){CUT}, ?{CUT}", rf"\1，{CUT}"),
    (rf"({_SPACED}){CUT}[，、]", r"\1,"),
    (rf"([.!?,;:…][\"”»)]?){CUT}((?:[\"“«¿¡(] ?)?{_SPACED})", r"\1 \2"),
    (rf"([.!?,;…]){CUT}([{WORD}{FORMAT}])", r"\1 \2"),
    (rf"({_SPACED}|{FORMAT}){CUT}({_SPACED}|{FORMAT})", r"\1 \2"),
    # Nothing may run into a URL or a number.
    (rf"({_SPACED}|\d){CUT}?{WORD}", rf"\1 {WORD}"),
    (rf"{WORD}{CUT}?({_SPACED}|\d|{WORD})", rf"{WORD} \1"),
)
