"""From bytes to text, for a whole document or a stream, with errors that name the line."""

import codecs
from collections.abc import Iterable, Iterator

from nmt_keras.charsets import BOM_CODECS, select_codec
from nmt_keras.console import say
from nmt_keras.errors import NmtError

_REMEDY = "Name its encoding with --encoding (encoding=), such as cp1252 or utf-16-le, or save it as UTF-8 text."


def is_multibyte_utf8(content: bytes) -> bool:
    """Whether `content` is valid UTF-8 and not only ASCII, which text in a legacy encoding almost never is."""
    return not content.isascii() and content.decode(errors="ignore").encode() == content


def decode_chunks(chunks: Iterable[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Yield the text of each chunk, without the BOM, before the next chunk is read."""
    chunks, prefix = iter(chunks), b""
    while any(bom.startswith(prefix) and bom != prefix for bom in BOM_CODECS) and (chunk := next(chunks, b"")):
        prefix += chunk
    codec, bom = select_codec(prefix, encoding)
    if codecs.lookup(codec).name == "utf-16":  # this decoder needs a BOM; without one, Windows writes little-endian
        codec = "utf-16-le"
    decoder = codecs.getincrementaldecoder(codec)()
    may_be_misdeclared = not codecs.lookup(codec).name.startswith("utf")
    line_number, chunk, is_final = 1, prefix.removeprefix(bom), not prefix

    def format_location(text: str) -> str:
        return f"{name}, line {line_number + text.count('\n'):,},"

    while True:
        if may_be_misdeclared and not chunk.isascii():
            may_be_misdeclared = False
            if is_multibyte_utf8(chunk[: chunk.rfind(b"\n") + 1 or None]):  # a chunk may end inside a character
                say(f"Warning: {name} is read as {codec}, but it looks like UTF-8, which needs no --encoding.")
        try:
            text = decoder.decode(chunk, is_final)
        except UnicodeDecodeError as error:
            location = format_location(error.object[: error.start].decode(codec, "replace"))
            raise NmtError(f"{location} is not {codec.upper()} text. {_REMEDY}") from None
        if "\0" in text:  # UTF-16 without a BOM can be valid UTF-8
            location = format_location(text.partition("\0")[0])
            raise NmtError(f"{location} has a NUL character, as in binary data or UTF-16 without a BOM. {_REMEDY}")
        if text:
            yield text
        if is_final:
            return
        line_number += text.count("\n")
        chunk = next(chunks, b"")
        is_final = not chunk
