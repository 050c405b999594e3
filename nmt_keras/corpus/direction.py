"""The direction check: whether the two sides of a corpus are in the requested languages."""

import random
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nmt_keras.corpus import identification, languages
from nmt_keras.corpus.identification import MIN_AGREEMENT, MIN_MARGIN, extract_words, get_model_label
from nmt_keras.corpus.pairs import Request

SAMPLE_SIZE = 100  # pairs
MIN_PAIRS_TO_WARN = 2
MIN_SENTENCES_TO_REJECT = 5  # pairs whose sides are each identified
MIN_TERMS_TO_REJECT = 8  # pairs that only indicate a direction
MAX_CONTRADICTION = 0.1  # fraction of the evidence

# The identifier confuses the languages of a group, so a mismatch inside one is never an error.
_RELATED_LANGUAGES = (
    {"bs", "hr", "sl", "sr", "mk"},
    {"da", "nn", "no", "sv"},
    {"id", "ms"},
    {"cs", "sk"},
    {"ja", "wuu", "yue", "zh"},
    {"be", "bg", "mk", "ru", "sr", "uk"},
    {"es", "gl"},
    {"gl", "pt"},
    {"af", "nl"},
)
# msg_a, app.title, menu/open, id7, 0.93, saveButton
_KEY = re.compile(r"(?=.*(?:\d|_|\w[./:]\w|[a-z][A-Z]))[!-~]+")
_SINGLE_WORD = re.compile(r"[\w-]+", re.ASCII)  # lost-keys, WELCOME, news
_SENTENCE_END_MARKS = tuple(".?!")
_MIN_SENTENCE_WORDS = 3


class Mismatch(NamedTuple):
    description: str
    is_swap: bool
    is_certain: bool


def find_mismatch(pairs: Sequence[tuple[str, str]], request: Request) -> Mismatch | None:
    """Return the evidence, if any, that `pairs` are not from `request.source` to `request.target`."""
    if not languages.are_languages(request.source, request.target):
        return None
    indices = sorted(random.Random(0).sample(range(len(pairs)), min(len(pairs), SAMPLE_SIZE)))
    raw_sample = [pairs[index] for index in indices]
    sample = _select_informative_pairs(raw_sample)
    if len(sample) < MIN_PAIRS_TO_WARN:
        return _find_key_side(raw_sample)
    mismatches = [_find_swap(sample, request), _find_other_language(sample, request)]
    return max(filter(None, mismatches), key=lambda mismatch: mismatch.is_certain, default=None)


def _select_informative_pairs(pairs: Iterable[Sequence[str]]) -> list[tuple[str, str]]:
    """Drop pairs with no words, with equal sides, or with a side that an earlier pair has."""
    sample, seen = [], set[str]()
    for pair in pairs:
        source, target = map(extract_words, pair)
        keys = {source.casefold(), target.casefold()}
        if source and target and len(keys) == 2 and seen.isdisjoint(keys):
            seen |= keys
            sample.append((source, target))
    return sample


def _find_key_side(pairs: Sequence[tuple[str, str]]) -> Mismatch | None:
    """Detect keys paired with sentences, as in a monolingual resource file. This may be intended, so it only warns."""
    if len(pairs) < MIN_PAIRS_TO_WARN:
        return None
    sources, targets = zip(*pairs, strict=True)
    for role, cells, other_cells in (("source", sources, targets), ("target", targets, sources)):
        if _is_key_column(cells) and _is_sentence_column(other_cells):
            description = f"the {role} side holds keys or numbers, such as {cells[0][:50]!r}"
            return Mismatch(description, is_swap=False, is_certain=False)
    return None


def _is_related_pair(first: str, second: str) -> bool:
    return first == second or any({first, second} <= group for group in _RELATED_LANGUAGES)


def _is_absent(texts: Sequence[str], language: str) -> bool:
    return identification.compute_language_fraction(texts, language) <= MAX_CONTRADICTION


def _find_swap(sample: list[tuple[str, str]], request: Request) -> Mismatch | None:
    source, target = get_model_label(request.source), get_model_label(request.target)
    sources, targets = zip(*sample, strict=True)
    # One identified language is enough, so the other may be one that the model lacks.
    is_identified = any(
        identification.find_dominant_language(other_side) == language and _is_absent(own_side, language)
        for language, own_side, other_side in ((source, sources, targets), (target, targets, sources))
    )
    scores = identification.compute_direction_scores(sample, source, target)
    reverse_count = sum(score <= -MIN_MARGIN for score in scores)
    forward_count = sum(score >= MIN_MARGIN for score in scores)
    is_indicated = (
        reverse_count >= max(MIN_PAIRS_TO_WARN + 2 * forward_count, len(sample) / 2)
        and not _is_absent(sources, target)
        and not _is_absent(targets, source)
    )
    if not (is_identified or is_indicated):
        return None
    is_certain = (is_identified and len(sample) >= MIN_SENTENCES_TO_REJECT) or (
        reverse_count >= MIN_TERMS_TO_REJECT
        and forward_count <= MAX_CONTRADICTION * (reverse_count + forward_count)
        # Excludes non-language data, which may still be closer to one language than to the other.
        and identification.identify_language(" ".join(sources)).language == target
        and identification.identify_language(" ".join(targets)).language == source
    )
    description = f"the pairs appear to be {request.target} to {request.source}, not the reverse"
    return Mismatch(description, is_swap=True, is_certain=is_certain and not _is_related_pair(source, target))


