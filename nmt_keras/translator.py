"""Text to text, over LiteRT or TensorFlow."""

import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nmt_keras import starter
from nmt_keras.alignment import Alignment
from nmt_keras.beam_tree import BeamTree
from nmt_keras.config import MAX_BEAM, MAX_TOKENS, OTHER_TASK_SEARCH, CapstoneSettings, SearchSettings, changed
from nmt_keras.errors import NmtError
from nmt_keras.folder import MODEL_FILES, RUN_FILE, SOURCES_FILE, ModelConfig, ModelFolder
from nmt_keras.text import status
from nmt_keras.text.driver import Driver, Search, Translation
from nmt_keras.text.glossary import Glossary
from nmt_keras.text.rules import UNLABELLED, is_translation
from nmt_keras.text.stand_ins import rules_for
from nmt_keras.text.tokenizer import Tokenizer
from nmt_keras.text.training_text import as_the_model_sees
from nmt_keras.weights import Weights

if TYPE_CHECKING:
    from nmt_keras.models import TranslationModel

ENGINES = ("litert", "tensorflow")
TEXTS_AT_ONCE = 4_096

Terms = Glossary | Mapping[str, str] | str | Path | None


class Translator:
    """A model and its tokenizer.

    Unless `engine` says otherwise, saved weights run on LiteRT, and weights that are only in memory
    on TensorFlow. Either way, a translation comes from the weights as they are now.
    """

    def __init__(
        self,
        model: "TranslationModel | ModelFolder",
        tokenizer: Tokenizer,
        *,
        source: str = UNLABELLED[0],
        target: str = UNLABELLED[1],
        search: SearchSettings | None = None,
        engine: str | None = None,
    ) -> None:
        if engine not in (None, *ENGINES):
            raise NmtError(f"There is no engine {engine!r}. Use {' or '.join(ENGINES)}.")
        self._engine_name = engine
        if isinstance(model, ModelFolder):
            model.trained_weights()
            config = model.config
        elif model.vocabulary_size != tokenizer.size:
            raise NmtError(
                f"The model has {model.vocabulary_size:,} token ids and the tokenizer {tokenizer.size:,}. "
                "Use the tokenizer that the model was trained with."
            )
        else:
            translates, usual = is_translation(source, target), model.default_search()
            if not translates and model.layout != "padded":
                usual = changed(usual, OTHER_TASK_SEARCH)
            config = ModelConfig(
                source, target, model.settings, search or usual, rules_for(tokenizer, source, target, translates)
            )
        self._weights = Weights(model, tokenizer, config)

    @classmethod
    def of(cls, model: "TranslationModel", config: ModelConfig, tokenizer: Tokenizer) -> Self:
        """A model in memory, set up as a folder's `config` describes."""
        translator = cls(model, tokenizer)
        translator._weights = Weights(model, tokenizer, config)
        return translator

    @property
    def weights(self) -> Weights:
        self._weights = self._weights.current()
        return self._weights

    @property
    def config(self) -> ModelConfig:
        return self.weights.config

    @property
    def tokenizer(self) -> Tokenizer:
        return self.weights.tokenizer

    @property
    def model(self) -> "TranslationModel":
        """The Keras model. Asking a loaded translator for it imports TensorFlow."""
        return self.weights.lent_model()

    def translate(self, texts: Iterable[str], beam: int | None = None, glossary: Terms = None) -> list[str]:
        """One translation for each text, which may be a word, a sentence or many lines."""
        return [best.text for best, *_ in self.translate_n_best(texts, 1, beam, glossary)]

    def translate_n_best(
        self, texts: Iterable[str], n_best: int, beam: int | None = None, glossary: Terms = None
    ) -> list[list[Translation]]:
        """Up to `n_best` translations of each text, best first, with their scores."""
        weights = self.weights
        beam = max(n_best, weights.config.search.beam) if beam is None else beam
        _check_beam(beam)
        if not 1 <= n_best <= beam:
            raise NmtError(f"n-best is {n_best}. It must be from 1 to the beam width ({beam}).")
        return self._drive(texts, lambda ids: weights.engine(self._engine_name).search(ids, beam, n_best), glossary)

    def sample(self, texts: Iterable[str], temperature: float = 1.0, seed: int | None = None) -> list[str]:
        """A translation of each text, drawn at random. A lower temperature comes closer to greedy search."""
        return [drawn.text for drawn in self.sample_with_scores(texts, temperature, seed)]

    def sample_with_scores(
        self, texts: Iterable[str], temperature: float = 1.0, seed: int | None = None, glossary: Terms = None
    ) -> list[Translation]:
        if not temperature > 0:
            raise NmtError(f"The temperature is {temperature}. It must be above zero.")
        inspector, random = self.weights.inspector, np.random.default_rng(seed)
        return [one for (one,) in self._drive(texts, lambda ids: inspector.samples(ids, temperature, random), glossary)]

    def exhaustive(self, sentence: str, longest: int, words: str | None = None) -> list[Translation]:
        """Score every translation of up to `longest` tokens, from those in `words` or from all. Best first."""
        tokens = None if words is None else sorted(set(self.tokenizer.target.encode(words)))
        found = self.weights.inspector.exhaustive(self._encoded(sentence, sentence)[0], longest, tokens)
        return [Translation(self.tokenizer.decode(ids), score) for ids, score, _ in found]

    def beam_tree(self, sentence: str, beam: int = 4) -> BeamTree:
        """The hypotheses that the search keeps at each step."""
        _check_beam(beam)
        steps, winner = self.weights.inspector.beam_steps(self._encoded(sentence, sentence)[0], beam)
        pieces = self.tokenizer.target.pieces
        return BeamTree([{tuple(pieces(ids)): step[ids] for ids in step} for step in steps], tuple(pieces(winner)))

    def score(self, sources: Iterable[str], targets: Iterable[str]) -> list[float]:
        """log P(target | source) for each pair of sentences, with no length normalisation."""
        sources, targets = _checked(sources), _checked(targets)
        if len(sources) != len(targets):
            raise NmtError(f"There are {len(sources):,} sources and {len(targets):,} targets. Give one of each.")
        pairs = list(map(self._encoded, sources, targets))
        return self.weights.inspector.log_probabilities([pair[0] for pair in pairs], [pair[1] for pair in pairs])

    def align(self, text: str, translation: str | None = None) -> Alignment:
        """How much each token of a sentence's translation (the model's own, by default) draws on each source token."""
        weights, tokenizer = self.weights, self.tokenizer
        # Paired with itself, a text has a placeholder for each span, as in `translate`.
        source, target = self._encoded(text, text if translation is None else translation)
        if translation is None:
            target = weights.engine(self._engine_name).search([source], weights.config.search.beam)[0][0].ids
        if weights.statistical:
            return weights.statistical.system.align(tokenizer.source.decode(source), tokenizer.decode(target))
        matrix = weights.inspector.attention(source, target)
        return Alignment(tokenizer.source.pieces(source), tokenizer.target.pieces([*target, tokenizer.ids.end]), matrix)

    def _encoded(self, source: str, target: str) -> tuple[list[int], list[int]]:
        """The ids of one pair, uncut, and written as in training."""
        tokenizer, config = self.tokenizer, self.config
        source, target = _checked([source, target])
        ((source, target),) = as_the_model_sees([(source, target)], config.text)
        if config.text.follow_habits:
            source = tokenizer.habits.followed(source, open_ended=False)
        limit = config.search.max_source_tokens if isinstance(config.model, CapstoneSettings) else MAX_TOKENS
        source_ids = _within(limit, tokenizer.encode(source))
        return tokenizer.framed(source_ids), _within(MAX_TOKENS, tokenizer.target.encode(target))

    def _drive(self, texts: Iterable[str], search: Search, glossary: Terms = None) -> list[list[Translation]]:
        config, terms, checked = self._weights.config, self.glossary(glossary), _checked(texts)
        driver = Driver(self._weights.tokenizer, config.text, config.search.max_source_tokens, search)
        groups = (checked[start : start + TEXTS_AT_ONCE] for start in range(0, len(checked), TEXTS_AT_ONCE))
        return [found for group in groups for found in driver.translate(group, terms)]

    def translate_file(
        self,
        input_path: str | Path,
        output_path: str | Path,
        beam: int | None = None,
        glossary: Terms = None,
        *,
        force: bool = False,
        encoding: str | None = None,
    ) -> None:
        """Translate a text file, subtitles or a PO catalogue.

        Args:
            input_path: The file to translate.
            output_path: A new file, the input file, or an existing catalogue to merge into.
            beam: The beam width. By default, the model's.
            glossary: Terms to force.
            force: Whether to replace any other existing file.
            encoding: The legacy encoding of the input and the glossary, such as "cp1252".
        """
        from nmt_keras.documents import translate_file

        terms, config, directory = self.glossary(glossary, encoding), self.config, self.weights.folder
        protected_paths = list_model_files(directory.path) if directory else []
        if terms and terms.path:
            protected_paths.append(terms.path)
        translate_file(
            functools.partial(self.translate, beam=beam, glossary=terms),
            input_path,
            output_path,
            config.target,
            source=config.source,
            force=force,
            encoding=encoding,
            protected_paths=protected_paths,
        )

    def glossary(self, terms: Terms, encoding: str | None = None) -> Glossary | None:
        """Read a file or a mapping of terms once, to use it in many calls. `encoding` is for a file not in UTF-8."""
        if terms is None or isinstance(terms, Glossary):
            return terms
        if isinstance(terms, Mapping):
            return Glossary(terms.items())
        from nmt_keras.corpus import files, read_terms
        from nmt_keras.documents.decoding import is_multibyte_utf8

        path = Path(terms).expanduser().absolute()
        # One `encoding` serves the input and the glossary, and only one of them may need it.
        if encoding:
            file = files.load(path) if path.is_file() else None  # a pipe can be read only once
            if file is None or is_multibyte_utf8(file.rewound().read()):
                encoding = None
        return Glossary(read_terms(terms, self.config.source, self.config.target, encoding=encoding), path)

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write a model folder, for `load` and the `nmt` command. Only `force` replaces files."""
        path, model = Path(path), self.weights.trained_model()
        ModelFolder.check_free(path, force)
        ModelFolder.write(path, self.config, self.tokenizer, model, self.weights.card())

    def export(
        self,
        out: str | Path,
        format: str = "savedmodel",
        *,
        version: int | None = None,
        beam: int | None = None,
        quantize: str | None = None,
        force: bool = False,
    ) -> Path:
        """Write a `savedmodel`, `tflite` or `ctranslate2` export, and return its folder."""
        from nmt_keras.exporters import export

        return export(self, Path(out), format, version, beam, quantize, force)


def list_model_files(directory: Path) -> list[Path]:
    """Return the paths that a model or a run may occupy in `directory`."""
    return [directory / name for name in (*MODEL_FILES, RUN_FILE, SOURCES_FILE)]


def _check_beam(beam: int) -> None:
    if not 1 <= beam <= MAX_BEAM:
        raise NmtError(f"The beam width is {beam}. It must be from 1 to the limit of {MAX_BEAM}.")


def _checked(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise NmtError("Give a list of texts, such as ['A dog runs.'], and not one string.")
    texts = list(texts)
    for number, text in enumerate(texts, start=1):
        if not isinstance(text, str):
            raise NmtError(f"Text {number} is {text!r:.40}, which is not a string.")
        fault = status.input_status(text)
        if fault == status.NOT_UTF8:
            raise NmtError(f"Text {number} is not valid Unicode. Give it as UTF-8.")
        if fault == status.TOO_LONG:
            raise NmtError(f"Text {number} is {fault}. Give a paragraph at a time.")
    return texts


def _within(limit: int, ids: list[int]) -> list[int]:
    if len(ids) > limit:
        raise NmtError(f"A sentence of {len(ids):,} tokens is over the limit of {limit:,}. Give one at a time.")
    return ids


def load(path: str | Path | None = None, engine: str | None = None, **search: Any) -> Translator:
    """Open a model folder or a run folder; with no path, the English-French starter model.

    Keywords change its `search` settings, as in `length_penalty=0`.
    """
    folder = ModelFolder(starter.by_default() if path is None else path, search)
    return Translator(folder, folder.tokenizer, engine=engine)
