"""How much of a test set a model was trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from nmt_keras.corpus import Pair
from nmt_keras.corpus.splitting import source_hashes
from nmt_keras.folder import RUN_FILE, SOURCES_FILE, ModelFolder, read_versioned


class Overlap(NamedTuple):
    sentences: int
    share: float
    is_whole: bool  # not if the run started from another model, whose training is not counted

    def __str__(self) -> str:
        return f"{'' if self.is_whole else 'at least '}{self.sentences:,} ({self.share:.1%})"


class _Run(msgspec.Struct):
    init: str | None


def overlap(folder: ModelFolder | None, pairs: Sequence[Pair]) -> Overlap | None:
    """None unless it is a run's folder: a model that is handed on keeps no trace of its sentences."""
    if not (folder and all((folder.path / name).is_file() for name in (SOURCES_FILE, RUN_FILE))):
        return None
    seen = np.isin(source_hashes(pairs), np.fromfile(folder.path / SOURCES_FILE, "<u8"))
    return Overlap(int(seen.sum()), float(seen.mean()), read_versioned(folder.path / RUN_FILE, _Run).init is None)
