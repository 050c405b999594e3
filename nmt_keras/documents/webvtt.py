"""WebVTT subtitles."""

import re

from nmt_keras.documents.base import SavedText, Translate
from nmt_keras.documents.cues import cue_bodies, translate_cues
from nmt_keras.documents.markup import TAG, tags
from nmt_keras.errors import NmtError

_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_SYNTAX = re.compile(rf"{TAG}|<|&(?!#?\w+;)")


def translate_webvtt(translate: Translate, content: bytes, name: str, encoding: str | None = None) -> bytes:
    saved = SavedText.read(content, name, encoding)
    if not saved.text.lstrip().startswith("WEBVTT"):
        raise NmtError(f"{name}, line 1, is not the word WEBVTT, with which a WebVTT file starts. Add that line.")
    lines = saved.text.split("\n")
    return translate_cues(translate, saved, name, (_payload(lines, body) for body in cue_bodies(lines)), _escaped)


def _payload(lines: list[str], body: range) -> range:
    """An empty line ends a cue. One of spaces, which YouTube puts inside cues, does only before an id or a block."""
    for number in body:
        could_be_id = number == body[-1] and body.stop < len(lines)
        after_spaces = number > body.start + 1 and not lines[number - 1].strip()
        if not lines[number].rstrip("\r") or (after_spaces and (could_be_id or _BLOCK.match(lines[number]))):
            return range(body.start, number)
    return body


def _escaped(line: str, source: str) -> str:
    own_tags = set(tags(source))

    def escape(found: re.Match[str]) -> str:
        return found[0] if found[0] in own_tags else found[0].replace("&", "&amp;").replace("<", "&lt;")

    return _SYNTAX.sub(escape, line).replace("-->", "--&gt;")
