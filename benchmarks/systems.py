"""Every preset on tokenised Multi30k English-French, as one table and a plot of BLEU by source length.

python benchmarks/systems.py [PRESET...] [--processor NAME]

Each row is saved as it ends, in benchmarks/results/systems, and a finished row is skipped. Delete a row's file, and
its folder under --runs, to measure it again. The table in docs/systems.md is rewritten from the saved rows.
"""

import argparse
import json
import platform
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from ledger import ROOT
from peers.base import CORPUS
from subject import Subject, speed
from training_records import train_command

from nmt_keras import presets
from nmt_keras.drawing import svg

RESULTS = ROOT / "benchmarks/results/systems"
PAGE = ROOT / "docs/systems.md"
PLOT = ROOT / "docs/bleu-by-length.svg"
HISTORY = (
    *("dictionary", "statistical"),
    *(f"capstone-{name}" for name in ("simple", "embed", "bidirectional", "encdec", "final")),
    *("rnn", "cho", "sutskever", "bahdanau", "luong", "gnmt", "tiny", "mobile", "small", "base"),
)
MINUTES = {"bahdanau": 30, "luong": 30}  # and 10 for the others
LENGTHS = {
    "1-9": range(1, 10),
    "10-12": range(10, 13),
    "13-15": range(13, 16),
    "16-19": range(16, 20),
    "20+": range(20, 999),
}
PLOTTED = ("statistical", "cho", "sutskever", "bahdanau", "luong", "tiny")


def measure(name: str, runs: Path) -> dict[str, Any]:
    run = runs / name
    if run.exists():
        sys.exit(f"{run} is left from an unfinished row, whose time is unknown. Delete it.")
    options = ["--preset", name, "--minutes", str(MINUTES.get(name, 10))]
    if name.startswith("capstone"):  # the references have punctuation
        options += ["--set", "tokenizer.strip_punctuation=false"]
    started = time.perf_counter()
    subprocess.run(train_command(run, "fr", *options), check=True)
    seconds = time.perf_counter() - started

    subject = Subject(str(run), CORPUS, rounds=1)
    translator, sources = subject.translator, subject.sources
    rate = statistics.median(speed(translator.translate, [sources]) for _ in range(3))
    translations = translator.translate(sources)
    by_length = {}
    for label, words in LENGTHS.items():
        rows = [
            row for row in zip(sources, translations, subject.references, strict=True) if len(row[0].split()) in words
        ]
        by_length[label] = subject.scorer.score([row[1] for row in rows], [row[2] for row in rows]).bleu
    tables = translator.weights.statistical
    return {
        "bleu": subject.bleu(translations),
        "parameters": tables.system.parameters if tables else translator.model.count_params(),
        "training_seconds": seconds,
        "sentences_per_second": rate,
        "bleu_by_length": by_length,
    }


def write_table(rows: dict[str, Any]) -> None:
    lines = ["| Preset | BLEU | Parameters | Training | Sentences/s | Processor |", "|---|---|---|---|---|---|"]
    lines += [
        f"| `{name}` | {row['bleu']:.1f} | {row['parameters']:,} | {row['training_seconds'] / 60:.1f} min "
        f"| {row['sentences_per_second']:,.0f} | {row['processor']} |"
        for name, row in rows.items()
    ]
    if missing := [f"`{name}`" for name in HISTORY if name not in rows]:
        lines += ["", f"Not measured yet: {', '.join(missing)}."]
    if len(rows.keys() & PLOTTED) > 1:
        draw(rows)
        lines += ["", f"![BLEU by source length]({PLOT.name})"]
    table = "<!-- table -->\n" + "\n".join(lines) + "\n<!-- end -->"
    PAGE.write_text(re.sub("(?s)<!-- table -->.*<!-- end -->", table, PAGE.read_text("utf-8")), "utf-8")


def draw(rows: dict[str, Any]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for name in (name for name in PLOTTED if name in rows):
        axes.plot(list(LENGTHS), list(rows[name]["bleu_by_length"].values()), marker="o", label=name)
    axes.set(xlabel="Words in the source", ylabel="BLEU on test2016")
    axes.legend()
    PLOT.write_text(svg(figure), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=HISTORY)
    parser.add_argument("--runs", type=Path, default=ROOT / "runs/systems")
    parser.add_argument("--processor", default=platform.machine(), help="its name in the table")
    options = parser.parse_args()
    assert set(HISTORY) == set(presets.names())
    RESULTS.mkdir(parents=True, exist_ok=True)
    files = {name: RESULTS / f"{name}.json" for name in HISTORY}
    for name in options.presets:
        if not files[name].exists():
            row = measure(name, options.runs) | {"processor": options.processor}
            files[name].write_text(json.dumps(row, indent=2) + "\n")
        write_table({name: json.loads(file.read_text()) for name, file in files.items() if file.exists()})


if __name__ == "__main__":
    main()
