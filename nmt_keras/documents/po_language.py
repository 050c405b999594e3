"""The language in a catalog's header, compared with the model's languages."""

import re
from dataclasses import replace
from typing import NamedTuple

from babel.core import get_global

from nmt_keras.console import say
from nmt_keras.corpus import languages
from nmt_keras.documents import plurals
from nmt_keras.documents.po_catalog import Catalog
from nmt_keras.documents.po_entries import Entry
from nmt_keras.errors import NmtError

_PLACEHOLDERS = ("", "language", "ll", "ll_cc", "c", "posix", "und", "none")
_SCRIPT_MODIFIERS = {"@latin": "_Latn", "@cyrillic": "_Cyrl"}


class _Locale(NamedTuple):
    language: str
    script: str
    region: str

    def __str__(self) -> str:
        return "_".join(filter(None, self))


def set_target_language(catalog: Catalog, source: str, target: str, is_overwritten: bool) -> None:
    """Give a template or a source-language catalog the `target` language, and refuse a catalog in a third one.

    Args:
        catalog: Modified in place.
        source: The model's source label.
        target: The model's target label. If it is not a language, nothing is checked or changed.
        is_overwritten: Whether the output replaces the catalog's file.
    """
    if not languages.is_language(target) or not catalog.entries:
        return
    label, target_locale = _get_language_label(catalog), _parse_locale(target)
    messages = [entry for entry in catalog.entries if not entry.is_header]
    if label:
        code = label if languages.is_language(label) else languages.code_in(label.casefold().split(), (source, target))
        locale = _parse_locale(code or label)
        if _is_compatible(locale, target_locale):
            return
        if locale.language != _parse_locale(source).language:
            raise NmtError(
                f"{catalog.name} is a catalog for the language {label}, but the model translates into {target}. "
                f"Use a model for {label}, or correct the Language field of the header."
            )
        _clear_source_texts(catalog, label, is_overwritten)
    elif not is_overwritten and all(entry.translation and _is_copy(entry) for entry in messages):  # from msgen
        _clear_source_texts(catalog, label, is_overwritten)
    elif any(entry.translation for entry in messages):
        return  # the existing translations are in an unknown language
    catalog.set_header_field("Language", str(target_locale))
    if catalog.get_header_field("Plural-Forms"):
        catalog.set_header_field("Plural-Forms", plurals.rule_of(target))


def has_language_conflict(first: Catalog, second: Catalog) -> bool:
    """Whether both headers name a language, and a translation for one is unsuitable for the other."""
    labels = _get_language_label(first), _get_language_label(second)
    return all(labels) and not _is_compatible(*map(_parse_locale, labels))


def _get_language_label(catalog: Catalog) -> str:
    label = catalog.get_header_field("Language")
    if label.casefold() not in _PLACEHOLDERS:
        return label
    for field in ("X-Poedit-Language", "Language-Team"):  # catalogs from before gettext 0.18 have no Language
        name = re.split(r"[<(]", catalog.get_header_field(field))[0].strip()
        if len(name) > 3 and name.isalpha() and languages.is_language(name):
            return name
    return ""


def _parse_locale(label: str) -> _Locale:
    """Parse `pt-BR`, `zh_Hant`, `French` or a POSIX name such as `sr_RS.UTF-8@latin`."""
    label = re.sub(r"\.[\w-]+|@\w+", lambda match: _SCRIPT_MODIFIERS.get(match[0].lower(), ""), label)
    language, *subtags = languages.normalized(re.sub(r"\W+", "-", label).strip("-")).split("-")
    script = next((subtag.title() for subtag in subtags if len(subtag) == 4), "")
    region = next((subtag.upper() for subtag in subtags if len(subtag) in (2, 3)), "")
    return _Locale(language, script, region)


def _is_compatible(first: _Locale, second: _Locale) -> bool:
    """`pt` accepts `pt_BR`, and `zh_Hans` accepts `zh_CN`. Two different regions or scripts are incompatible."""
    if first.language != second.language and {first.language, second.language} != {"no", "nb"}:
        return False
    subtag_pairs = ((first.region, second.region), (_infer_script(first), _infer_script(second)))
    return all(left == right for left, right in subtag_pairs if left and right)


def _infer_script(locale: _Locale) -> str:
    if locale.script or not locale.region:
        return locale.script
    likely_subtags = get_global("likely_subtags")
    return _parse_locale(likely_subtags.get(str(locale)) or likely_subtags.get(locale.language, "")).script


def _is_copy(entry: Entry) -> bool:
    return set(entry.forms) <= {"", entry.singular, entry.plural}


def _clear_source_texts(catalog: Catalog, label: str, is_overwritten: bool) -> None:
    """In a source-language catalog a msgstr is the text to translate, and the msgid may be only a key."""
    edited_entries = []
    for index, entry in enumerate(catalog.entries):
        if entry.is_header or not entry.translation:
            continue
        if not _is_copy(entry):
            forms = entry.forms
            edited_entries.append(entry)
            entry = replace(entry, source_texts=(forms[0] or entry.singular, forms[-1] or entry.plural or ""))
        catalog.entries[index] = entry.filled([""], catalog.saved.newline)
    if not edited_entries:
        return
    summary = (
        f"{edited_entries[0].location}: the header names the source language, {label}, "
        f"and this msgstr differs from its msgid ({len(edited_entries):,} in all)"
    )
    if is_overwritten:
        raise NmtError(f"{summary}, so its text would be lost. Choose a new output file, or correct Language.")
    say(f"Warning: {summary}. Each such msgstr is translated in place of its msgid.")
