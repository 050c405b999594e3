"""Sentence pairs as the numbers that training counts."""

from collections.abc import Sequence
from typing import NamedTuple

from nmt_keras.errors import NmtError
from nmt_keras.statistical import words
from nmt_keras.statistical.casing import Capitals, truecased
from nmt_keras.statistical.words import Vocabulary

Ids = tuple[int, ...]
Pairs = Sequence[tuple[str, str]]

MAX_WORDS = 200  # aligning a pair takes time cubic in its length


class Bitext(NamedTuple):
    sources: list[Ids]
    targets: list[Ids]
    target_text: list[Ids]  # all there is for the language model
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    capitals: Capitals


def is_alignable(source: Sequence[str], target: Sequence[str]) -> bool:
    return 0 < len(source) <= MAX_WORDS and 0 < len(target) <= MAX_WORDS


def prepare(pairs: Pairs, monolingual: Sequence[str] = ()) -> Bitext:
    sources = [words.split(source) for source, _ in pairs]
    targets = [words.split(target) for _, target in pairs]
    usable = [number for number in range(len(pairs)) if is_alignable(sources[number], targets[number])]
    if not usable:
        raise NmtError(
            f"None of the {len(pairs):,} training pairs has from 1 to {MAX_WORDS} words on both sides, "
            "so no words can be aligned. Give one sentence and its translation in each pair."
        )
    source_text = [words.folded(sources[number]) for number in usable]
    target_text = truecased([*targets, *map(words.split, monolingual)], sources)
    source_vocabulary, target_vocabulary = Vocabulary.learn(source_text), Vocabulary.learn(target_text)
    target_ids = [target_vocabulary.ids(sentence) for sentence in target_text]
    return Bitext(
        sources=[source_vocabulary.ids(sentence) for sentence in source_text],
        targets=[target_ids[number] for number in usable],
        target_text=[sentence for sentence in target_ids if sentence],
        source_vocabulary=source_vocabulary,
        target_vocabulary=target_vocabulary,
        capitals=Capitals.learn(sources, targets),
    )
