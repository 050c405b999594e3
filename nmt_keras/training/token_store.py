"""Token ids on disk, read a pair at a time."""

import array
import itertools
import os
import weakref
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from nmt_keras import atomic
from nmt_keras.text.tokenizer import Tokenizer

Group = Sequence[tuple[str, str]]
_ID_BYTES = 4


def _compute_crc32(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc


class TokenStore:
    """Each source as the encoder reads it, then its target with the end token."""

    def __init__(self, ids_file: Path, index_file: Path) -> None:
        try:
            with np.load(index_file) as index:
                self.lengths: np.ndarray = index["lengths"]  # (pairs, 2)
                self.corpus_sizes: np.ndarray = index["corpus_sizes"]
                expected_crc = index.get("ids_crc32")  # absent in format 1
        except (KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise OSError(f"{index_file} is damaged") from error
        self._starts = np.concatenate([[0], np.cumsum(self.lengths.sum(axis=1))])
        has_expected_size = ids_file.stat().st_size == _ID_BYTES * self._starts[-1]
        if not has_expected_size or (expected_crc is not None and _compute_crc32(ids_file) != expected_crc):
            raise OSError(f"{ids_file} is damaged")
        self._descriptor = os.open(ids_file, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)

    @staticmethod
    def write(ids_file: Path, index_file: Path, corpora: Iterable[Iterable[Group]], tokenizer: Tokenizer) -> None:
        lengths, sizes = array.array("i"), []
        with atomic.new_file(ids_file) as draft, draft.open("wb") as file:
            for groups in corpora:
                before = len(lengths)
                for group in groups:
                    sources = map(tokenizer.framed, tokenizer.source.encode_all(source for source, _ in group))
                    targets = ([*ids, tokenizer.ids.end] for ids in tokenizer.target.encode_all(t for _, t in group))
                    for ids in itertools.chain.from_iterable(zip(sources, targets, strict=True)):
                        file.write(array.array("i", ids))
                        lengths.append(len(ids))
                sizes.append((len(lengths) - before) // 2)
        with atomic.new_file(index_file) as draft:
            pair_lengths = np.asarray(lengths).reshape(-1, 2)
            np.savez(draft, lengths=pair_lengths, corpus_sizes=sizes, ids_crc32=_compute_crc32(ids_file))

    @classmethod
    def temporary(cls, pairs: Group, tokenizer: Tokenizer) -> Self:
        """Its file has no name, and goes when the store does."""
        with atomic.create_temporary_directory() as folder:
            paths = Path(folder, "ids"), Path(folder, "index.npz")
            cls.write(*paths, [[pairs]], tokenizer)
            return cls(*paths)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        # Pages of a mapped file would count as this process's memory.
        source, target = self.lengths[index].tolist()
        content = os.pread(self._descriptor, _ID_BYTES * (source + target), _ID_BYTES * int(self._starts[index]))
        ids = np.frombuffer(content, np.int32)
        return ids[:source], ids[source:]
