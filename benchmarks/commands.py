"""Each command and Python call, for each family of model, on a small input and on one a hundred times as large."""

import functools
import shutil
import subprocess
import sys
from pathlib import Path

from ledger import fresh, recorded
from peers.base import CORPUS
from training_records import trained

import nmt_keras

FAMILIES = ("tiny", "gnmt", "capstone-final", "statistical")
NMT = (sys.executable, "-m", "nmt_keras")
LANGUAGES = ("--from=en", "--to=fr")
PAIRS, LINES = (290, 29_000), (10, 1_000)
# Each prints the seconds of its call alone.
PYTHON = """
import sys, time, nmt_keras
translator = nmt_keras.load(sys.argv[1])
sources, targets = zip(*(line.split("\\t") for line in open(sys.argv[2]).read().splitlines()))
{before}
started = time.perf_counter()
{call}
print(time.perf_counter() - started)
"""
ONE_BY_ONE = "[translator.translate([source]) for source in sources]"
ON_TENSORFLOW = "translator = nmt_keras.load(sys.argv[1], 'tensorflow'); translator.model"
CALLS = {
    "`translate`, one by one": ("", ONE_BY_ONE),
    "The same, after `score`": ("translator.score(['a'], ['b'])", ONE_BY_ONE),
    "`score`": ("translator.model", "translator.score(sources, targets)"),
    "Validation": (ON_TENSORFLOW, "translator.translate(sources, 1)"),
}

# A process's peak memory starts from its parent's, so each command gets a small parent.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(time.perf_counter() - started, usage.ru_maxrss >> 10)
sys.exit(status > 0)
"""

Cost = tuple[float, int]  # seconds, and peak memory in MB


def cost(*command: str | Path, own_clock: bool = False) -> Cost:
    printed = subprocess.run([sys.executable, "-c", LAUNCHER, *command], check=True, capture_output=True).stdout.split()
    return float(printed[-3 if own_clock else -2]), int(printed[-1])


def write_inputs(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for split, counts in (("train", PAIRS), ("valid", LINES)):
        pairs = nmt_keras.corpus.evaluation_data(f"{CORPUS}:{split}", "en", "fr")
        for count in counts:
            sources = [source for source, _ in pairs[:count]]
            cues = (f"{n}\n00:00:01,000 --> 00:00:02,000\n{source}\n" for n, source in enumerate(sources, start=1))
            (folder / f"{count}.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs[:count]), "utf-8")
            (folder / f"{count}.txt").write_text("\n".join(sources), "utf-8")
            (folder / f"{count}.srt").write_text("\n".join(cues), "utf-8")


def family_costs(work: Path, preset: str) -> dict[str, list[Cost]]:
    model, inputs, out = trained(work, preset), work / "inputs", work / "scratch"
    neural = nmt_keras.load(model).weights.statistical is None
    translate = (*NMT, "translate", "--model", model)
    cost(*translate, "Hello.")  # builds a stale .tflite
    costs = {"`nmt translate Hello.`": [cost(*translate, "Hello.")]}
    for label, ending in (("`nmt translate`, text", "txt"), ("`nmt translate`, subtitles", "srt")):
        files = ((inputs / f"{count}.{ending}", inputs / f"out.{ending}") for count in LINES)
        costs[label] = [cost(*translate, "--force", "--input", source, "--output", target) for source, target in files]
    costs["`nmt evaluate`"] = [
        cost(*NMT, "evaluate", inputs / f"{count}.tsv", "--no-ter", "--model", model) for count in LINES
    ]
    for label, (before, call) in list(CALLS.items())[: None if neural else 1]:
        program = PYTHON.format(before=before, call=call)
        costs[label] = [cost(sys.executable, "-c", program, model, inputs / f"{n}.tsv", own_clock=True) for n in LINES]
    if neural:
        train = (*NMT, "train", *LANGUAGES, f"--preset={preset}", "--minutes=0.001")
        costs["`nmt train`, a run of one step"] = [
            cost(*train, inputs / f"{n}.tsv", "--out", fresh(out)) for n in PAIRS
        ]
        for name in ("savedmodel", "tflite"):
            costs[f"`nmt export`, {name}"] = [cost(*NMT, "export", model, "--format", name, "--out", fresh(out))]
    shutil.rmtree(out, ignore_errors=True)
    return costs


def common_costs(work: Path) -> dict[str, list[Cost]]:
    corpus = [cost(*NMT, "corpus", work / f"inputs/{count}.tsv", *LANGUAGES) for count in PAIRS]
    return {"`nmt --help`": [cost(*NMT, "--help")], "`nmt corpus`": corpus}


def measure_commands(work: Path) -> None:
    write_inputs(work / "inputs")
    recorded("commands-any", functools.partial(common_costs, work))
    for preset in FAMILIES:
        recorded(f"commands-{preset}", functools.partial(family_costs, work, preset))
