"""Which format a file has, by its extension and by how it starts."""

import enum
import re
from collections.abc import Collection
from pathlib import Path

from nmt_keras.charsets import select_codec
from nmt_keras.errors import NmtError


class Format(enum.StrEnum):
    TEXT = "plain text"
    SRT = "SRT"
    WEBVTT = "WebVTT"
    PO = "PO"


_EXTENSIONS = {".txt": Format.TEXT, ".srt": Format.SRT, ".vtt": Format.WEBVTT, ".po": Format.PO, ".pot": Format.PO}
_OPENINGS = {
    Format.WEBVTT: rb"WEBVTT(?:\s|$)",
    Format.SRT: rb"\d+\s+\d+:\d\d:\d\d[,.]\d+ *--> *\d",
    Format.PO: rb'(?:#[^\r\n]*+\s*+)*+(?:msgctxt|msgid)[ \t]+"',
}

# `.ts` is left to the content: `train.ts` is as likely Tsonga as Qt.
_FOREIGN_EXTENSIONS = {
    "XML": "xml xsd svg resx plist stringsdict dita",
    "HTML": "html htm xhtml",
    "JSON": "json jsonl ndjson json5 jsonc arb ipynb xcstrings",
    "TMX": "tmx",
    "XLIFF": "xlf xliff sdlxliff mqxliff",
    "PDF": "pdf",
    "an office document": "doc docx docm odt rtf pages ppt pptx odp idml epub mobi",
    "a table": "csv tsv xls xlsx xlsm ods parquet",
    "a settings or resource file": "yaml yml toml ini properties strings ftl mo",
    "marked-up text": "md markdown mdx rst adoc tex",
    "subtitles of another kind": "ass ssa sub sbv smi sami ttml dfxp stl scc lrc",
    "an archive": "zip tar tgz gz bz2 xz zst 7z rar",
}
_JSON_STRING = rb'"(?:[^"\\\n]|\\.)*+"'
_FOREIGN_OPENINGS = {
    "HTML": rb"(?i:<!doctype\s+html|<html\b[^<>]*>\s*<)",
    "XML": rb"<\?xml\s|<!DOCTYPE\s|<(?:tmx|xliff)\s+version=|<[\w:.-]+\s[^<>]*\bxmlns\b"
    rb"|<[A-Za-z][^<>]*(?<!/)>[ \t\r]*\n\s*<[A-Za-z!][^<>]*>(?s:.*)</",  # a root element on a line of its own
    "JSON": rb"[\[\s]*+\{\s*%b\s*:|\[[\[\s]*+(?:%b\s*,\s*)*+%b\s*(?:\][\s\],]*(?:[\r\n\[]|\Z)|,\s*[\r\n])"
    % ((_JSON_STRING,) * 3),
    "PDF": rb"%PDF-\d",
    "an office document": rb"\{\\rtf\d|\xd0\xcf\x11\xe0",
    "a zip archive, as docx and xlsx files are": rb"PK\x03\x04",
    "an archive": rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "subtitles of another kind": rb"\[Script Info\]\s*[\r\n]",
    "YAML": rb"%YAML \d",
}


def input_format(path: Path, start: bytes, encoding: str | None = None) -> Format:
    """Unmistakable content outweighs the extension. Any other structure is refused."""
    start = _normalize_prefix(start, encoding)
    foreign = _foreign_extension(path) or next(
        (kind for kind, opening in _FOREIGN_OPENINGS.items() if re.match(opening, start)), None
    )
    if foreign:
        raise NmtError(
            f"{path} is {foreign}, which translating line by line would break. The formats that can be translated "
            "are plain text, SRT, WebVTT and PO. Convert it to one of them; if it is plain text after all, "
            "give it on standard input."
        )
    by_content = (format for format, opening in _OPENINGS.items() if re.match(opening, start))
    return next(by_content, _EXTENSIONS.get(path.suffix.lower(), Format.TEXT))


def is_catalog(path: Path, prefix: bytes, encoding: str | None = None) -> bool:
    """Whether the extension or the first bytes are those of a PO file, valid or not."""
    has_extension = _EXTENSIONS.get(path.suffix.lower()) == Format.PO
    return has_extension or bool(re.match(_OPENINGS[Format.PO], _normalize_prefix(prefix, encoding)))


def _normalize_prefix(prefix: bytes, encoding: str | None) -> bytes:
    """Remove the BOM and leading whitespace, and transcode UTF-16, so that the ASCII patterns apply."""
    codec, bom = select_codec(prefix, encoding)
    prefix = prefix.removeprefix(bom)
    return (prefix if " ".encode(codec) == b" " else prefix.decode(codec, "replace").encode()).lstrip()


def check_output(path: Path, format: Format, name: str, also: Collection[str] = ()) -> None:
    """Refuse an extension that promises another format than `format`, unless it is in `also`."""
    extension = path.suffix.lower()
    asked = _foreign_extension(path) or _EXTENSIONS.get(extension, format)
    if asked != format and extension not in (*also, Path(name).suffix.lower()):
        own = next(extension for extension, known in _EXTENSIONS.items() if known == format)
        raise NmtError(
            f"{path} names {asked}, but {name} is read as {format}, and translating does not convert formats. "
            f"End the output's name in {own}."
        )


def _foreign_extension(path: Path) -> str | None:
    extension = path.suffix.lower().removeprefix(".")
    return next((kind for kind, extensions in _FOREIGN_EXTENSIONS.items() if extension in extensions.split()), None)
