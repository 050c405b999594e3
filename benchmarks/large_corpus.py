"""Peak memory and preparation time on a corpus, and on one ten times as large.

python benchmarks/large_corpus.py europarl --pairs 260000

The corpus's pairs are repeated as needed, each with its own number in front, so that all are distinct. Each command
trains up to its first checkpoint, is stopped, and is then resumed.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nmt_keras.corpus.pairs import Request
from nmt_keras.corpus.reading import spooled
from nmt_keras.training.run_folder import CHECKPOINT_FILE


def write_corpus(corpus: str, count: int, prefix: Path) -> None:
    pairs = spooled(corpus, Request("en", "fr"))
    repeated = itertools.islice(itertools.chain.from_iterable(itertools.repeat(pairs)), count)
    with prefix.with_suffix(".en").open("w", encoding="utf-8") as english:  # noqa: SIM117
        with prefix.with_suffix(".fr").open("w", encoding="utf-8") as french:
            for number, (source, target) in enumerate(repeated, start=10_000_000):
                english.write(f"{number} {source}\n")
                french.write(f"{number} {target}\n")


def measure(prefix: Path, run: Path) -> tuple[float, int]:
    """Seconds until the model is announced, and peak memory in MB up to a checkpoint."""
    command = ["train", str(prefix), "--from=en", "--to=fr", "--preset=tiny", "--epochs=1", "--out", str(run)]
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "nmt_keras", *command], stderr=subprocess.PIPE, text=True)
    for line in process.stderr or ():
        print(f"{time.perf_counter() - started:5.0f} s  {line}", end="", file=sys.stderr)
        if line.startswith("Device:"):
            break
    else:
        sys.exit("Training did not start.")
    seconds = time.perf_counter() - started
    while not (run / CHECKPOINT_FILE).exists() and process.poll() is None:
        time.sleep(0.2)
    process.kill()
    return seconds, os.wait4(process.pid, 0)[2].ru_maxrss >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--pairs", type=int, default=260_000)
    options = parser.parse_args()
    print("| Pairs | Peak memory | Preparation | On resuming | Token ids on disk |\n|---|---|---|---|---|")
    for count in (options.pairs, 10 * options.pairs):
        with tempfile.TemporaryDirectory() as scratch:
            prefix, run = Path(scratch, "corpus"), Path(scratch, "run")
            write_corpus(options.corpus, count, prefix)
            (first, memory), (again, _) = measure(prefix, run), measure(prefix, run)
            disk = sum(path.stat().st_size for path in (run / "prepared").iterdir()) >> 20
            print(f"| {count:,} | {memory:,} MB | {first:.0f} s | {again:.0f} s | {disk:,} MB |", flush=True)


if __name__ == "__main__":
    main()
