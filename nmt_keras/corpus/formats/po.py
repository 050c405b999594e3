"""gettext catalogues: the entries that a program would show."""

import gettext
import re
from collections.abc import Iterator
from typing import Any

from nmt_keras.corpus import languages
from nmt_keras.corpus.files import File
from nmt_keras.corpus.formats import units
from nmt_keras.corpus.formats.units import Unit
from nmt_keras.corpus.pairs import NumberedPairs, Request, one_line
from nmt_keras.errors import NmtError

_CLOSED = re.compile(r'[^"]*"(?:[^"\\]|\\.)*+"')
_CHARSET = re.compile(rb"Content-Type:[^\n]{1,100}? charset=([\w:.-]+)")
_CREDITS = ("translator-credits", "translator_credits")  # "translated" by a list of names


def read(file: File, request: Request) -> NumberedPairs:
    return units.read(file.path, _units(_catalogue(file), request), request)


def _catalogue(file: File) -> Any:
    import polib

    declaration = _CHARSET.search(file.rewound().read())
    charset = declaration[1].decode() if declaration and declaration[1] != b"CHARSET" else None  # a template's
    lines = list(map(one_line, file.lines(charset)))  # polib would also end a line at a form feed or U+2028
    for number, line in enumerate(lines, 1):
        # polib takes any last character for the closing quote.
        if line.startswith(("msg", '"')) and not _CLOSED.fullmatch(line):
            raise _not_an_entry(f"{file.path}, line {number:,}")
    try:
        return polib.pofile("\n".join(lines) + "\n", encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        found = re.search(r"line (\d+)", str(error))
        raise _not_an_entry(f"{file.path}, line {int(found[1]):,}" if found else str(file.path)) from error


def _not_an_entry(place: str) -> NmtError:
    return NmtError(
        f"{place}: this is not a PO entry, which has a msgid and a msgstr in straight quotes. "
        "Correct it; `msgfmt --check` lists such faults."
    )


def _units(catalogue: Any, request: Request) -> Iterator[Unit]:
    original, translated = _labels(catalogue.metadata, request)
    singular, plural = _form_numbers(catalogue.metadata.get("Plural-Forms", ""))
    for entry in catalogue:
        if entry.obsolete or not entry.msgid or entry.msgid in _CREDITS:
            continue
        sides = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural:
            forms = entry.msgstr_plural
            sides = [(entry.msgid, forms.get(singular, "")), (entry.msgid_plural, forms.get(plural, ""))]
        for message, translation in sides:
            yield Unit(max(entry.linenum, 1), {original: message, translated: translation}, entry.fuzzy)


def _labels(metadata: dict[str, str], request: Request) -> tuple[str, str]:
    """The languages of msgid and msgstr."""
    original, translated = metadata.get("X-Source-Language"), metadata.get("Language")
    if not translated:
        # By gettext's convention, msgid is English.
        original = original or (request.target if languages.language_of(request.target) == "en" else request.source)
        return original, units.other_than(original, request)
    translated = translated.partition(".")[0].replace("@", "-")  # de_DE.UTF-8, sr@latin
    return original or units.other_than(translated, request), translated


def _form_numbers(plural_forms: str) -> tuple[int, int]:
    """Which msgstr is for one thing, and which for several. In Arabic the first is for none."""
    try:
        form = gettext.c2py(plural_forms.partition("plural=")[2].partition(";")[0])
        return form(1), form(5)
    except (ValueError, ZeroDivisionError):  # no rule, or the template's: gettext then takes English's
        return 0, 1
