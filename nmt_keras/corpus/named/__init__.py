"""Corpora that are known by name. Each is a module with `read(request, split)` and an entry in CORPORA."""

from collections.abc import Callable
from dataclasses import dataclass

from nmt_keras.corpus import synthetic
from nmt_keras.corpus.named import capstone, multi30k, tatoeba
from nmt_keras.corpus.pairs import Pair, Request
from nmt_keras.errors import NmtError


@dataclass(frozen=True)
class NamedCorpus:
    read: Callable[[Request, str], list[Pair]]
    splits: tuple[str, ...] = ("train", "valid", "test")
    tokenized: bool = False


CORPORA = {
    "multi30k": NamedCorpus(multi30k.read_raw, tuple(multi30k.STEMS)),
    "multi30k-tok": NamedCorpus(multi30k.read_tokenized, tuple(multi30k.STEMS), tokenized=True),
    "tatoeba": NamedCorpus(tatoeba.read),
    "capstone": NamedCorpus(capstone.read),
    "synthetic": NamedCorpus(synthetic.read),
}

_SPLIT_SYNONYMS = {"val": "valid", "validation": "valid", "dev": "valid"}


@dataclass(frozen=True)
class Name:
    """`multi30k` or `multi30k:test2016`."""

    name: str
    split: str | None

    @property
    def corpus(self) -> NamedCorpus:
        return CORPORA[self.name]

    def read(self, request: Request, default_split: str) -> list[Pair]:
        split = self.split or default_split
        split = _SPLIT_SYNONYMS.get(split, split)
        if split not in self.corpus.splits:
            raise NmtError(f"{self.name} has no split {split}. Use one of {', '.join(self.corpus.splits)}.")
        return self.corpus.read(request, split)


def parse(text: str) -> Name | None:
    name, _, split = text.lower().partition(":")
    return Name(name, split or None) if name in CORPORA else None
