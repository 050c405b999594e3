"""The entries of a gettext catalogue, each of which remembers its own text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import polib

from nmt_keras.errors import NmtError

_STRING = r'"(?:[^"\\\n]|\\[abfnrtv\\"\'0-7]|\\x[0-9A-Fa-f]{2})*+"'
_STRINGS = rf"(?:\s*+{_STRING})++"
_COMMENTS = r"(?:\s*+#[^\n]*+)*+\s*+"
_GAP = re.compile(_COMMENTS)
_ENTRY = re.compile(
    rf"(?P<comments>{_COMMENTS})"
    rf"(?P<keys>(?P<context>msgctxt{_STRINGS}{_COMMENTS})?msgid(?P<singular>{_STRINGS}){_COMMENTS}"
    rf"(?:msgid_plural(?P<plural>{_STRINGS}){_COMMENTS})?)"
    rf"(?P<values>(?:\s*+msgstr(?:\[\d+\])?{_STRINGS})++)"
)
_FIELDS = re.compile(rf"(?:{_COMMENTS}msg(?:ctxt|id_plural|id|str(?:\[\d+\])?){_STRINGS})*+\s*")
_FIELD_VALUE = re.compile(_STRINGS)
_MESSAGE = re.compile(
    rf"^[ \t]*+msgid(?:_plural)?({_STRINGS}){_COMMENTS}((?:\s*+msgstr(?:\[\d+\])?{_STRINGS})++)", re.MULTILINE
)

Key = tuple[str | None, str]  # msgctxt and msgid, which identify an entry


@dataclass(frozen=True)
class Entry:
    comments: str  # as saved, with any obsolete entries that come before
    keys: str  # msgctxt, msgid and msgid_plural, as saved
    values: str  # each msgstr, as saved
    singular: str = ""
    plural: str | None = None
    is_header: bool = False
    context: str | None = None
    file_name: str = ""
    line_number: int = 0
    source_texts: tuple[str, str] | None = None  # the singular and plural to translate, if not msgid and msgid_plural

    def __str__(self) -> str:
        return self.comments + self.keys + self.values

    @property
    def translation(self) -> str:
        """Every form, run together."""
        return _unquoted(self.values)

    @property
    def key(self) -> Key:
        return self.context, self.singular

    @property
    def forms(self) -> list[str]:
        return list(map(_unquoted, _FIELD_VALUE.findall(self.values)))

    @property
    def own_comments(self) -> str:
        """The comments after the last preceding obsolete entry."""
        return re.split(r"(?m)^[ \t]*#~.*", self.comments)[-1]

    @property
    def is_fuzzy(self) -> bool:
        return bool(re.search(r"(?m)^[ \t]*#,.*\bfuzzy\b", self.own_comments))

    @property
    def location(self) -> str:
        return f"{self.file_name}, line {self.line_number:,}"

    def filled(self, forms: list[str], newline: str) -> Self:
        names = ["msgstr"] if self.plural is None else [f"msgstr[{index}]" for index in range(len(forms))]
        fields = (f"{name} {_quoted(form, newline)}" for name, form in zip(names, forms, strict=True))
        return replace(self, values=newline.join(fields))

    def marked_fuzzy(self, newline: str) -> Self:
        lines = self.comments.split("\n")
        own = max((number + 1 for number, line in enumerate(lines) if line.lstrip().startswith("#~")), default=0)
        flags = [number for number in range(own, len(lines)) if lines[number].lstrip().startswith("#,")]
        if not flags:  # gettext puts flags before the `#|` lines
            place = next((n for n in range(own, len(lines)) if lines[n].startswith("#|")), len(lines) - 1)
            lines.insert(place, "#, fuzzy" + newline.removesuffix("\n"))
        elif "fuzzy" not in re.split(r"[,\s]+", line := lines[flags[-1]]):  # msgfmt heeds only the last flags line
            lines[flags[-1]] = line.replace("#,", "#, fuzzy," if line.strip() != "#," else "#, fuzzy", 1)
        return replace(self, comments="\n".join(lines))


def read_entries(text: str, name: str) -> tuple[list[Entry], str]:
    """The entries and what follows the last. Joined, they are `text` again."""
    entries, end, line_number = [], 0, 1
    for found in _adjacent_entries(text):
        singular, plural = _unquoted(found["singular"]), found["plural"] and _unquoted(found["plural"])
        is_header = not singular and not found["context"]
        context = found["context"] and _unquoted(_FIELD_VALUE.findall(found["context"])[0])
        comments, keys, values = found.group("comments", "keys", "values")
        line_number += comments.count("\n")
        entries.append(Entry(comments, keys, values, singular, plural, is_header, context, name, line_number))
        line_number += keys.count("\n") + values.count("\n")
        end = found.end()
    if not _GAP.fullmatch(text, end):
        readable = _FIELDS.match(text, end)
        assert readable is not None
        line = text.count("\n", 0, min(readable.end(), len(text.rstrip()))) + 1
        raise NmtError(
            f"{name}, near line {line:,}, is not a PO entry: each needs a msgid and a msgstr, in straight quotes. "
            "Correct it; `msgfmt --check` lists such faults."
        )
    return entries, text[end:]


def has_translations(text: str) -> bool:
    """Whether any message, even an obsolete one, has a non-empty msgstr. `text` need not be a valid catalog."""
    messages = _MESSAGE.finditer(re.sub(r"(?m)^#~(?!\|)", "", text.replace("\r", "\n")))
    return any(_unquoted(message[1]) and _unquoted(message[2]) for message in messages)


def _adjacent_entries(text: str) -> Iterator[re.Match[str]]:
    end = 0
    while found := _ENTRY.match(text, end):
        yield found
        end = found.end()


def _unquoted(strings: str) -> str:
    # Unlike polib.unescape, the codec knows all of C's escapes.
    escaped = "".join(string[1:-1] for string in re.findall(_STRING, strings))
    if "\\" not in escaped:
        return escaped
    try:  # numeric escapes are bytes: `msgcat --escape` writes é as \303\251
        return escaped.encode().decode("unicode_escape").encode("latin-1").decode()
    except UnicodeError:
        return escaped.encode("latin-1", "backslashreplace").decode("unicode_escape")


def _quoted(text: str, newline: str) -> str:
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    return newline.join(f'"{polib.escape(line)}"' for line in (lines if len(lines) == 1 else ["", *lines]))
