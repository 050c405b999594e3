"""Training on Multi30k: throughput, BLEU against time, and the best that an hour gives."""

import functools
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from ledger import fresh, recorded
from peers.base import CORPUS, Peer, Recipe
from subject import Subject

RATES = (0.002, 0.004, 0.008)
WARMUPS = (300, 150, 600)
PEER_SECONDS = 600
OUR_MINUTES = (1, 2, 3)
ENDLESS = 10**6  # steps
# The peers can tie a recurrent model's output to its embedding only at the full width.
SAME_MODEL = {"tiny": [], "bahdanau": ["--set=model.embedding=256"], "luong": ["--set=model.embedding=256"]}
TIMED_SECONDS, TURNS = 45, 3
OTHER_CORPORA = {"tatoeba": "tatoeba", "europarl": "europarl"}  # the second is the prefix of two files


def tuned(peer: Peer) -> Recipe:
    """By the validation BLEU of short runs: the rate, then the warm-up, then the second-best rate again."""

    def trial(recipe: Recipe) -> float:
        name = f"trial-{peer.name}-{recipe.learning_rate}-{recipe.warmup}"

        def measure() -> dict[str, Any]:
            run = fresh(peer.folder / name)
            peer.train(run, "tiny", recipe, peer.trial_steps)
            (translations,) = peer.translations(run, last_only=True).values()
            return {"bleu": peer.pieces.bleu(translations)}

        return recorded(name, measure)["bleu"]

    *_, second, first = sorted((Recipe(rate, WARMUPS[0]) for rate in RATES), key=trial)
    best = max((first._replace(warmup=warmup) for warmup in WARMUPS), key=trial)
    return max(best, second._replace(warmup=best.warmup), key=trial)


def peer_run(peer: Peer) -> tuple[Path, float]:
    """Ten minutes with the best recipe, and when they began."""
    recipe, run = tuned(peer), peer.folder / "curve"
    if not (clock := run / "started").exists():
        fresh(run)
        started = time.time()
        peer.train(run, "tiny", recipe, ENDLESS, PEER_SECONDS, peer.fastest_batch)
        clock.write_text(str(started))
    return run, float(clock.read_text())


def peer_curve(peer: Peer) -> dict[str, Any]:
    """The time is the training command's alone: checkpoints are scored after it has been stopped."""
    run, started = peer_run(peer)
    points = sorted((moment - started, peer.pieces.bleu(file)) for moment, file in peer.translations(run).items())
    return {"recipe": tuned(peer)._asdict(), "tokens_per_second": statistics.median(peer.speeds(run)), "points": points}


def train_command(run: Path, target: str, *options: str, corpus: str = CORPUS) -> list[str]:
    return [sys.executable, "-m", "nmt_keras", "train", corpus, "--from=en", f"--to={target}", f"--out={run}", *options]


def logged_speeds(log: str) -> list[float]:
    return [float(speed.replace(",", "")) for speed in re.findall(r"([\d,]+) tokens/s", log)]


def trained(work: Path, preset: str, *changes: str) -> Path:
    """Eight epochs of English-French. Where that is done already, the command does nothing."""
    run, options = work / "-".join([preset, *changes]), (f"--set={change}" for change in changes)
    subprocess.run(train_command(run, "fr", f"--preset={preset}", "--epochs=8", *options), check=True)
    return run


def other_run(work: Path, name: str, precision: str) -> Path:
    run, options = work / f"{name}-{precision}", ("--minutes=3", f"--set=training.precision={precision}")
    if not (log := run.with_suffix(".log")).exists():
        command = train_command(fresh(run), "fr", *options, corpus=OTHER_CORPORA[name])
        log.write_text(subprocess.run(command, check=True, capture_output=True, text=True).stderr, "utf-8")
    return run


def our_run(work: Path, target: str, minutes: int, *splits: str) -> dict[str, float]:
    """The whole command, with nothing but the budget set."""
    run, started = fresh(work / f"en-{target}-{minutes}"), time.perf_counter()
    subprocess.run(train_command(run, target, f"--minutes={minutes}"), check=True)
    result = {"seconds": time.perf_counter() - started}
    for split in splits:
        subject = Subject(str(run), f"{CORPUS}:{split}")
        result[split] = subject.bleu(subject.translator.translate(subject.sources))
    return result


def throughput(work: Path, peers: list[Peer], preset: str) -> dict[str, float]:
    """Target tokens a second, without padding, as each toolkit logs it once it has warmed up."""

    def ours() -> list[float]:
        options = f"--preset={preset}", "--epochs=1", "--set=model.dropout=0.1", *SAME_MODEL[preset]
        command = train_command(fresh(work / f"throughput-{preset}"), "fr", *options)
        return logged_speeds(subprocess.run(command, check=True, capture_output=True, text=True).stderr)

    def theirs(peer: Peer) -> list[float]:
        run = fresh(peer.folder / f"throughput-{preset}")
        peer.train(run, preset, Recipe(RATES[0], WARMUPS[0]), ENDLESS, TIMED_SECONDS, peer.fastest_batch)
        return peer.speeds(run)

    toolkits = {"nmt-keras": ours} | {peer.name: functools.partial(theirs, peer) for peer in peers}
    turns: dict[str, list[float]] = {name: [] for name in toolkits}
    for _ in range(TURNS):
        for name, logged in toolkits.items():
            speeds = logged()
            turns[name].append(statistics.median(speeds[1:] or speeds))
        # A peer at under half the speed of both others needs no more turns.
        second = sorted(map(max, turns.values()))[-2]
        toolkits = {name: logged for name, logged in toolkits.items() if 2 * max(turns[name]) > second}
    return {name: statistics.median(speeds) for name, speeds in turns.items()}


def measure_throughput(work: Path, peers: list[Peer]) -> None:
    for preset in SAME_MODEL:
        recorded(f"throughput-{preset}", functools.partial(throughput, work, peers, preset))


def measure_curves(work: Path, peers: list[Peer]) -> None:
    for peer in peers:
        recorded(f"curve-{peer.name}", functools.partial(peer_curve, peer))
    for minutes in OUR_MINUTES:
        recorded(f"minutes-{minutes}", functools.partial(our_run, work, "fr", minutes, "valid"))


def measure_other_corpora(work: Path) -> None:
    def measure(name: str, precision: str) -> dict[str, float]:
        run = other_run(work, name, precision)
        subject = Subject(str(run), str(run / "valid.tsv"))
        return {
            "tokens_per_second": statistics.median(logged_speeds(run.with_suffix(".log").read_text("utf-8"))),
            "bleu": subject.bleu(subject.translator.translate(subject.sources)),
        }

    for name in OTHER_CORPORA:
        for precision in ("auto", "float32"):
            recorded(f"corpus-{name}-{precision}", functools.partial(measure, name, precision))


def measure_hours(work: Path) -> None:
    for target in ("de", "fr"):
        recorded(f"hour-{target}", functools.partial(our_run, work, target, 60, "valid", "test2016", "test2017"))
