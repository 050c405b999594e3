"""Error and warning rates of the direction check, on correct and on swapped samples of Tatoeba and Multi30k."""

import random
from collections import Counter

from nmt_keras import corpus
from nmt_keras.corpus.direction import find_mismatch
from nmt_keras.corpus.pairs import Request

CORPORA = [("tatoeba", "fr"), ("tatoeba", "es"), ("tatoeba", "ja"), ("tatoeba", "zh"), ("multi30k", "de")]
SAMPLE_SIZES = (3, 5, 10, 20, 100)
TRIAL_COUNT = 50  # for each corpus and sample size
PUNCTUATION = ".!?¡¿。！？ \u202f"

type Pairs = list[tuple[str, str]]


def extract_terms(pairs: Pairs) -> Pairs:
    """Return the pairs of one or two English words, written as in a glossary."""
    short_pairs = (pair for pair in pairs if len(pair[0].split()) <= 2)
    return [(source.lower().strip(PUNCTUATION), target.lower().strip(PUNCTUATION)) for source, target in short_pairs]


def classify_sample(sample: Pairs, source: str, target: str) -> str:
    mismatch = find_mismatch(sample, Request(source, target))
    return "accepted" if mismatch is None else "error" if mismatch.is_certain else "warning"


def print_rates(kind: str, corpora: list[tuple[str, Pairs]]) -> None:
    rng = random.Random(0)
    for size in SAMPLE_SIZES:
        samples = [(target, rng.sample(pairs, size)) for target, pairs in corpora for _ in range(TRIAL_COUNT)]
        correct = Counter(classify_sample(sample, "en", target) for target, sample in samples)
        swapped = Counter(classify_sample(sample, target, "en") for target, sample in samples)
        rates = (f"{swapped[result] / len(samples):.0%}" for result in ("error", "warning"))
        print(f"| {size} {kind} | {len(samples) - correct['accepted']} of {len(samples)} | {' | '.join(rates)} |")


def main() -> None:
    sentences: list[tuple[str, Pairs]] = [(target, [*corpus.read(name, "en", target)]) for name, target in CORPORA]
    terms = [(target, extract_terms(pairs)) for target, pairs in sentences]
    print("| Sample | Correct: errors or warnings | Swapped: errors | Swapped: warnings |\n|---|---|---|---|")
    print_rates("sentences", sentences)
    print_rates("terms", [(target, pairs) for target, pairs in terms if len(pairs) >= max(SAMPLE_SIZES)])


if __name__ == "__main__":
    main()
