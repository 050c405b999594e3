"""What one `train` command asks for."""

import dataclasses
import functools
import hashlib
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nmt_keras.corpus import CorpusSpec, FilePair
from nmt_keras.corpus.pairs import Request
from nmt_keras.corpus.preparation import SpooledSplit, spooled_split
from nmt_keras.corpus.reading import files_of
from nmt_keras.errors import NmtError
from nmt_keras.training.budget import Budget
from nmt_keras.training.run_folder import has_learned, stored_run


@dataclasses.dataclass(frozen=True)
class Order:
    corpora: Sequence[CorpusSpec]
    request: Request
    valid: CorpusSpec | None
    weights: tuple[float, ...]
    seed: int
    preset: str | None
    changes: Mapping[str, Any]
    budget: Budget | None
    init: str | None
    other_languages: bool
    out: Path
    force: bool

    def __post_init__(self) -> None:
        if self.weights and (len(self.weights) != len(self.corpora) or not all(0 < w < math.inf for w in self.weights)):
            raise NmtError(
                f"Give one weight above zero for each corpus. There are {len(self.corpora)} corpora, "
                f"and the weights are {', '.join(f'{weight:g}' for weight in self.weights)}."
            )
        if self.init == str(self.out.resolve()):
            raise NmtError(
                f"{self.out} is the model to start from, which training never changes. Choose another --out."
            )

    @property
    def label(self) -> str:
        return ", ".join(map(_name, self.corpora))

    @property
    def _inputs(self) -> list[CorpusSpec]:
        return [*self.corpora] if self.valid is None else [*self.corpora, self.valid]

    @property
    def files(self) -> list[Path]:
        return [path for corpus in self._inputs for path in files_of(corpus, self.request)]

    @functools.cached_property
    def data(self) -> SpooledSplit:
        request = dataclasses.replace(
            self.request, check_direction=not self._is_resuming(), allow_other_languages=self.other_languages
        )
        return spooled_split(self.corpora, request, self.valid, self.seed)

    def _is_resuming(self) -> bool:
        """Whether the pairs can only be those that the run in `out` has already trained on."""
        try:
            run = stored_run(self.out)
        except NmtError:
            return False
        return run is not None and has_learned(self.out) and (not self.force or self.has_files_of(run.stamp))

    def forget_data(self) -> None:
        """Free the temporary files."""
        vars(self).pop("data", None)

    @functools.cached_property
    def fingerprint(self) -> str:
        """Of the clean pairs, whatever files they come from."""
        digest = hashlib.sha256()
        for pairs in (*self.data.corpora, self.data.valid):
            for source, target in pairs:
                digest.update(f"{source}\0{target}\0".encode())
            digest.update(b"\n")
        return digest.hexdigest()

    @functools.cached_property
    def stamp(self) -> str | None:
        """Of the files' bytes, which is far quicker. A pipe or a list has none."""
        if not all(isinstance(corpus, str | Path | FilePair) for corpus in self._inputs):
            return None
        if not all(path.is_file() for path in self.files):
            return None
        digest = hashlib.sha256(repr((self.request, len(self.corpora), list(map(_name, self._inputs)))).encode())
        for path in self.files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def has_files_of(self, stamp: str | None) -> bool:
        return stamp is not None and stamp == self.stamp

    @property
    def options(self) -> str:
        """A digest of all that is asked besides the pairs."""
        asked = self.request, self.weights, self.seed, self.preset, sorted(self.changes.items()), self.budget, self.init
        return hashlib.sha256(repr(asked).encode()).hexdigest()


def _name(corpus: CorpusSpec) -> str:
    if isinstance(corpus, FilePair):
        return " and ".join(Path(path).name for path in (corpus.source_path, corpus.target_path))
    return Path(corpus).name if isinstance(corpus, str | Path) else "pairs given in Python"
