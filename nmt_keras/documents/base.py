"""What the formats share: the translate function, the size limit, and text that remembers how it was saved."""

import codecs
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from nmt_keras.documents.decoding import decode_chunks
from nmt_keras.errors import NmtError
from nmt_keras.text.rules import MAX_TEXT_BYTES

Translate = Callable[[list[str]], list[str]]


def check_text_size(text: str, name: str, line_number: int, unit: str) -> None:
    """Refuse a `unit` (a line, a cue or a message) that is too long to translate."""
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise NmtError(
            f"{name}, line {line_number:,}, has a {unit} longer than the limit of {MAX_TEXT_BYTES:,} bytes. "
            f"Split it into shorter {unit}s."
        )


@dataclass(frozen=True)
class SavedText:
    """A whole document. Its `text` has no byte-order mark, and its lines end in LF or CRLF."""

    text: str
    mark: bytes  # only a UTF-8 BOM is written back, since the output is never UTF-16
    has_bare_returns: bool

    @classmethod
    def read(cls, content: bytes, name: str, encoding: str | None = None) -> Self:
        mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        text = "".join(decode_chunks([content], name, encoding))
        has_bare_returns = "\r" in text and "\n" not in text
        return cls(text.replace("\r", "\n") if has_bare_returns else text, mark, has_bare_returns)

    @functools.cached_property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def saved_alike(self, text: str, charset: str = "UTF-8") -> bytes:
        return self.mark + (text.replace("\n", "\r") if self.has_bare_returns else text).encode(charset)
