"""The text of a TMX or XLIFF segment: paired formatting codes are removed, and standalone ones become placeholders."""

import itertools
import re
import zlib
from collections import Counter

from nmt_keras.corpus.formats.xml_elements import CODE_DELIMITER, Element, name_of

# These hold the original's markup. The others (hi, g, pc, mrk) wrap words of the sentence.
_CODES = {"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec", "sm", "em"}
_STANDALONE_CODES = {"ph", "x"}
_PAIRED_ID_PREFIXES = ("START_", "CLOSE_")  # Angular writes <b> and </b> as standalone codes
_BREAK_TYPES = {"lb", "pb", "cb", "br", "tab"}
_BREAK_MARKUP = re.compile(
    r'\s+\Z|\\[nrt]\Z|&nbsp;\Z|<mq:ch val="(?:nbsp|\s)|</?(?:\w+:)?(?:br|tab|p|li)\b|\{?\\(?:line|tab|par)\b',
    re.IGNORECASE,
)
_SPACES = re.compile(r"[ \t\r\n]+")  # not \s: a no-break space is part of the text
_CODE_MARKER = re.compile(f"{CODE_DELIMITER}([0-9a-f]+){CODE_DELIMITER}")
# The text pipeline extends a placeholder over the characters that touch it, so the two sides would differ.
_ADJACENT = r"[0-9A-Za-z\xc0-\u024f\u0370-\u04ff]"
_PLACEHOLDER_BOUNDARY = re.compile(
    rf"(?:(?<={_ADJACENT})|(?<=[$%#]))(?={CODE_DELIMITER}\{{)|(?<=\}}{CODE_DELIMITER})(?={_ADJACENT}|{CODE_DELIMITER})"
)


def plain_text(segment: Element) -> str:
    """Return the text, with a marker for each standalone code. `resolve_codes` replaces the markers."""
    parts = []
    pending = [*reversed(segment), segment.text or ""]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
            continue
        pending.append(item.tail or "")
        if name_of(item) in _CODES:
            parts.append(" " if _is_break(item) else _make_marker(item))
        elif name_of(item) == "cp":  # a control character
            parts.append(" ")
        elif item.get("mtype") != "x-sdl-deleted":  # a tracked change
            pending += [*reversed(item), item.text or ""]
    return _collapse_spaces("".join(parts))


def remove_codes(text: str) -> str:
    return _collapse_spaces(_CODE_MARKER.sub("", text)) if CODE_DELIMITER in text else text


def resolve_codes(source: str, target: str) -> tuple[str, str]:
    """Replace the markers by `{1}`, `{2}`, ... in source order. A code that only one side has is removed."""
    if CODE_DELIMITER not in source + target:
        return source, target
    source_keys, target_keys = _list_code_keys(source), _list_code_keys(target)
    shared_keys = set(source_keys) & set(target_keys)
    counterparts = {key: key for key in shared_keys}
    # Some tools number the codes of each side independently. Those are matched in order.
    unmatched = ([key for key in keys if key not in shared_keys] for keys in (source_keys, target_keys))
    counterparts |= dict(zip(*unmatched, strict=False))
    literals = set(re.findall(r"\{\d+\}", source + target))
    placeholders = (name for number in itertools.count(1) if (name := f"{{{number}}}") not in literals)
    source_names = {key: next(placeholders) for key in source_keys if key in counterparts}
    target_names = {counterparts[key]: name for key, name in source_names.items()}
    return (
        _replace_markers(source, [source_names.get(key, "") for key in source_keys]),
        _replace_markers(target, [target_names.get(key, "") for key in target_keys]),
    )


def _collapse_spaces(text: str) -> str:
    return _SPACES.sub(" ", text).strip()


def _make_marker(code: Element) -> str:
    # XLIFF 2 as Angular writes it has numeric ids, and the name in `equiv`.
    names = (code.get("id", ""), code.get("equiv", ""))
    if name_of(code) not in _STANDALONE_CODES or any(name.startswith(_PAIRED_ID_PREFIXES) for name in names):
        return ""
    key = code.get("id") or code.get("x") or code.text or ""
    return f"{CODE_DELIMITER}{zlib.crc32(key.encode()):x}{CODE_DELIMITER}"


def _list_code_keys(text: str) -> list[tuple[str, int]]:
    """Return the identity and the occurrence number of each code."""
    counts, keys = Counter[str](), []
    for identity in _CODE_MARKER.findall(text):
        counts[identity] += 1
        keys.append((identity, counts[identity]))
    return keys


def _replace_markers(text: str, placeholders: list[str]) -> str:
    replacements = (placeholder and f"{CODE_DELIMITER}{placeholder}{CODE_DELIMITER}" for placeholder in placeholders)
    text = _CODE_MARKER.sub(lambda _: next(replacements), text)
    return _collapse_spaces(_PLACEHOLDER_BOUNDARY.sub(" ", text).replace(CODE_DELIMITER, ""))


def _is_break(code: Element) -> bool:
    """Whether the code stands for a line break or a tab, so that the words around it must stay apart."""
    types = (re.split("[-:]", code.get(name, ""))[-1] for name in ("type", "ctype", "subType"))
    markup = (code.text or "", code.get("equiv-text", ""), code.get("equiv", ""), code.get("disp", ""))
    return not _BREAK_TYPES.isdisjoint(types) or any(map(_BREAK_MARKUP.match, markup))
