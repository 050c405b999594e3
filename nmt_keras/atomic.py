"""Write beside the place, then rename: a failure leaves what was there whole."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from nmt_keras.errors import NmtError
from nmt_keras.termination import unwind_on_sigterm


def has_content(path: Path) -> bool:
    """Whether replacing `path` would lose data. An empty file, a device or a pipe has none."""
    return path.is_file() and path.stat().st_size > 0


def check_overwrite(path: Path, force: bool) -> None:
    """Refuse to replace a user's file, unless `force` is true."""
    if not force and has_content(path):
        raise NmtError(f"{path} already exists. Choose another path, or replace it with --force (force=True).")


def _beside(path: Path) -> Path:
    # The name keeps its ending, by which some writers choose their format.
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{os.urandom(4).hex()}.{path.name}")


def drafts_of(path: Path) -> list[Path]:
    """What killed writers of `path` have left."""
    return list(path.parent.glob(f".{'[0-9a-f]' * 8}.{path.name}"))


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to; it replaces `path` if the block succeeds."""
    if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/null
        yield path
        return
    path = path.resolve()
    draft = _beside(path)
    with unwind_on_sigterm():
        try:
            draft.touch()
            if path.exists():
                shutil.copymode(path, draft)
            yield draft
            with draft.open("rb") as written:
                os.fsync(written.fileno())  # or a power cut could keep the new name and lose the content
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def create_temporary_directory(path: Path | None = None) -> Iterator[Path]:
    """Yield a new directory, at `path` or in the system's location, that is removed even on SIGTERM."""
    with unwind_on_sigterm():
        directory = path or Path(tempfile.mkdtemp())
        try:
            directory.mkdir(exist_ok=True)
            yield directory
        finally:
            shutil.rmtree(directory, ignore_errors=True)


@contextlib.contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a folder to fill. It becomes `path`; if that exists, its files replace their namesakes there."""
    path = path.resolve()
    with create_temporary_directory(_beside(path / "draft" if path.is_dir() else path)) as draft:
        yield draft
        if path.exists():
            for file in sorted(draft.iterdir()):
                file.replace(path / file.name)
        else:
            draft.rename(path)


def write_bytes(path: Path, content: bytes) -> None:
    with new_file(path) as draft:
        draft.write_bytes(content)
