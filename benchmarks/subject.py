"""What each benchmark starts from: a model and a test set, named on the command line."""

import argparse
import time
from collections.abc import Callable
from typing import Self

import nmt_keras

Translate = Callable[[list[str]], list[str]]


class Subject:
    def __init__(self, model: str, corpus: str, rounds: int = 5) -> None:
        self.model, self.rounds = model, rounds
        self.translator = nmt_keras.load(model)
        config = self.translator.config
        pairs = nmt_keras.corpus.evaluation_data(corpus, config.source, config.target)
        self.sources, self.references = ([pair[side] for pair in pairs] for side in (0, 1))
        self.scorer = nmt_keras.Scorer(config.target, "none" if nmt_keras.corpus.is_tokenized(corpus) else None)

    @classmethod
    def from_arguments(cls, description: str | None) -> Self:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("model")
        parser.add_argument("corpus")
        parser.add_argument("--rounds", type=int, default=5)
        return cls(**vars(parser.parse_args()))

    def bleu(self, translations: list[str]) -> float:
        return self.scorer.score(translations, self.references).bleu


def speed(translate: Translate, calls: list[list[str]]) -> float:
    """Sentences a second, after a warm-up."""
    translate(calls[0][:8])
    started = time.perf_counter()
    for texts in calls:
        translate(texts)
    return sum(map(len, calls)) / (time.perf_counter() - started)
