"""From an input file to an output file, whatever the format."""

import contextlib
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from nmt_keras.documents.base import Translate
from nmt_keras.documents.formats import Format, check_output, input_format
from nmt_keras.documents.output import Output
from nmt_keras.documents.plain_text import CHUNK_BYTES, translate_lines
from nmt_keras.errors import NmtError
from nmt_keras.text.rules import UNLABELLED


class Source(NamedTuple):
    stream: io.BufferedIOBase
    name: str
    format: Format
    encoding: str | None = None


def translate_file(
    translate: Translate,
    input_path: str | Path,
    output_path: str | Path,
    target: str,
    *,
    source: str = UNLABELLED[0],
    force: bool = False,
    encoding: str | None = None,
    protected_paths: Iterable[Path] = (),
) -> None:
    """Translate plain text, subtitles or a catalogue. The two paths may be the same.

    `source` and `target` are the model's languages, for a catalogue's header. `Output` describes the other keywords.
    """
    input_path, output_path = Path(input_path), Path(output_path)
    output = Output(output_path, input_path, force=force, encoding=encoding, protected_paths=protected_paths)
    with opened(input_path, encoding) as document:
        check_output(output_path, document.format, document.name)
        output.check_format(document.format)
        output.write_parts(translated(translate, document, output, (source, target)))


@contextlib.contextmanager
def opened(path: Path, encoding: str | None = None) -> Iterator[Source]:
    try:
        stream = io.BufferedReader(io.FileIO(path), CHUNK_BYTES)
    except OSError as error:
        raise NmtError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    with stream:
        yield Source(stream, str(path), input_format(path, stream.peek(), encoding), encoding)


def translated(translate: Translate, source: Source, output: Output, languages: tuple[str, str]) -> Iterator[bytes]:
    """The output: plain text in parts as it arrives, a document all at once."""
    match source.format:
        case Format.TEXT:
            yield from translate_lines(translate, source.stream, source.name, source.encoding)
        case Format.SRT:
            from nmt_keras.documents.srt import translate_srt

            yield translate_srt(translate, source.stream.read(), source.name, source.encoding)
        case Format.WEBVTT:
            from nmt_keras.documents.webvtt import translate_webvtt

            yield translate_webvtt(translate, source.stream.read(), source.name, source.encoding)
        case Format.PO:
            from nmt_keras.documents.po import translate_po
            from nmt_keras.documents.po_catalog import Catalog

            catalog = Catalog.from_bytes(source.stream.read(), source.name, source.encoding)
            yield translate_po(translate, catalog, *languages, output.catalog, output.is_in_place)
