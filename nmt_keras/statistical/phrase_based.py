"""The phrase-based system: its steps of training in order, and text in and out of the decoder."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from nmt_keras.alignment import Alignment
from nmt_keras.console import say
from nmt_keras.corpus import files
from nmt_keras.errors import NmtError
from nmt_keras.statistical import archive, bitext, language_model, phrase_table, symmetrization, tuning, words
from nmt_keras.statistical.aligner import Aligner
from nmt_keras.statistical.bitext import Pairs
from nmt_keras.statistical.casing import Capitals
from nmt_keras.statistical.decoder import Derivation, Option, Search, Span
from nmt_keras.statistical.features import Weights
from nmt_keras.statistical.language_model import LanguageModel, Ngrams
from nmt_keras.statistical.parallel import map_sentences
from nmt_keras.statistical.phrase_table import PhraseTable
from nmt_keras.statistical.settings import StatisticalSettings
from nmt_keras.statistical.words import Vocabulary
from nmt_keras.text.marks import PLACEHOLDERS


@dataclass(frozen=True, eq=False, repr=False)
class PhraseBased:
    settings: StatisticalSettings
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    capitals: Capitals
    aligner: Aligner
    phrases: PhraseTable
    language_model: LanguageModel
    weights: Weights

    @classmethod
    def train(
        cls, settings: StatisticalSettings, pairs: Pairs, valid: Pairs, deadline: float, seed: int
    ) -> "PhraseBased":
        text = bitext.prepare(pairs, _monolingual(settings.monolingual))
        say(f"Aligning the words of {len(text.sources):,} pairs")
        links, aligner = symmetrization.align(text, settings.model1_iterations, settings.hmm_iterations)
        say("Extracting phrases")
        phrases = phrase_table.learn(text, links, settings.phrase_length, settings.phrase_translations)
        ngrams = language_model.learn(text.target_text, len(text.target_vocabulary), settings.ngram_order)
        say(f"{len(phrases.sources):,} phrase pairs, {len(ngrams.keys):,} n-grams")
        system = cls(
            settings,
            text.source_vocabulary,
            text.target_vocabulary,
            text.capitals,
            aligner,
            phrases,
            LanguageModel(ngrams),
            Weights(),
        )
        sample = random.Random(seed).sample(list(valid), min(len(valid), settings.tuning_sentences))
        return replace(system, weights=tuning.tune(system.decode, sample, settings.tuning_rounds, deadline, seed))

    @property
    def parameters(self) -> int:
        return len(self.phrases.sources) + len(self.language_model.ngrams.keys)

    def translate(self, sentences: Sequence[str], n_best: int = 1) -> list[list[tuple[str, float]]]:
        def translations(sentence: str) -> list[tuple[str, float]]:
            found = self.decode(sentence, n_best, self.weights)
            return self.capitals.written(words.split(sentence), ((each.tokens, each.score) for each in found))

        return map_sentences(translations, sentences)

    def decode(self, sentence: str, n_best: int, weights: Weights) -> list[Derivation]:
        return Search(self.options(words.split(sentence)), self.language_model, weights, self.settings).best(n_best)

    def options(self, tokens: Sequence[str]) -> dict[Span, list[Option]]:
        """What the table offers for each span. A word that it lacks is copied."""
        ids = self.source_vocabulary.ids("" if word in PLACEHOLDERS else word for word in words.folded(tokens))
        options: dict[Span, list[Option]] = {}
        for start, token in enumerate(tokens):
            options[start, start + 1] = [Option((token,), self.target_vocabulary.ids([token]), (0, 0, 0, 0, 1, 1))]
            for end in range(start + 1, min(start + self.phrases.longest, len(tokens)) + 1):
                found = [
                    Option(tuple(self.target_vocabulary.words[w] for w in target), target, (*scores, len(target), 1))
                    for target, scores in self.phrases.translations(ids[start:end])
                ]
                if found := [option for option in found if not words.has_placeholder(option.tokens)]:
                    options[start, end] = found
        return options

    def align(self, source: str, target: str) -> Alignment:
        """P(the target word came from the source word); what a row lacks of 1 is the chance of no word."""
        source_tokens, target_tokens = words.split(source), words.split(target)
        matrix = np.zeros((len(target_tokens), len(source_tokens)))
        if matrix.size:
            given = self.source_vocabulary.ids(words.folded(source_tokens))
            as_written = self.target_vocabulary.ids(target_tokens)
            small = self.target_vocabulary.ids(token.lower() for token in target_tokens)
            produced = tuple(one or other for one, other in zip(as_written, small, strict=True))
            matrix = self.aligner.posteriors(given, produced)[:, 1:]
        return Alignment([*map(words.bare, source_tokens)], [*map(words.bare, target_tokens)], matrix)

    def save(self, path: Path) -> None:
        values = {
            "source_words": self.source_vocabulary.words,
            "target_words": self.target_vocabulary.words,
            "capitals": self.capitals,
            "weights": self.weights._asdict(),
        }
        archive.write(path, values, aligner=self.aligner, phrases=self.phrases, ngrams=self.language_model.ngrams)

    @classmethod
    def restore(cls, content: Mapping[str, Any], settings: StatisticalSettings) -> "PhraseBased":
        return cls(
            settings,
            Vocabulary(content["source_words"]),
            Vocabulary(content["target_words"]),
            Capitals(*content["capitals"]),
            archive.record(content, "aligner", Aligner),
            archive.record(content, "phrases", PhraseTable),
            LanguageModel(archive.record(content, "ngrams", Ngrams)),
            Weights(**content["weights"]),
        )


def _monolingual(path: str) -> list[str]:
    if not path:
        return []
    lines = [line for line in files.load(Path(path).expanduser()).lines() if line.strip()]
    if not lines:
        raise NmtError(f"{path} has no text. model.monolingual names a file with one target-language sentence a line.")
    return lines
