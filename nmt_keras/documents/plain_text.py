"""Lines from a file or a pipe, in as large groups as have arrived."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from nmt_keras.documents.base import Translate, check_text_size
from nmt_keras.documents.decoding import decode_chunks
from nmt_keras.text.rules import MAX_TEXT_BYTES

CHUNK_BYTES = 1 << 17
_MAX_SAVED_BYTES = MAX_TEXT_BYTES + len("\ufeff\r".encode())


class Line(NamedTuple):
    text: str
    end: str


def translate_lines(
    translate: Translate, stream: io.BufferedIOBase, name: str, encoding: str | None = None
) -> Iterator[bytes]:
    for lines in arriving_lines(stream, name, encoding):
        translations = translate([line.text for line in lines])
        yield "".join(text + line.end for line, text in zip(lines, translations, strict=True)).encode()


def arriving_lines(stream: io.BufferedIOBase, name: str, encoding: str | None = None) -> Iterator[list[Line]]:
    """It never waits for more input while it holds a whole line."""
    chunks = decode_chunks(iter(lambda: stream.read1(CHUNK_BYTES), b""), name, encoding)
    rest, seen, returns_end_lines = "", 0, False
    last_end = "\n"
    while True:
        chunk = next(chunks, "")
        rest += chunk
        if not seen and "\n" not in rest and (not chunk or _is_oversized(rest)):
            returns_end_lines = "\r" in rest  # no line feed is coming
        if not chunk and rest and not returns_end_lines:
            rest += "\n" if rest.endswith("\r") else last_end
        *whole, rest = re.split(r"\r\n?|\n", rest) if returns_end_lines else rest.split("\n")
        if rest and (not chunk or _is_oversized(rest)):
            whole.append(rest)  # the last line, or one that can be refused already
        if whole:
            lines = [_line(content, name, number) for number, content in enumerate(whole, start=seen + 1)]
            seen, last_end = seen + len(lines), lines[-1].end
            yield lines
        if not chunk:
            return


def _is_oversized(partial_line: str) -> bool:
    return len(partial_line.encode()) > _MAX_SAVED_BYTES


def _line(content: str, name: str, number: int) -> Line:
    text = content.removeprefix("\ufeff").removesuffix("\r")  # on any line, for files joined by `cat`
    check_text_size(text, name, number, "line")
    return Line(text, "\r\n" if content.endswith("\r") else "\n")
