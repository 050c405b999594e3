"""SubRip subtitles."""

import re

from nmt_keras.documents.base import SavedText, Translate
from nmt_keras.documents.cues import cue_bodies, translate_cues
from nmt_keras.errors import NmtError

_EXAMPLE = "such as 00:00:01,000 --> 00:00:02,500"


def translate_srt(translate: Translate, content: bytes, name: str, encoding: str | None = None) -> bytes:
    saved = SavedText.read(content, name, encoding)
    lines = saved.text.split("\n")
    bodies = cue_bodies(lines)
    _check_timings(lines, {body.start - 1 for body in bodies}, name)
    if not bodies and saved.text.strip():
        raise NmtError(f"{name} has no timing line, {_EXAMPLE}, so it is not SRT. If it is plain text, name it .txt.")
    return translate_cues(translate, saved, name, (_without_next_id(lines, body) for body in bodies), _escaped)


def _check_timings(lines: list[str], timings: set[int], name: str) -> None:
    """A cue whose timing is missed would be taken for more text of the one before."""
    for number, (above, line, below) in enumerate(zip(["", *lines], lines, lines[1:], strict=False), start=1):
        if not above.strip() and _is_number(line) and below.strip() and number not in timings:
            raise NmtError(f"{name}, line {number + 1:,}, should be the timing of cue {line.strip()}, {_EXAMPLE}.")


def _without_next_id(lines: list[str], body: range) -> range:
    if not body or body.stop == len(lines):
        return body
    return body[:-1] if _is_number(lines[body[-1]]) or not lines[body[-1] - 1].strip() else body


def _is_number(line: str) -> bool:
    return line.strip().lstrip("\ufeff").isdecimal()


def _escaped(line: str, source: str) -> str:
    return re.sub(r"(?<!-)--++>", "→", line)  # SRT has no escapes, and players take this arrow for a timing
