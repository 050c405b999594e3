"""From a path to its content, whether the file is plain, compressed or inside a zip."""

import bz2
import codecs
import gzip
import io
import itertools
import lzma
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from nmt_keras.charsets import select_codec
from nmt_keras.corpus import limits
from nmt_keras.corpus.spool import IN_MEMORY
from nmt_keras.errors import NmtError, is_disk_full

DECOMPRESSORS: dict[str, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}

_CHUNK_BYTES = 1 << 20
_CODECS_WITH_BOM = ("utf-16", "utf-32")


class File:
    """Content that can be read many times, a piece at a time."""

    def __init__(self, path: Path, name: str, stream: IO[bytes]) -> None:
        self.path, self._stream = path, stream
        self.name = name  # once unpacked: `fra.txt` for fra-eng.zip
        self.encoding: str | None = None  # the user's
        self.size = stream.seek(0, io.SEEK_END)
        weakref.finalize(self, stream.close)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def rewound(self) -> IO[bytes]:
        self._stream.seek(0)
        return self._stream

    def _read_chunks(self, start: int) -> Iterator[bytes]:
        for position in range(start, self.size, _CHUNK_BYTES):
            self._stream.seek(position)
            yield self._stream.read(_CHUNK_BYTES)

    def is_multibyte_utf8(self) -> bool:
        """Whether the content is valid UTF-8 and not only ASCII, which text in a legacy encoding almost never is."""
        try:
            return sum(map(len, codecs.iterdecode(self._read_chunks(0), "utf-8"))) < self.size
        except UnicodeDecodeError:
            return False

    def decode_chunks(self, declared_encoding: str | None = None, newline: str = "\n") -> Iterator[str]:
        """Yield the text. The codec is that of the BOM, else `declared_encoding`, else `encoding`, else UTF-8."""
        codec, bom = self._select_codec(declared_encoding)
        decoder, line_number = codecs.getincrementaldecoder(codec)(), 1
        for chunk in itertools.chain(self._read_chunks(len(bom)), [b""]):
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeDecodeError as error:
                line_number += error.object[: error.start].decode(codec, "replace").count(newline)
                remedy = "Give its encoding with --encoding (encoding=), such as cp1252, or save it as UTF-8."
                if bom or declared_encoding:
                    origin = "byte order mark" if bom else "declaration"
                    remedy = f"Save the file in the encoding of its {origin}, which overrides --encoding."
                name = codec.upper() if codec.startswith("utf") else codec
                raise NmtError(f"{self.path}, line {line_number:,}: the text is not {name}. {remedy}") from error
            line_number += text.count(newline)
            yield text

    def _select_codec(self, declared_encoding: str | None) -> tuple[str, bytes]:
        if declared_encoding and declared_encoding.lower() in _CODECS_WITH_BOM:
            declared_encoding = None  # outdated: the declaration itself was read as ASCII
        try:
            return select_codec(self.rewound().read(4), declared_encoding or self.encoding)
        except NmtError as error:
            if not declared_encoding:
                raise
            raise NmtError(
                f"{self.path} declares {declared_encoding}, which is no text encoding. Declare UTF-8."
            ) from error

    def lines(self, declared_encoding: str | None = None) -> Iterator[str]:
        """The lines, split at line feeds alone: `str.splitlines` would cut sentences and shift the pairs."""
        codec, bom = self._select_codec(declared_encoding)
        texts = codecs.iterdecode(self._read_chunks(len(bom)), codec, "replace")
        end = "\n" if any("\n" in text for text in texts) else "\r"  # Excel for Mac ends lines with a return
        number, rest = 1, ""
        for chunk in self.decode_chunks(declared_encoding, end):
            if "\0" in chunk:
                raise NmtError(
                    f"{self.path}, line {number + chunk.count(end, 0, chunk.index('\0')):,}: there is a NUL character, "
                    "as in binary data or in UTF-16 with no byte order mark. Remove it, or give --encoding utf-16-le."
                )
            *lines, rest = (rest + chunk).split(end)
            limits.check_lines(self.path, [*lines, rest], number)
            number += len(lines)
            yield from lines
        if rest:
            yield rest


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, true of a pipe too."""
    return path.exists() and not path.is_dir()


def load(path: Path, encoding: str | None = None) -> File:
    codec, _ = select_codec(b"", encoding)
    file = _open_file(path)
    # Python's incremental decoders of these need a BOM. Without one, Windows writes little-endian.
    name = codecs.lookup(codec).name
    file.encoding = f"{name}-le" if name in _CODECS_WITH_BOM else encoding
    # One `encoding` serves every file of a command, and some may be UTF-8, as the output of `nmt translate` is.
    if not name.startswith("utf") and file.is_multibyte_utf8():
        file.encoding = None
    return file


def _open_file(path: Path) -> File:
    try:
        stream: IO[bytes] = path.open("rb")
    except OSError as error:
        raise NmtError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    if not stream.seekable():
        with stream:
            stream = _copied(path, stream)
    file, suffix = File(path, path.name, stream), path.suffix.lower()
    try:
        if suffix == ".zip":
            return _zipped_file(file)
        if suffix in DECOMPRESSORS:
            with DECOMPRESSORS[suffix](file.rewound()) as unpacked:
                return File(path, path.stem, _copied(path, unpacked, file.size))
    except NmtError:
        raise
    except (
        OSError,
        EOFError,
        ValueError,
        RuntimeError,  # zipfile's word for a password
        lzma.LZMAError,
        zlib.error,
        zipfile.BadZipFile,
    ) as error:
        if is_disk_full(error):
            raise
        raise NmtError(
            f"{path} cannot be unpacked as a {suffix} file ({error}). Download or compress it again."
        ) from error
    return file


def _copied(path: Path, stream: io.BufferedIOBase | IO[bytes], packed_size: int | None = None) -> IO[bytes]:
    copy = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
    while chunk := stream.read(_CHUNK_BYTES):
        copy.write(chunk)
        if packed_size is not None:
            limits.check_expansion(path, packed_size, copy.tell())
    return copy


def check_members(path: Path, packed_size: int, members: list[zipfile.ZipInfo]) -> None:
    """Refuse zip members that would unpack past the limit."""
    limits.check_expansion(path, packed_size, sum(member.file_size for member in members))
    # With any other method, zipfile unpacks each block whole before it looks at the declared size.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise NmtError(
            f"{path} is not packed with Deflate, so the limit on archive expansion cannot be kept. "
            "Unpack it, or zip it again with the default method."
        )


def _zipped_file(file: File) -> File:
    path = file.path
    with zipfile.ZipFile(file.rewound()) as archive:
        members = [member for member in archive.infolist() if _is_data(member.filename)]
        if len(members) != 1:
            found = ", ".join(member.filename for member in members[:10]) or "none"
            raise NmtError(
                f"{path} should hold one file of pairs, but its data files are: {found}. "
                "Unpack it and name the ones to read."
            )
        check_members(path, file.size, members)
        with archive.open(members[0]) as stream:
            return File(path, PurePosixPath(members[0].filename).name, _copied(path, stream, file.size))


def _is_data(member: str) -> bool:
    name = PurePosixPath(member).name.lower()
    return not (member.endswith("/") or name.startswith((".", "_about", "readme", "license", "licence")))
