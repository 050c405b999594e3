"""What fine-tuning the starter model gains in a domain and loses on general text, with and without replay.

python benchmarks/fine_tuning.py NTREX TICO19 [CASE...]

NTREX is the common prefix of its English and French files, and TICO19 a directory with all.en-fr.tmx, test.en and
test.fr. The figures are saved and skipped as in records.py.
"""

import argparse
import functools
from pathlib import Path
from typing import Any, NamedTuple

from ledger import ROOT, fresh, recorded
from tables import write_page

import nmt_keras
from nmt_keras.corpus import Pair, read

MISALIGNED_LINES, TICO_TEST_PAIRS, SYNTHETIC_PAIRS = slice(420, 815), 300, 600
CASES = [f"{domain}-{method}" for domain in ("synthetic", "tico19") for method in ("before", "plain", "replay")]


class Domain(NamedTuple):
    train: list[Pair]
    test: list[Pair]
    budget: dict[str, int]


def load_domain(name: str, tico_directory: Path) -> Domain:
    if name == "synthetic":
        train, test = (read("synthetic", "en", "fr", split=split) for split in ("train", "test"))
        return Domain(train[:SYNTHETIC_PAIRS], test, {"epochs": 6})
    published = read(tico_directory / "test", "en", "fr")
    test = published[-TICO_TEST_PAIRS:]
    excluded = {pair.source for pair in (*published[MISALIGNED_LINES], *test)}
    units = read(tico_directory / "all.en-fr.tmx", "en", "fr")
    return Domain([pair for pair in units if pair.source not in excluded], test, {"minutes": 10})


def measure_case(case: str, ntrex: str, tico_directory: Path) -> dict[str, Any]:
    name, method = case.split("-")
    domain, translator = load_domain(name, tico_directory), nmt_keras.load("starter")
    if method != "before":
        settings = {"training.replay_weight": 0} if method == "plain" else {}
        options = {"init": "starter", "out": fresh(ROOT / "runs/fine-tuning" / case), "settings": settings}
        translator = nmt_keras.train(domain.train, source="en", target="fr", **options, **domain.budget)
    test_sets = {"domain": domain.test, "tatoeba": "tatoeba:test", "ntrex": ntrex}
    scores = {key: nmt_keras.evaluate(translator, pairs, ter=False).bleu for key, pairs in test_sets.items()}
    return {"pairs": len(domain.train), "bleu": scores}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ntrex")
    parser.add_argument("tico19", type=Path)
    parser.add_argument("cases", nargs="*", metavar="CASE", default=CASES, help=", ".join(CASES))
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    for case in options.cases:
        print(recorded(f"fine-tuning-{case}", functools.partial(measure_case, case, options.ntrex, options.tico19)))
    write_page()


if __name__ == "__main__":
    main()
