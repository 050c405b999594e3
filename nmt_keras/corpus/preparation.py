"""The pairs that a command works on, with an account of them on stderr."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nmt_keras.console import say
from nmt_keras.corpus import cleaning
from nmt_keras.corpus.languages import are_languages
from nmt_keras.corpus.pairs import CorpusSpec, Pair, Request, name_of
from nmt_keras.corpus.reading import as_name, load_corpus, read, spooled
from nmt_keras.corpus.report import counted, say_sample, shortened
from nmt_keras.corpus.rows import RowTable
from nmt_keras.corpus.splitting import hold_out, source_key
from nmt_keras.errors import NmtError

_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 1000


class Split(NamedTuple):
    train: list[Pair]
    valid: list[Pair]


class SpooledSplit(NamedTuple):
    corpora: list[Sequence[Pair]]  # the training pairs of each
    valid: list[Pair]


def cleaned_data(
    corpus: CorpusSpec, source: str, target: str, *, columns: str | None = None, encoding: str | None = None
) -> list[Pair]:
    """The pairs of one corpus that are fit to train on."""
    return list(spooled_clean(corpus, Request(source, target, columns, encoding)))


def spooled_clean(corpus: CorpusSpec, request: Request) -> Sequence[Pair]:
    pairs = cleaning.clean(name_of(corpus), spooled(corpus, request), cleaning.TRAINING_STEPS)
    if are_languages(request.source, request.target):
        pairs = cleaning.clean(name_of(corpus), pairs, cleaning.TRANSLATION_STEPS)
    say_sample(name_of(corpus), pairs, request.source, request.target)
    return pairs


def evaluation_data(
    corpus: CorpusSpec, source: str, target: str, *, columns: str | None = None, encoding: str | None = None
) -> list[Pair]:
    """The pairs to score on, not cleaned. A bare name means its test split."""
    pairs = read(corpus, source, target, split="test", columns=columns, encoding=encoding)
    say_sample(name_of(corpus), pairs, source, target)
    return pairs


def training_data(
    corpora: Sequence[CorpusSpec],
    source: str,
    target: str,
    *,
    valid: CorpusSpec | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
) -> Split:
    """Training and validation pairs that share no source sentence.

    Without `valid`, named corpora bring their validation splits, and pairs are held out from the others.
    """
    split = spooled_split(corpora, Request(source, target, columns, encoding), valid, seed)
    return Split([pair for pairs in split.corpora for pair in pairs], split.valid)


def spooled_split(corpora: Sequence[CorpusSpec], request: Request, valid: CorpusSpec | None, seed: int) -> SpooledSplit:
    if isinstance(corpora, str) or not isinstance(corpora, Sequence) or not corpora:
        raise NmtError(f"Training needs a list of one or more corpora, but got {shortened(repr(corpora))}.")
    if any(isinstance(corpus, str | Path) for corpus in (*corpora, valid)):
        corpora, valid = list(map(_fix_column_order, corpora)), None if valid is None else _fix_column_order(valid)
    train = [spooled_clean(corpus, request) for corpus in corpora]
    validation: list[Pair] = []
    unsplit = []
    if valid is not None:
        validation += spooled(valid, request, "valid")
        say_sample(f"{name_of(valid)} (validation)", validation, request.source, request.target)
    else:
        for index, name in enumerate(map(as_name, corpora)):
            if name and name.split in (None, "train"):
                validation += spooled(name.name, request, "valid")
            else:
                unsplit.append(index)

    count = min(max(1, round(sum(len(train[index]) for index in unsplit) * _HELD_OUT_SHARE)), _MOST_HELD_OUT)
    rests, held_out = hold_out([train[index] for index in unsplit], count, seed)
    for index, rest in zip(unsplit, rests, strict=True):
        train[index] = rest
    validation += held_out
    if not validation:
        raise NmtError(
            f"{name_of(corpora[0])} has only one source sentence, so none can be held out for validation. "
            "Add more pairs, or give --valid."
        )
    if len(held_out) < len(validation):
        train = _without_sources_of(validation, train, corpora)
    origin = f" ({len(held_out):,} held out)" if held_out else ""
    say(f"Training on {counted(sum(map(len, train)), 'pair')}, validating on {len(validation):,}{origin}.")
    return SpooledSplit(train, validation)


def _fix_column_order(corpus: CorpusSpec) -> CorpusSpec:
    """Beside a file, `columns` describes the file, and 2-tuples remain (source, target)."""
    corpus = load_corpus(corpus)
    return dataclasses.replace(corpus, ignores_columns=True) if isinstance(corpus, RowTable) else corpus


def _without_sources_of(
    validation: list[Pair], train: list[Sequence[Pair]], corpora: Sequence[CorpusSpec]
) -> list[Sequence[Pair]]:
    taken, reason = set(map(source_key, validation)), "with a source that is in the validation set"
    train = [
        cleaning.drop(name_of(corpus), reason, pairs, (source_key(pair) in taken for pair in pairs))
        for corpus, pairs in zip(corpora, train, strict=True)
    ]
    if not any(train):
        raise NmtError(
            "Every training source is also in the validation set, which leaves nothing to train on. "
            "Give --valid other sentences, or leave it out to have some held out."
        )
    return train