def _find_other_language(sample: list[tuple[str, str]], request: Request) -> Mismatch | None:
    if len(sample) < MIN_SENTENCES_TO_REJECT:
        return None
    sides = zip(("source", "target"), (request.source, request.target), zip(*sample, strict=True), strict=True)
    for role, label, texts in sides:
        expected, actual = get_model_label(label), identification.find_dominant_language(texts)
        # The model takes a less common language, or a transliteration, for some other language.
        if not (actual and languages.is_common_language(actual) and languages.is_common_language(expected)):
            continue
        if not _is_related_pair(expected, actual) and _is_absent(texts, expected):
            description = f"the {role} side appears to be in {actual}, not {label}"
            is_certain = len(sample) >= MIN_TERMS_TO_REJECT and not request.allow_other_languages
            return Mismatch(description, is_swap=False, is_certain=is_certain)
    return None


def find_skipped_column(rows: Sequence[Sequence[str]], indices: tuple[int, int], request: Request) -> str | None:
    """Return the evidence, if any, that a table with no header has a language in a column other than `indices`."""
    if not languages.are_languages(request.source, request.target):
        return None
    width = max(map(len, rows), default=0)
    columns = [[row[index].strip() if index < len(row) else "" for row in rows] for index in range(min(width, 20))]
    text_indices = [index for index, cells in enumerate(columns) if _is_text_column(cells)]
    other_indices = [index for index in text_indices if index not in indices]
    if not other_indices or max(indices) >= len(columns):
        return None
    for index, label in zip(indices, (request.source, request.target), strict=True):
        cells = columns[index]
        if len(text_indices) >= 2 and _is_key_column(cells) and columns[indices[0]] != columns[indices[1]]:
            return f"column {index + 1} holds keys or numbers, such as {next(filter(None, cells))[:50]!r}"
        for other_index in other_indices:
            if _is_better_column(columns[other_index], cells, get_model_label(label)):
                return f"{label} appears to be in column {other_index + 1}, not in column {index + 1}"
    first_cells, second_cells = (columns[index] for index in indices)
    # Keys may be ordinary words. They are not the source if two columns of sentences have the requested languages.
    if all(map(_SINGLE_WORD.fullmatch, first_cells)) and _is_sentence_column(second_cells):
        expected = {get_model_label(request.source), get_model_label(request.target)}
        for other_index in other_indices:
            if set(map(_identify_column, (second_cells, columns[other_index]))) == expected:
                return f"column {indices[0] + 1} holds keys, such as {first_cells[0][:50]!r}"
    return None


def _identify_column(cells: Sequence[str]) -> str | None:
    return identification.identify_language(" ".join(map(extract_words, cells))).language


def _is_sentence_column(cells: Sequence[str]) -> bool:
    sentence_count = sum(
        cell.endswith(_SENTENCE_END_MARKS) and len(cell.split()) >= _MIN_SENTENCE_WORDS for cell in cells
    )
    return sentence_count > len(cells) / 2


def _is_key_column(cells: Sequence[str]) -> bool:
    return sum(bool(_KEY.fullmatch(cell)) for cell in cells) >= MIN_AGREEMENT * len(cells)


def _is_text_column(cells: Sequence[str]) -> bool:
    return sum(bool(extract_words(cell)) and not _KEY.fullmatch(cell) for cell in cells) > len(cells) / 2


def _is_better_column(candidate: Sequence[str], selected: Sequence[str], language: str) -> bool:
    sample = _select_informative_pairs(zip(candidate, selected, strict=True))
    if len(sample) < MIN_PAIRS_TO_WARN:
        return False
    candidate_texts, selected_texts = zip(*sample, strict=True)
    actual = identification.find_dominant_language(selected_texts)
    return (
        actual is not None
        and languages.is_common_language(actual)
        and not _is_related_pair(actual, language)
        and _is_absent(selected_texts, language)
        and identification.find_dominant_language(candidate_texts) == language
    )
