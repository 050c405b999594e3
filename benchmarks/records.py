"""Installs the peers, runs them beside us, and writes the tables and the plot of docs/benchmarks.md.

python benchmarks/records.py [PART...] [--europarl CORPUS]

All parts take about five hours on two cores. Each measurement is saved in benchmarks/results/records as it ends, and a
saved one is skipped: delete its file to make it again.
"""

import argparse
from pathlib import Path

import training_records
from commands import measure_commands
from ledger import ROOT
from peers.joey import Joey
from peers.opennmt_tf import OpenNmt
from tables import write_page
from translating_records import measure_savedmodels, measure_translating

PARTS = {
    "throughput": lambda work: training_records.measure_throughput(work, [OpenNmt(work), Joey(work)]),
    "curves": lambda work: training_records.measure_curves(work, [OpenNmt(work), Joey(work)]),
    "corpora": training_records.measure_other_corpora,
    "hours": training_records.measure_hours,
    "translating": measure_translating,
    "savedmodel": lambda work: measure_savedmodels(work, OpenNmt(work)),
    "commands": measure_commands,
    "tables": lambda work: None,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--work", type=Path, default=ROOT / "runs/records", help="for environments and models")
    for name, corpus in training_records.OTHER_CORPORA.items():
        parser.add_argument(f"--{name}", default=corpus, help="its English-French corpus")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    training_records.OTHER_CORPORA.update({name: getattr(options, name) for name in training_records.OTHER_CORPORA})
    for part in options.parts:
        PARTS[part](options.work.absolute())
        write_page()


if __name__ == "__main__":
    main()
