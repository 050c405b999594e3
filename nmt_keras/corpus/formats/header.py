"""Which row of a table is its header, and which columns that header gives to the two languages."""

import re
from collections.abc import Sequence

from nmt_keras.corpus import languages
from nmt_keras.corpus.pairs import ColumnSelection, Request
from nmt_keras.errors import NmtError

_SOURCE_WORDS = {"source", "src", "original", "term", "terms", "word"}
_TARGET_WORDS = {"target", "tgt", "trg", "translation", "translations", "translated"}
_FILLER_WORDS = {"text", "sentence", "sentences", "segment", "phrase", "string", "language"}
_FILLER_WORDS |= {"texts", "segments", "phrases", "strings", "words", "lang"}
_MAX_LABEL_WORDS = 5
_LONGEST_LABEL = 60
_ROWS_ABOVE_HEADER = 10


def filled(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def locate(rows: Sequence[Sequence[str]], request: Request) -> int | None:
    """The position of the header among the first rows of a table, if it has one."""
    # A title or an empty row fills fewer than two cells.
    full = [index for index, row in enumerate(rows) if len(filled(row)) > 1][:_ROWS_ABOVE_HEADER]
    if not full:
        return None
    sources, targets = _candidates(rows[full[0]], request)
    if sources and targets and len({*sources, *targets}) > 1:
        return full[0]
    # Other languages than the ones asked for: better refused than read as a pair.
    if not request.columns and len(language_columns(rows[full[0]], request)) > 1:
        return full[0]
    return next((index for index in full[1:] if find(rows[index], request)), None)


def language_columns(cells: Sequence[str], request: Request) -> list[int]:
    """The first column of each widely used language that the cells name."""
    columns: dict[str, int] = {}
    labels = [_label(cell, request) for cell in cells]
    asked = languages.matches(request.source, labels) or languages.matches(request.target, labels)
    for index, label in enumerate(labels):
        # Alone, three letters are more often a word (cat, fin) than a code.
        if languages.is_common_language(label) and (asked or len(label) != 3):
            columns.setdefault(languages.language_of(label), index)
    return list(columns.values())


def find(cells: Sequence[str], request: Request) -> tuple[int, int] | None:
    """The columns of the source and the target, if the cells name exactly one of each."""
    sources, targets = _candidates(cells, request)
    if request.source == request.target and len(sources) == 2:  # paraphrases, say
        return sources[0], sources[1]
    if len(sources) == len(targets) == 1 and sources != targets:
        return sources[0], targets[0]
    return None


def positions(place: str, cells: Sequence[str], request: Request) -> tuple[int, int]:
    if found := find(cells, request):
        return found
    raise NmtError(
        f"{place} has the columns {', '.join(filled(cells))}, not one for {request.source} and "
        f"one for {request.target}. Choose --from and --to among them, or name the columns in order "
        f"with --columns, such as --columns {request.source},{request.target}."
    )


def has_requested_labels(cells: Sequence[str], request: Request) -> bool:
    """Whether the cells select both columns by language, and not only by role, as `source` and `target` do."""
    indices = find(cells, request)
    if indices is None:
        return False
    requested = request.source, request.target
    return any(
        languages.matches(language, [cells[index], _label(cells[index], request)])
        or _find_language_name(cells[index], request) == language
        for index, language in zip(indices, requested, strict=True)
    )


def select_columns(location: str, labels: Sequence[str], width: int, request: Request) -> ColumnSelection | None:
    """Select by language labels, else by `request.columns`, else by role labels. None if none of them applies."""
    indices = find(labels, request)
    # One --columns covers every file of a command, so a file's own languages come first.
    if indices and has_requested_labels(labels, request):
        return ColumnSelection(indices, is_fixed=True)
    if request.columns:
        indices = positions(f"--columns {request.columns}", request.columns.split(","), request)
        if max(indices) >= width:
            raise NmtError(f"{location} has {width} columns, fewer than --columns {request.columns} names.")
    return ColumnSelection(indices) if indices else None


def _split_heading(cell: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", cell[:_LONGEST_LABEL]).casefold())


def _find_language_name(cell: str, request: Request) -> str:
    """Return the one requested language that a short heading such as `Reviewed French version` names, or ""."""
    words = _split_heading(cell)
    if len(words) > _MAX_LABEL_WORDS or len(cell) > _LONGEST_LABEL or cell.strip().endswith((".", "?", "!")):
        return ""
    requested = request.source, request.target
    # Codes are excluded: `en`, `de` and `it` are also words.
    codes = {languages.code_in([word], requested) for word in words if len(word) > 3}
    matches = [label for label in requested if languages.language_of(label) in codes]
    return matches[0] if len(matches) == 1 else ""


def _candidates(cells: Sequence[str], request: Request) -> tuple[list[int], list[int]]:
    """The columns that may be the source, and those that may be the target."""
    for labels in (cells, [_label(cell, request) for cell in cells]):
        sources, targets = (languages.matches(wanted, labels) for wanted in (request.source, request.target))
        if sources and targets:
            return sources, targets
    # The sides of a real pair would name the same language, so two different names make a header.
    names = [_find_language_name(cell, request) for cell in cells]
    if names.count(request.source) == names.count(request.target) == 1 and request.source != request.target:
        source_index, target_index = names.index(request.source), names.index(request.target)
        # In a wider table, one may be a note (French fries, frites, US English), so the other words must be equal.
        differences = set(_split_heading(cells[source_index])) ^ set(_split_heading(cells[target_index]))
        if len(filled(cells)) == 2 or len(differences) == 2:
            return [source_index], [target_index]
    by_role = _with_role(cells, "source", _SOURCE_WORDS), _with_role(cells, "target", _TARGET_WORDS)
    if not (sources or targets):
        return by_role
    # "English, Translation" is a header, but then only the named side is certain.
    others = [index for index in (*by_role[0], *by_role[1]) if index not in (*sources, *targets)]
    return sources or others, targets or others


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\s_()\[\]:./]+", cell.casefold()) if len(cell) <= _LONGEST_LABEL else []


def _with_role(cells: Sequence[str], role: str, synonyms: set[str]) -> list[int]:
    """The columns such as `Source`, `Source text` or `Target term`."""
    found = {}
    for index, cell in enumerate(cells):
        words = [word for word in _words(cell) if word not in _FILLER_WORDS]
        if words and words[0] in synonyms and set(words[1:]) <= _SOURCE_WORDS and not cell.strip().endswith("."):
            found[index] = words[0]
    return [index for index, word in found.items() if word == role] or list(found)


def _label(cell: str, request: Request) -> str:
    """The language code in a heading such as `Source (en)`, `English text` or `Français (Canada)`."""
    if cell.strip().endswith("."):  # a sentence
        return cell
    words = [word for word in _words(cell) if word not in _SOURCE_WORDS | _TARGET_WORDS | _FILLER_WORDS]
    return languages.code_in(words, named_in=(request.source, request.target)) or cell
