"""gettext catalogues and templates: empty entries are filled and marked fuzzy, and the others are not touched."""

from nmt_keras.documents import plurals
from nmt_keras.documents.base import Translate, check_text_size
from nmt_keras.documents.po_catalog import Catalog
from nmt_keras.documents.po_language import set_target_language
from nmt_keras.documents.po_merge import merge_catalogs


def translate_po(
    translate: Translate, catalog: Catalog, source: str, target: str, existing: Catalog | None, is_in_place: bool
) -> bytes:
    """Fill `catalog`, or the result of merging it into the `existing` output."""
    set_target_language(catalog, source, target, is_overwritten=is_in_place)
    if existing is not None:
        set_target_language(existing, source, target, is_overwritten=True)
        merge_catalogs(existing, catalog, target)
        catalog = existing
    _fill_entries(translate, catalog, target)
    return catalog.to_bytes()


def _fill_entries(translate: Translate, catalog: Catalog, target: str) -> None:
    entries, newline = catalog.entries, catalog.saved.newline
    sources: dict[int, list[str]] = {}
    plural_forms = None
    for index, entry in enumerate(entries):
        if not entry.singular or entry.translation:
            continue
        singular, plural = entry.source_texts or (entry.singular, entry.plural or "")
        for text in (singular, plural):
            check_text_size(text, entry.file_name, entry.line_number, "message")
        if entry.plural is None:
            sources[index] = [singular]
            continue
        if plural_forms is None:
            rule = catalog.get_header_field("Plural-Forms")
            plural_forms = plurals.PluralForms(
                rule if plurals.is_stated(rule) else plurals.rule_of(target), catalog.name
            )
        sources[index] = plural_forms.sources(singular, plural)

    distinct = list(dict.fromkeys(text for texts in sources.values() for text in texts))
    translations = dict(zip(distinct, translate(distinct) if distinct else [], strict=True))
    for index, texts in sources.items():
        filling = [_with_newlines_of(entries[index].singular, translations[text]) for text in texts]
        entries[index] = entries[index].filled(filling, newline).marked_fuzzy(newline)
    if plural_forms and not plurals.is_stated(catalog.get_header_field("Plural-Forms")):
        catalog.set_header_field("Plural-Forms", plurals.rule_of(target))


def _with_newlines_of(source: str, translation: str) -> str:
    """msgfmt wants every form to start and end with a newline just where the msgid does."""
    leading, trailing = len(source) - len(source.lstrip("\n")), len(source) - len(source.rstrip("\n"))
    words = translation.strip("\n")
    return "\n" * leading + words + "\n" * trailing if words and source.strip("\n") else source
