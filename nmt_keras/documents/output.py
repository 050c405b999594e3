"""Where a translation is written, and whether an existing file may be replaced or merged into."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING

from nmt_keras import atomic
from nmt_keras.charsets import select_codec
from nmt_keras.documents.formats import Format, is_catalog
from nmt_keras.documents.plain_text import CHUNK_BYTES
from nmt_keras.errors import NmtError

if TYPE_CHECKING:
    from nmt_keras.documents.po_catalog import Catalog


class Output:
    """The destination of one translation. Constructing it refuses an existing file, and reads no input.

    Args:
        path: The output file, or None for standard output.
        input_file: The input's path or stream, or None if there is no file that the output may replace.
        force: Whether to replace an existing file. A catalog's translations are never discarded.
        encoding: The legacy encoding of an existing catalog whose header names none.
        protected_paths: Files that need `force` even when they are the input, such as the glossary.
    """

    def __init__(
        self,
        path: Path | None,
        input_file: Path | IO[bytes] | None,
        *,
        force: bool = False,
        encoding: str | None = None,
        protected_paths: Iterable[Path] = (),
    ) -> None:
        select_codec(b"", encoding)  # refuses an unknown name
        self._path, self._force = path, force
        self._descriptor = None if path is None else _find_descriptor(path)
        self._has_translations = False
        self.is_in_place = False
        self.catalog: Catalog | None = None  # the existing output, to merge into
        if path is None or self._descriptor is not None:
            if _is_same_file(input_file, path or sys.stdout.buffer):  # the output would be read back without end
                raise NmtError("The output is redirected to the input file. To translate in place, use --output FILE.")
            return
        self._version = _get_file_version(path)
        if not atomic.has_content(path):
            return
        # The part of standard input that another program has consumed would be lost.
        self.is_in_place = _is_same_file(input_file, path) and not _is_partly_read(input_file)
        if any(_is_same_file(protected_path, path) for protected_path in protected_paths):
            atomic.check_overwrite(path, force)
        if _is_catalog_file(path, encoding):
            self._read_catalog(path, encoding)
        if self.catalog is None and not self.is_in_place:
            atomic.check_overwrite(path, force)

    def _read_catalog(self, path: Path, encoding: str | None) -> None:
        from nmt_keras.documents.po_catalog import Catalog
        from nmt_keras.documents.po_entries import has_translations

        content = path.read_bytes()
        self._has_translations = has_translations(content.decode(select_codec(content, encoding)[0], "replace"))
        if self.is_in_place:
            return
        try:
            self.catalog = Catalog.from_bytes(content, str(path), encoding, prefer_header=True)
        except NmtError as error:
            if self._has_translations:
                raise NmtError(f"{error} The file has translations, so --force does not replace it either.") from None
            if not self._force:
                raise NmtError(
                    f"{path} already exists and is not a valid catalog: {error} "
                    "Or replace it with --force (force=True)."
                ) from None

    def check_format(self, format: Format) -> None:
        """Refuse to replace a catalog with another `format`, which cannot be merged into it."""
        if self._path is None or format == Format.PO:
            return
        if self._has_translations:
            raise NmtError(
                f"{self._path} already exists and is a catalog with translations, which even --force does not "
                f"replace with {format}. Give a catalog as --input, or choose another output file."
            )
        if self.catalog is not None:
            atomic.check_overwrite(self._path, self._force)

    def write_parts(self, parts: Iterable[bytes]) -> None:
        """Write each part as it arrives. A regular file is replaced only once every part is written."""
        with contextlib.ExitStack() as stack:
            stream = sys.stdout.buffer if self._path is None else self._open_stream(self._path, stack)
            for part in parts:
                stream.write(part)
                stream.flush()
            if self._path is not None and self._descriptor is None:
                self._check_unchanged(self._path)

    def _open_stream(self, path: Path, stack: contextlib.ExitStack) -> IO[bytes]:
        try:
            if self._descriptor is not None:
                return stack.enter_context(os.fdopen(self._descriptor, "ab", closefd=False))
            return stack.enter_context(stack.enter_context(atomic.new_file(path)).open("wb"))
        except OSError as error:
            raise NmtError(f"{path} cannot be written: {error.strerror}. Choose another output file.") from error

    def _check_unchanged(self, path: Path) -> None:
        is_changed = atomic.has_content(path) and _get_file_version(path) != self._version
        if is_changed and (not self._force or _is_catalog_file(path, None)):
            raise NmtError(
                f"{path} was created or modified during the translation, so it was not replaced. "
                "Run the command again, or choose another output file."
            )


def _find_descriptor(path: Path) -> int | None:
    """Return the file descriptor that a path such as /dev/stdout or /dev/fd/3 names, through any symbolic links."""
    visited = set()
    while path not in visited:
        visited.add(path)
        if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
            return int(path.name)
        if path.is_symlink():
            path = path.parent.resolve() / path.readlink()
    return None


def _get_regular_file_stat(file: Path | IO[bytes] | None) -> os.stat_result | None:
    if file is None:
        return None
    try:
        result = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except OSError:  # a missing file, or a stream in memory
        return None
    return result if stat.S_ISREG(result.st_mode) else None


def _is_same_file(first: Path | IO[bytes] | None, second: Path | IO[bytes]) -> bool:
    first_stat, second_stat = _get_regular_file_stat(first), _get_regular_file_stat(second)
    return first_stat is not None and second_stat is not None and os.path.samestat(first_stat, second_stat)


def _is_partly_read(file: Path | IO[bytes] | None) -> bool:
    return file is not None and not isinstance(file, Path) and file.tell() > 0


def _get_file_version(path: Path) -> tuple[int, int, int] | None:
    result = _get_regular_file_stat(path)
    return None if result is None else (result.st_ino, result.st_size, result.st_mtime_ns)


def _is_catalog_file(path: Path, encoding: str | None) -> bool:
    with path.open("rb") as stream:
        return is_catalog(path, stream.read(CHUNK_BYTES), encoding)
