"""Language identification of a sample of cells, with py3langid's naive Bayes model."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nmt_keras.console import say
from nmt_keras.corpus.languages import language_of

MAX_CELL_LENGTH = 200  # characters; the rest of a cell is not scored
MIN_MARGIN = 4.0  # log-likelihood ratio, in nats, below which a cell is no evidence
MIN_AGREEMENT = 0.8  # fraction of the sample

# Markup, placeholders, URLs, identifiers and numbers resemble English in any language.
_NON_LINGUISTIC = re.compile(r"<[^<>]*>|\{[^{}]*\}|\S*(?:[\d_@%&=\\]|://)\S*", re.ASCII)
_UNSPACED_SCRIPT = re.compile("([\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef]+)")
_MODEL_LABELS = {"nb": "no", "fil": "tl"}


class Identification(NamedTuple):
    language: str | None  # None unless it leads the second language by MIN_MARGIN
    log_likelihoods: dict[str, float]  # the most likely language first


def get_model_label(label: str) -> str:
    """Return py3langid's code for a language label such as `fr-CA` or `French`."""
    return _MODEL_LABELS.get(language_of(label), language_of(label))


def extract_words(cell: str) -> str:
    """Return the natural-language part of the start of `cell`, or "" if it has no letters."""
    text = _UNSPACED_SCRIPT.sub(r" \1 ", cell[:MAX_CELL_LENGTH])
    text = " ".join(_NON_LINGUISTIC.sub(" ", text).split())
    return text if any(map(str.isalpha, text)) else ""


@functools.cache
def _load_model() -> bool:
    """Return whether py3langid has loaded its model, which it unpacks in the temporary directory."""
    import py3langid

    try:
        py3langid.rank("")
    except OSError as error:
        say(
            f"Warning: the languages of the columns are not checked ({error}). "
            "The language identifier needs 70 MB in a writable temporary directory (TMPDIR)."
        )
        return False
    return True


@functools.lru_cache(maxsize=512)
def identify_language(text: str) -> Identification:
    import py3langid

    if not _load_model():
        return Identification(None, {"und": 0.0})
    # The model's n-grams include the spaces at word boundaries.
    ranking = py3langid.rank(f" {text} ")
    (language, best), (_, second) = ranking[:2]
    return Identification(language if best - second >= MIN_MARGIN else None, dict(ranking))


def find_dominant_language(texts: Sequence[str]) -> str | None:
    """Return the language of at least MIN_AGREEMENT of `texts`, if there is one."""
    counts = Counter(identify_language(text).language for text in texts)
    return next((language for language, count in counts.items() if count >= MIN_AGREEMENT * len(texts)), None)


def compute_language_fraction(texts: Sequence[str], language: str) -> float:
    """Return the fraction of `texts` for which `language` is within MIN_MARGIN of the most likely language."""
    scores = [identify_language(text).log_likelihoods for text in texts]
    return sum(max(score.values()) - score.get(language, -float("inf")) < MIN_MARGIN for score in scores) / len(texts)


def compute_direction_scores(pairs: Sequence[tuple[str, str]], source: str, target: str) -> list[float]:
    """Return the log-likelihood ratio of (source, target) to (target, source) for each pair.

    The list is empty if the model lacks either language.
    """
    scores = []
    for pair in pairs:
        first, second = (identify_language(text).log_likelihoods for text in pair)
        if source in first and target in first:
            scores.append((first[source] - first[target]) - (second[source] - second[target]))
    return scores
