"""XLIFF 1.2 and 2.0: a pair for each segment."""

from collections.abc import Iterator

from nmt_keras.corpus.files import File
from nmt_keras.corpus.formats import units, xml_elements
from nmt_keras.corpus.formats.inline_codes import plain_text, remove_codes
from nmt_keras.corpus.formats.units import Unit
from nmt_keras.corpus.formats.xml_elements import Element, language_of
from nmt_keras.corpus.pairs import NumberedPairs, Request

_FINISHED = ("translated", "reviewed", "signed-off", "final")
_UNFINISHED = ("new", "initial", "needs-")
_SUGGESTED = ("fuzzy-match", "mt-suggestion", "tm-suggestion", "leveraged-mt", "rejected-")


def read(file: File, request: Request) -> NumberedPairs:
    return units.read(file.path, _units(file, request), request, is_xml=True)


def _units(file: File, request: Request) -> Iterator[Unit]:
    for holder in xml_elements.stream(file, "xliff", "trans-unit", "segment"):
        source, target = holder.find("{*}source"), holder.find("{*}target")
        if source is None or _inherited(holder, "translate") == "no":
            continue
        if _inherited(holder, "restype") == "x-gettext-domain-header":
            continue
        labels = _labels(holder, source, target, request)
        draft = target is not None and _is_draft(holder, target)
        trados_drafts = _trados_drafts(holder)
        for key, sides in _segments(holder, source, target).items():
            texts = ["" if side is None else plain_text(side) for side in sides]
            if any(map(remove_codes, texts)):
                yield Unit(holder.sourceline, dict(zip(labels, texts, strict=True)), draft or key in trados_drafts)


def _inherited(element: Element, *attributes: str) -> str:
    values = (owner.get(name) for owner in (element, *element.iterancestors()) for name in attributes)
    return next(filter(None, values), "")


def _labels(holder: Element, source: Element, target: Element | None, request: Request) -> tuple[str, str]:
    first = language_of(source) or _inherited(holder, "source-language", "srcLang") or request.source
    second = (target is not None and language_of(target)) or _inherited(holder, "target-language", "trgLang")
    return first, second or units.other_than(first, request)


def _segments(holder: Element, source: Element, target: Element | None) -> dict[str, tuple[Element, Element | None]]:
    """By id. Version 1.2 may mark the sentences of a unit on both sides."""
    sources, targets = _marked(holder.find("{*}seg-source")), _marked(target)
    if sources and targets:
        return {key: (mark, targets.get(key)) for key, mark in sources.items()}
    return {"": (source, target)}


def _marked(side: Element | None) -> dict[str, Element]:
    marks = [] if side is None else side.iterfind(".//{*}mrk[@mtype='seg']")
    return {mark.get("mid", str(index)): mark for index, mark in enumerate(marks)}


def _is_draft(holder: Element, target: Element) -> bool:
    state = target.get("state") or holder.get("state", "")
    if state in _FINISHED or holder.get("approved") == "yes":
        return False
    return state.startswith(_UNFINISHED) or target.get("state-qualifier", "").startswith(_SUGGESTED)


def _trados_drafts(holder: Element) -> set[str]:
    """Trados keeps the state of each segment in elements of its own."""
    states = holder.iterfind("{*}seg-defs/{*}seg")
    return {state.get("id") for state in states if state.get("conf", "").startswith(("Draft", "Rejected"))}
