"""A gettext catalog in memory: its charset, its header and its entries."""

import codecs
import re
from dataclasses import dataclass, replace
from typing import Self

from nmt_keras.charsets import select_codec
from nmt_keras.documents.base import SavedText
from nmt_keras.documents.decoding import is_multibyte_utf8
from nmt_keras.documents.po_entries import Entry, read_entries
from nmt_keras.errors import NmtError

_CHARSET = re.compile(r'^[^#\r\n]*?"Content-Type:[^\r\n]*?charset=\s*([\w.:-]+)', re.MULTILINE | re.IGNORECASE)
_UTF8_CONTENT_TYPE = "text/plain; charset=UTF-8"


@dataclass
class Catalog:
    name: str
    saved: SavedText
    entries: list[Entry]
    tail: str  # the comments and obsolete entries after the last entry
    declared_charset: str | None
    codec: str  # the one that decoded the file

    @classmethod
    def from_bytes(cls, content: bytes, name: str, encoding: str | None = None, prefer_header: bool = False) -> Self:
        """Decode by the BOM, else by `encoding`, else by the header's charset, else as UTF-8.

        With `prefer_header`, a legacy charset in the header overrides `encoding`.
        """
        codec, bom = select_codec(content, encoding)
        match = _CHARSET.search(content.decode(codec, "replace").replace("\r", "\n"))
        declared = match[1] if match and match[1] != "CHARSET" else None
        if not bom:
            if declared is None or _is_utf8(declared):
                codec = "utf-8" if is_multibyte_utf8(content) else codec  # `encoding` may be for another file
            elif encoding is None or prefer_header:
                if not _is_ascii_compatible(declared):
                    raise NmtError(
                        f"{name} declares the charset {declared}, in which a catalog cannot be read. "
                        "Name its encoding with --encoding (encoding=), or save it as UTF-8 with charset=UTF-8."
                    )
                codec = declared
        saved = SavedText.read(content, name, codec)
        return cls(name, saved, *read_entries(saved.text, name), declared, codec)

    def to_bytes(self) -> bytes:
        """Encode in the header's charset if that can hold the text, and otherwise as UTF-8, updating the header."""
        text, charset = str(self), self.declared_charset
        if charset is None:
            is_placeholder = self.get_header_field("Content-Type").endswith("CHARSET")
            is_header_valid = text == self.saved.text or (text.isascii() and not is_placeholder)
        elif self.codec.startswith("utf-") and not _is_utf8(charset):  # an editor converted it and kept the header
            is_header_valid = False
        else:
            is_header_valid = _is_ascii_compatible(charset) and text.encode(charset, "replace").decode(charset) == text
        if is_header_valid:
            return self.saved.saved_alike(text, charset or "UTF-8")
        self.set_header_field("Content-Type", _UTF8_CONTENT_TYPE)
        return self.saved.saved_alike(str(self))

    def __str__(self) -> str:
        return "".join(map(str, self.entries)) + self.tail

    def get_header_field(self, field: str) -> str:
        header = next((entry.translation for entry in self.entries if entry.is_header), "")
        match = _compile_field_pattern(field).search(header)
        return match[1].strip() if match else ""

    def set_header_field(self, field: str, value: str) -> None:
        entries, newline = self.entries, self.saved.newline
        if not any(entry.is_header for entry in entries):
            if entries:
                entries[0] = replace(entries[0], comments=newline * 2 + entries[0].comments)
            else:
                self.tail = newline + self.tail
            entries.insert(0, Entry("", f'msgid ""{newline}', "", is_header=True))
            self.set_header_field("Content-Type", _UTF8_CONTENT_TYPE)
        index = next(index for index, entry in enumerate(entries) if entry.is_header)
        line = f"{field}: {value}\n"
        fields, match_count = _compile_field_pattern(field).subn(line, entries[index].translation)
        if not match_count:
            fields = (fields.rstrip("\n") + "\n").lstrip("\n") + line
        entries[index] = entries[index].filled([fields], newline)


def _compile_field_pattern(field: str) -> re.Pattern[str]:
    return re.compile(rf"^{field}:(.*)\n?", re.MULTILINE | re.IGNORECASE)


def _is_ascii_compatible(charset: str) -> bool:
    try:
        return "msgid".encode(charset) == b"msgid"
    except (LookupError, UnicodeError):
        return False


def _is_utf8(charset: str) -> bool:
    return _is_ascii_compatible(charset) and codecs.lookup(charset).name == "utf-8"
