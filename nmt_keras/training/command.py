"""`train`: from corpora to a run folder, new or resumed."""

import contextlib
import enum
import signal
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from nmt_keras import atomic, starter
from nmt_keras.card import model_card
from nmt_keras.config import flattened
from nmt_keras.console import native_logs_hidden
from nmt_keras.corpus import CorpusSpec
from nmt_keras.corpus.pairs import Request
from nmt_keras.corpus.reading import load_corpus
from nmt_keras.errors import NmtError, report_full_disk
from nmt_keras.folder import CARD_FILE, ModelFolder
from nmt_keras.training.budget import Budget
from nmt_keras.training.cluster import Cluster
from nmt_keras.training.fine_tuning import first_card
from nmt_keras.training.opening import opened
from nmt_keras.training.order import Order
from nmt_keras.training.run_folder import Run, stored_run
from nmt_keras.translator import Translator, load


class _Word(enum.IntEnum):
    """From the chief to the other machines."""

    REFUSED = enum.auto()
    TRAIN = enum.auto()
    DONE = enum.auto()


def train(
    *corpora: CorpusSpec,
    source: str,
    target: str,
    out: str | Path,
    preset: str | None = None,
    minutes: float | None = None,
    epochs: int | None = None,
    valid: CorpusSpec | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    weights: Sequence[float] | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    init: str | Path | None = None,
    other_languages: bool = False,
    force: bool = False,
    profile: bool = False,
) -> Translator:
    """Train a translator into the folder `out`, or resume the run that is there.

    A corpus is a path, a name, or rows in memory: tuples, dicts, a DataFrame or a `tf.data.Dataset`.
    `minutes` is the budget of the whole call; `epochs` is the repeatable form. `settings` changes
    the preset, as in {"model.dropout": 0.3}. `init` is a model folder whose weights to start from;
    `other_languages` lets it be one for another pair.
    `weights` gives each corpus its share of the pairs. `force` replaces what `out` holds, unless it can be resumed.
    """
    started = time.monotonic()
    order = Order(
        corpora=tuple(map(load_corpus, corpora)),
        request=Request(source, target, columns, encoding),
        valid=None if valid is None else load_corpus(valid),
        weights=() if weights is None else tuple(map(float, weights)),
        seed=seed,
        preset=preset,
        changes=flattened(settings or {}),
        budget=None if minutes is None and epochs is None else Budget(minutes, epochs),
        init=str(starter.located(init).resolve()) if init else None,
        other_languages=other_languages,
        out=Path(out),
        force=force,
    )
    remedy = "The last checkpoint is whole. Free some space, then run the same command again."
    with native_logs_hidden(), report_full_disk(order.out, remedy), Cluster() as cluster:
        if cluster.is_chief:
            _lead(order, cluster, started, profile)
        else:
            _follow(order.out, cluster, started)
    return load(out)


def _lead(order: Order, cluster: Cluster, started: float, profile: bool) -> None:
    with contextlib.ExitStack() as stack:
        try:
            run = stack.enter_context(opened(order))
            if run and not run.is_neural:
                from nmt_keras.training.counting import count_run

                _close(run, order.out, count_run(run, ModelFolder(order.out), order.data, started))
        except BaseException:
            cluster.exchange(_Word.REFUSED)
            raise
        order.forget_data()
        cluster.exchange(_Word.TRAIN if run and run.is_neural else _Word.DONE)
        if run and run.is_neural:
            from nmt_keras.training.fitting import fit_run

            outcome = fit_run(run, ModelFolder(order.out), cluster, started, profile)
            _close(run, order.out, outcome.facts, finished=not outcome.signal)
            cluster.exchange(_Word.DONE)
            _obey(outcome.signal)


def _follow(out: Path, cluster: Cluster, started: float) -> None:
    from nmt_keras.training.fitting import fit_run

    word = cluster.exchange(0)[0, 0]
    if word == _Word.REFUSED:
        raise NmtError("The chief could not start the run. Its own output says why.")
    if (run := stored_run(out)) is None:
        raise NmtError(f"The chief's run is not in {out}. All machines need the same --out, on a shared disk.")
    if word == _Word.TRAIN:
        outcome = fit_run(run, ModelFolder(out), cluster, started)
        cluster.exchange(0)  # until the model is written
        _obey(outcome.signal)


def _close(run: Run, out: Path, facts: dict[str, str], finished: bool = True) -> None:
    weights = f", weighted {' : '.join(f'{weight:g}' for weight in run.weights)}" if run.weights else ""
    facts = {"Trained on": f"{run.corpus} ({run.pairs:,} pairs{weights})"} | facts
    card = model_card(ModelFolder(out).config, msgspec.structs.asdict(run.settings), facts)
    atomic.write_bytes(out / CARD_FILE, (card + first_card(run)).encode())
    run.changed(finished=finished).save(out)


def _obey(number: int) -> None:
    """Do what the signal asked, now that all is saved."""
    if number == signal.SIGINT:
        raise KeyboardInterrupt
    if number:
        raise SystemExit(128 + number)
