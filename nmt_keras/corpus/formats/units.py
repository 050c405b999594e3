"""From units that label each text with its language to pairs. TMX, XLIFF, PO and JSON Lines all end here."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from nmt_keras.console import say
from nmt_keras.corpus import languages, limits
from nmt_keras.corpus.formats import inline_codes
from nmt_keras.corpus.formats.xml_elements import INVALID_CHARACTER
from nmt_keras.corpus.pairs import NumberedPairs, Request
from nmt_keras.corpus.report import counted, shortened
from nmt_keras.corpus.spool import Spool
from nmt_keras.errors import NmtError

_MOST_LISTED = 40


class Unit(NamedTuple):
    line: int
    texts: dict[str, str]  # by language label
    draft: bool = False


def read(path: Path, units: Iterable[Unit], request: Request, is_xml: bool = False) -> NumberedPairs:
    """With `is_xml`, the texts come from `inline_codes.plain_text`."""
    remove_codes = inline_codes.remove_codes if is_xml else str
    units = Spool(Unit, units)
    targets = _target_labels(path, units, request) if units else []

    @functools.cache
    def sides(labels: tuple[str, ...]) -> list[str]:
        # Variants of the source may mix: a model does well to read them all, but must write only one.
        others = [label for label in labels if label not in targets]
        sources = [others[index] for index in languages.matches(request.source, others)]
        return sources[:1] + [label for label in labels if label in targets][:1]

    pairs = NumberedPairs("line")
    skipped: dict[str, Spool[Unit]] = defaultdict(lambda: Spool(Unit))
    for unit in units:
        labels = sides(tuple(label for label, text in unit.texts.items() if remove_codes(text).strip()))
        if len(labels) < 2:
            skipped[f"with no text in {request.source} or none in {targets[0]}"].append(unit)
        elif unit.draft:
            skipped["marked as fuzzy or unfinished"].append(unit)
        elif is_xml and any(INVALID_CHARACTER in unit.texts[label] for label in labels):
            skipped["with a control character"].append(unit)
        else:
            pair = unit.texts[labels[0]], unit.texts[labels[1]]
            if max(map(len, pair)) > limits.LONGEST_LINE:
                raise limits.too_long(f"{path}, line {unit.line:,}")
            pairs.add(unit.line, *(inline_codes.resolve_codes(*pair) if is_xml else pair))
    for reason, left_out in skipped.items():
        example = shortened(next(filter(None, map(remove_codes, left_out[0].texts.values())), ""), 50)
        example = example.replace(INVALID_CHARACTER, "\ufffd")
        count = counted(len(left_out), "unit")
        say(f"{path}: skipped {count} {reason}, such as {example!r} (line {left_out[0].line:,})")
    return pairs


def other_than(label: str, request: Request) -> str:
    """The language of a side that has no label, given the label of the other side."""
    is_source = not languages.matches(request.target, [label]) and languages.matches(request.source, [label])
    return request.target if is_source else request.source


def _target_labels(path: Path, units: Sequence[Unit], request: Request) -> list[str]:
    """Every spelling of the one variant that is the target."""
    counts = Counter(label for unit in units for label in unit.texts)
    spellings: dict[str, list[str]] = {}
    for label in counts:
        spellings.setdefault(languages.normalized(label), []).append(label)
    found = {group[0]: sum(counts[label] for label in group) for group in spellings.values()}
    labels = list(found)
    sources, targets = (
        [labels[i] for i in languages.matches(side, labels)] for side in (request.source, request.target)
    )
    if len(sources) == 1:  # from pt-PT to pt
        targets = [label for label in targets if label not in sources]
    if not (sources and targets):
        raise NmtError(
            f"{path} has no pairs from {request.source} to {request.target}. "
            f"Choose --from and --to among {_listed(labels, found)}."
        )
    if len(targets) > 1:
        raise NmtError(
            f"{path} has several variants of {request.target}: {_listed(targets, found)}. "
            f"Choose one, such as --to {targets[0]}."
        )
    return spellings[languages.normalized(targets[0])]


def _listed(labels: Sequence[str], counts: dict[str, int]) -> str:
    listed = ", ".join(f"{label} ({counted(counts[label], 'unit')})" for label in labels[:_MOST_LISTED])
    return listed + (" and others" if len(labels) > _MOST_LISTED else "")
