"""A run folder: a model folder, plus what is needed to resume and to look back."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock
import msgspec

from nmt_keras import atomic
from nmt_keras.config import NeuralSettings, Section, Settings
from nmt_keras.errors import NmtError
from nmt_keras.evaluation.metrics import Scorer
from nmt_keras.folder import (
    FORMAT_VERSION,
    MODEL_FILES,
    RUN_FILE,
    SOURCES_FILE,
    TABLES_FILE,
    WEIGHTS_FILE,
    read_versioned,
    write_json,
)
from nmt_keras.termination import unwind_on_sigterm
from nmt_keras.training.budget import Budget

CHECKPOINT_FILE = "checkpoints/latest.npz"
LOCK_FILE = ".lock"
VALID_FILE = "valid.tsv"
LOGS = "logs"
IDS_FILE = "prepared/ids.bin"
INDEX_FILE = "prepared/index.npz"
PREPARED_VALID_FILE = "prepared/valid.json"
REPLAY_FILE = "prepared/replay.json"
BASE_WEIGHTS_FILE = "prepared/base.weights.h5"
PREPARED_FILES = (INDEX_FILE, IDS_FILE, PREPARED_VALID_FILE, REPLAY_FILE, BASE_WEIGHTS_FILE)
# In the order in which they are removed: a folder must not lose its run.json while it has the others.
RUN_FILES = (CHECKPOINT_FILE, *MODEL_FILES, *PREPARED_FILES, SOURCES_FILE, VALID_FILE, RUN_FILE)


class Run(Section, frozen=True, kw_only=True):
    source: str
    target: str
    corpus: str
    pairs: int
    weights: tuple[float, ...]
    tokenized: bool
    fingerprint: str  # these three are those of its Order
    stamp: str | None
    options: str
    seed: int
    preset: str
    settings: Settings
    budget: Budget
    init: str | None
    init_hash: str | None = None  # of that model's weights
    user_keys: tuple[str, ...] = ()  # of the settings that the user gave; not recorded in format 1
    finished: bool = False
    format_version: int = FORMAT_VERSION

    @property
    def is_neural(self) -> bool:
        return isinstance(self.settings.model, NeuralSettings)

    @property
    def scorer(self) -> Scorer:
        return Scorer(self.target, "none" if self.tokenized else None)

    def save(self, folder: Path) -> None:
        write_json(folder / RUN_FILE, self.changed(format_version=FORMAT_VERSION))

    def changed(self, **fields: object) -> "Run":
        return msgspec.structs.replace(self, **fields)


def stored_run(folder: Path) -> Run | None:
    return read_versioned(folder / RUN_FILE, Run) if (folder / RUN_FILE).is_file() else None


def has_learned(folder: Path) -> bool:
    return any((folder / name).exists() for name in (CHECKPOINT_FILE, WEIGHTS_FILE, TABLES_FILE))


def is_free(folder: Path) -> bool:
    """Whether it holds no more than a command leaves that is killed at its start."""
    return not folder.exists() or set(folder.iterdir()) <= {folder / LOCK_FILE, *atomic.drafts_of(folder / RUN_FILE)}


def _own_files(folder: Path) -> list[Path]:
    """Those that a run writes."""
    events: list[Path] = []
    with contextlib.suppress(NmtError):
        if stored_run(folder):
            events += (folder / LOGS).glob("events.out.tfevents.*")
    return [*events, *(folder / name for name in RUN_FILES if (folder / name).is_file())]


def clear(folder: Path) -> None:
    for path in _own_files(folder):
        path.unlink()


@contextlib.contextmanager
def replacing(folder: Path) -> Iterator[None]:
    """Set aside the files that a new run would replace. They come back unless it has learned something."""
    aside = Path(tempfile.mkdtemp(prefix=".replaced-", dir=folder))
    moved = {path: aside / path.name for path in _own_files(folder)}
    for path, place in moved.items():
        path.rename(place)
    with unwind_on_sigterm():
        try:
            yield
        finally:
            if moved and not has_learned(folder):
                clear(folder)
                for path, place in moved.items():
                    place.rename(path)
            shutil.rmtree(aside)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands out of `folder`. If it is made here and stays empty, it goes again."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / LOCK_FILE, blocking=False):
            for name in RUN_FILES:
                for draft in atomic.drafts_of(folder / name):  # of a command that was killed while it saved
                    draft.unlink()
            try:
                yield
            finally:
                if is_new and is_free(folder):
                    (folder / LOCK_FILE).unlink(missing_ok=True)
                    with contextlib.suppress(OSError):
                        folder.rmdir()
    except filelock.Timeout:
        raise NmtError(f"Another command is training in {folder}. Wait for it, or use another folder.") from None
