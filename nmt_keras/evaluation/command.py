"""`evaluate` and `compare`: translate a test set, and score the results."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nmt_keras.config import CapstoneSettings
from nmt_keras.corpus import CorpusSpec
from nmt_keras.corpus.languages import language_of
from nmt_keras.corpus.pairs import Request
from nmt_keras.errors import NmtError
from nmt_keras.evaluation.accuracy import accuracies
from nmt_keras.evaluation.comparison import Comparison
from nmt_keras.evaluation.overlap import overlap
from nmt_keras.evaluation.references import Lines, References
from nmt_keras.evaluation.result import Result
from nmt_keras.text.training_text import as_the_model_sees
from nmt_keras.translator import Translator


def evaluate(system: Translator | Lines, corpus: CorpusSpec, **options: Any) -> Result:
    """Score a translator, a file of translations or a list of them. The options are those of `compare`."""
    folder = system.weights.folder if isinstance(system, Translator) else None
    name = folder.path.name if folder else "Translations"
    return compare({name: system}, corpus, **options)[name]


def compare(
    systems: Mapping[str, Translator | Lines],
    corpus: CorpusSpec,
    *,
    references: Sequence[Lines] = (),
    source: str | None = None,
    target: str | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    beam: int | None = None,
    tokenize: str | None = None,
    ter: bool = True,
) -> Comparison:
    """Score each, and test it against the first. A bare corpus name means its test split.

    `references` are further ones, each a file or a list with a line for each pair. Languages default to the models'.
    `encoding` is that of all the text files that have no byte order mark.
    """
    if not isinstance(systems, Mapping):
        raise NmtError('Give each system a name, as in {"ours": translator, "theirs": "theirs.fr"}.')
    if not systems:
        raise NmtError("There is nothing to score. Give --model, or a file as --translations.")
    configs = [system.config for system in systems.values() if isinstance(system, Translator)]
    source = source or _shared([config.source for config in configs], "from")
    target = target or _shared([config.target for config in configs], "to")
    more = [references] if isinstance(references, str | Path) else references
    test = References(corpus, Request(source, target, columns, encoding), more, tokenize)
    # Files are read first, so that a wrong one is refused before the slow work.
    given = {name: test.lined_up(each) for name, each in systems.items() if not isinstance(each, Translator)}
    results = [
        _translated(name, each, test, beam) if isinstance(each, Translator) else Result(name, test, given[name])
        for name, each in systems.items()
    ]
    return Comparison(results if ter else [replace(result, metrics=("BLEU", "chrF")) for result in results])


def _shared(labels: list[str], option: str) -> str:
    if not labels:
        raise NmtError("A file of translations does not say its languages. Give --from and --to.")
    if len({language_of(label) or label for label in labels}) > 1:
        raise NmtError(f"The models translate {option} {' and '.join(dict.fromkeys(labels))}. Choose with --{option}.")
    return labels[0]


def _translated(name: str, translator: Translator, test: References, beam: int | None) -> Result:
    translator.translate(test.sources[:1], beam)  # loading is not part of the speed
    started = time.perf_counter()
    translations = translator.translate(test.sources, beam)
    speed = len(translations) / (time.perf_counter() - started)
    result = Result(name, test, translations, speed, overlap(translator.weights.folder, test.pairs))
    if isinstance(translator.config.model, CapstoneSettings):
        pairs = as_the_model_sees(test.pairs, translator.config.text)
        found = accuracies(translator.weights.model, translator.tokenizer, pairs)
        result.accuracy, result.accuracy_without_padding = found
    return result
