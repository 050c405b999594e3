"""The text of subtitle cues, in SRT and WebVTT alike: who says what, and putting its translation in place."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from nmt_keras.documents.base import SavedText, Translate, check_text_size
from nmt_keras.documents.markup import TAG, split_tags, tags, visible
from nmt_keras.documents.wrapping import unwrap, wrap

Escape = Callable[[str, str], str]  # (a translated line, its source) to what the format can hold

_TIMING = re.compile(r"\s*-?\d+:(?:\d[\d:.,\s]*+-->|\d+:[\d:.,\s]++[-–—]+ ?>)")  # players take sloppy arrows too
_MARKUP = rf"(?:\s|{TAG})*+"
_TURN = rf"{_MARKUP}(?:[-‐–—]++(?!\d)|>>|&gt;&gt;)\s*"
_VOICE = re.compile(r"<v[ .][^<>]*>")
_NAME_OR_SONG = re.compile(r"[A-Z][A-Z .'\d]+:(?:\s|$)|[♪♫]")
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^a-z()]*\)")
_LEAD = re.compile(rf"{_TURN}|(?:\s|{_VOICE.pattern}|\{{\\[^{{}}]*\}})*")
_OPENING = re.compile(rf"(?:{_TURN})?{_MARKUP}")


class _Framed(NamedTuple):
    """A line, with the markup and space around its words set apart."""

    before: str
    words: str
    after: str


def cue_bodies(lines: list[str]) -> list[range]:
    """For each timing line, the lines from there to the next one."""
    timings = [number for number, line in enumerate(lines) if _TIMING.match(line)]
    return [range(timing + 1, end) for timing, end in itertools.pairwise([*timings, len(lines)])]


def translate_cues(translate: Translate, saved: SavedText, name: str, cues: Iterable[range], escape: Escape) -> bytes:
    """Translate the lines that `cues` number, and keep all the others."""
    lines, cues = saved.text.split("\n"), list(cues)
    for cue in cues:
        check_text_size("\n".join(lines[cue.start : cue.stop]).strip(), name, cue.start + 1, "cue")
    places = [place for cue in cues for place in _utterances(lines, cue)]
    utterances = [_framed([lines[number].removesuffix("\r") for number in place]) for place in places]
    sources = [unwrap([line.words for line in utterance]) for utterance in utterances]
    replaced: list[str | None] = list(lines)
    for place, utterance, translation in zip(places, utterances, translate(sources), strict=True):
        if not visible(translation).strip():
            continue  # a blank line would end the cue
        source = " ".join(lines[number] for number in place)
        text = saved.newline.join(escape(line, source) for line in _rewrapped(utterance, translation))
        last_end = "\r" if lines[place[-1]].endswith("\r") else ""
        replaced[place[0] : place[-1] + 1] = [text + last_end, *[None] * (len(place) - 1)]
    return saved.saved_alike("\n".join(line for line in replaced if line is not None))


def _utterances(lines: list[str], cue: range) -> Iterator[list[int]]:
    """The runs of lines that are one speaker's wrapped text."""
    run: list[int] = []
    voice: list[str] = []
    for number in cue:
        line, shown = lines[number], visible(lines[number]).strip()
        voices = _VOICE.findall(line)
        has_words = any(map(str.isalnum, shown))
        stands_alone = not has_words or _SOUND.fullmatch(shown)
        new_speaker = re.match(_TURN, line) or _NAME_OR_SONG.match(shown) or voices[:1] not in ([], voice)
        if run and (stands_alone or new_speaker):
            yield run
            run = []
        voice = voices[-1:] or voice
        if not stands_alone:
            run.append(number)
        elif has_words:
            yield [number]
    if run:
        yield run


def _framed(lines: list[str]) -> list[_Framed]:
    """Markup around whole lines stays with them; markup around some of the words must travel with those."""
    framed = [_frame(line, _OPENING, _without_closing(line)) for line in lines]
    if len({line.after.strip() for line in framed}) == 1 and not any(tags(line.words) for line in framed):
        return framed
    indent = re.compile(r"\s*")
    return [_frame(line, indent if index else _LEAD, line.rstrip()) for index, line in enumerate(lines)]


def _frame(line: str, opening: re.Pattern[str], up_to_last_word: str) -> _Framed:
    words = opening.sub("", up_to_last_word, count=1)
    return _Framed(up_to_last_word.removesuffix(words), words, line.removeprefix(up_to_last_word))


def _without_closing(line: str) -> str:
    parts = split_tags(line)
    while len(parts) > 1 and not parts[-1].strip():
        del parts[-2:]
    return "".join(parts).rstrip()


def _rewrapped(utterance: list[_Framed], translation: str) -> list[str]:
    wrapped = wrap(" ".join(translation.splitlines()).strip(), len(utterance))
    lines = [line.before + words + line.after for line, words in zip(utterance, wrapped, strict=False)]
    lines[-1] += "".join(line.before.strip() + line.after.strip() for line in utterance[len(wrapped) :])
    return lines
