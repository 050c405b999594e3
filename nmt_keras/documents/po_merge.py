"""Merging an input catalog into an existing output catalog, whose translations take precedence."""

import re
from dataclasses import replace

from nmt_keras.documents import plurals
from nmt_keras.documents.po_catalog import Catalog
from nmt_keras.documents.po_entries import Entry, Key, read_entries
from nmt_keras.documents.po_language import has_language_conflict
from nmt_keras.errors import NmtError

_OBSOLETE_BLOCK = re.compile(r"^(?:[ \t]*+#~[^\n]*+\n?)++", re.MULTILINE)
_OBSOLETE_PREFIX = re.compile(r"^[ \t]*+#~(\|)? ?", re.MULTILINE)


def merge_catalogs(existing: Catalog, incoming: Catalog, target: str) -> None:
    """Add to `existing` the entries of `incoming` that it lacks, and the translations of its empty entries."""
    newline = existing.saved.newline
    additions = {entry.key: entry for entry in incoming.entries if not entry.is_header}
    _restore_obsolete_entries(existing, additions.keys() - {entry.key for entry in existing.entries})
    rule = existing.get_header_field("Plural-Forms")
    form_count = plurals.count_forms(rule if plurals.is_stated(rule) else plurals.rule_of(target))
    is_other_language = has_language_conflict(existing, incoming)

    def convert_entry(entry: Entry) -> Entry:
        if is_other_language or (entry.plural is not None and len(entry.forms) != form_count):
            entry = entry.filled([""], newline)
        comments, keys, values = (
            re.sub(r"\r?\n", newline, text) for text in (entry.own_comments.lstrip(), entry.keys, entry.values)
        )
        return replace(entry, comments=newline * 2 + comments, keys=keys, values=values)

    for index, entry in enumerate(existing.entries):
        if (addition := additions.pop(entry.key, None)) and not entry.translation:
            addition = convert_entry(addition)
            keys = entry.keys if entry.plural == addition.plural else addition.keys
            merged = replace(addition, comments=entry.comments, keys=keys)
            existing.entries[index] = merged.marked_fuzzy(newline) if addition.is_fuzzy else merged
    new_entries = list(map(convert_entry, additions.values()))
    if new_entries and not existing.entries:
        new_entries[0] = replace(new_entries[0], comments=new_entries[0].comments.lstrip())
        existing.tail = newline * 2 + existing.tail
    existing.entries += new_entries
    has_new_plurals = any(entry.plural is not None and entry.file_name == incoming.name for entry in existing.entries)
    if has_new_plurals and not plurals.is_stated(rule):
        existing.set_header_field("Plural-Forms", plurals.rule_of(target))


def _restore_obsolete_entries(catalog: Catalog, keys: set[Key]) -> None:
    """Uncomment the obsolete entries with these `keys`, as msgmerge does: msgfmt rejects a duplicate of one."""

    def restore_block(block: re.Match[str]) -> str:
        uncommented = _OBSOLETE_PREFIX.sub(lambda prefix: "#| " if prefix[1] else "", block[0])
        try:
            entries, _ = read_entries(uncommented, catalog.name)
        except NmtError:  # free text, not entries
            return block[0]
        lines, uncommented_lines, start, stop = block[0].split("\n"), uncommented.split("\n"), 0, 1
        for entry in entries:
            stop += str(entry).count("\n")
            if entry.key in keys:
                keys.remove(entry.key)
                lines[start:stop] = uncommented_lines[start:stop]
            start = stop
        return "\n".join(lines)

    text = str(catalog)
    if (restored := _OBSOLETE_BLOCK.sub(restore_block, text)) != text:
        catalog.entries, catalog.tail = read_entries(restored, catalog.name)
