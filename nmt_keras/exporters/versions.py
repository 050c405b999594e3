"""A folder of numbered SavedModels, which a running TensorFlow Serving may be watching."""

import contextlib
import errno
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from nmt_keras import atomic
from nmt_keras.errors import NmtError
from nmt_keras.folder import write_json

EXTRA_FOLDER = "assets.extra"
LANGUAGES_FILE = f"{EXTRA_FOLDER}/languages.json"
LAST_VERSION = 2**63 - 1


class Languages(msgspec.Struct):
    source: str
    target: str

    def normalized(self) -> tuple[str, str]:
        from nmt_keras.corpus.languages import normalized

        return normalized(self.source), normalized(self.target)


def next_version(out: Path, version: int | None, languages: Languages) -> Path:
    """Where a model would go now. The server takes the highest number."""
    if (out / "saved_model.pb").exists():
        raise NmtError(f"{out} is one version of a model. Name the folder that holds the versions.")
    taken = {int(path.name): path for path in out.glob("*") if path.name.isascii() and path.name.isdecimal()}
    for path in taken.values():
        _check_languages(path, languages)
    if version is None:
        version = max(taken, default=0) + 1
    if not 0 <= version <= LAST_VERSION:
        raise NmtError(f"The version is {version}. It must be from 0 to {LAST_VERSION}.")
    if version in taken:
        raise NmtError(f"{taken[version]} exists. Choose another version, or give none for the next.")
    return out / str(version)


def _check_languages(folder: Path, ours: Languages) -> None:
    if not (folder / LANGUAGES_FILE).is_file():
        return
    try:
        theirs = msgspec.json.decode((folder / LANGUAGES_FILE).read_bytes(), type=Languages)
    except (UnicodeDecodeError, msgspec.DecodeError) as error:
        raise NmtError(f"{folder / LANGUAGES_FILE} is damaged: {error}") from None
    if theirs.normalized() != ours.normalized():
        raise NmtError(
            f"{folder} translates {theirs.source} to {theirs.target}, and this model {ours.source} to {ours.target}. "
            "A server would swap one for the other. Choose another folder."
        )


@contextlib.contextmanager
def draft_in(out: Path) -> Iterator[Path]:
    """A folder that the server ignores, since its name is no number."""
    if not out.exists():
        out.mkdir(parents=True, exist_ok=True)
        _let_anyone_read(out)
    with atomic.create_temporary_directory(out / f".{os.urandom(4).hex()}.draft") as draft:
        yield draft


def publish(draft: Path, version: int | None, languages: Languages) -> Path:
    """Rename a finished draft to its number."""
    write_json(draft / LANGUAGES_FILE, languages)
    for path in (draft, *draft.rglob("*")):
        _let_anyone_read(path)
    while True:
        try:
            return draft.rename(next_version(draft.parent, version, languages))
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):  # another export has just taken the number
                raise


def _let_anyone_read(path: Path) -> None:
    """A container's user is not the one who exported."""
    path.chmod(path.stat().st_mode | (0o555 if path.is_dir() else 0o444))
