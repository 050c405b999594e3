"""Train, load and use the dictionary and the phrase-based system."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from nmt_keras.alignment import Alignment
from nmt_keras.statistical import archive, bitext, symmetrization, words
from nmt_keras.statistical.bitext import Pairs
from nmt_keras.statistical.dictionary import Dictionary
from nmt_keras.statistical.phrase_based import PhraseBased
from nmt_keras.statistical.settings import DictionarySettings, StatisticalSettings
from nmt_keras.statistical.symmetrization import Link
from nmt_keras.text.rules import UNLABELLED

Settings = DictionarySettings | StatisticalSettings


class System(Protocol):
    @property
    def parameters(self) -> int:
        """The number of entries in its tables."""

    def translate(self, sentences: Sequence[str], n_best: int = 1) -> list[list[tuple[str, float]]]:
        """For each sentence, from one to `n_best` different translations with their scores, best first."""

    def align(self, source: str, target: str) -> Alignment:
        """How strongly each target word is tied to each source word."""

    def save(self, path: Path) -> None:
        """Write one .npz file, which holds all that `load_system` needs."""


class WordLinks(NamedTuple):
    source_tokens: list[str]
    target_tokens: list[str]
    links: list[Link]  # (source position, target position)


def train_system(
    settings: Settings,
    pairs: Pairs,
    valid: Pairs,
    *,
    seconds: float | None = None,
    seed: int = 0,
    labels: tuple[str, str] = UNLABELLED,
) -> System:
    """The tables are always finished; tuning gets what is then left of `seconds`."""
    if isinstance(settings, DictionarySettings):
        return Dictionary.from_table(settings.table, labels) if settings.table else Dictionary.learn(settings, pairs)
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    return PhraseBased.train(settings, pairs, valid, deadline, seed)


def load_system(path: Path, settings: Settings) -> System:
    if isinstance(settings, DictionarySettings):
        return archive.read(path, Dictionary.restore)
    return archive.read(path, lambda content: PhraseBased.restore(content, settings))


def word_alignments(pairs: Pairs, settings: Settings | None = None) -> list[WordLinks]:
    """The symmetrised links of each pair, learned from these pairs alone. An empty or very long pair has none."""
    settings = settings or StatisticalSettings()
    links, _ = symmetrization.align(bitext.prepare(pairs), settings.model1_iterations, settings.hmm_iterations)
    found = iter(links)
    tokens = ([[*map(words.bare, words.split(side))] for side in pair] for pair in pairs)
    return [
        WordLinks(source, target, next(found) if bitext.is_alignable(source, target) else [])
        for source, target in tokens
    ]
