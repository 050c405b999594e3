"""Whether a command goes on with what its folder holds, starts anew, or is refused."""

import zipfile
from pathlib import Path

import msgspec

from nmt_keras import starter
from nmt_keras.config import Settings, changed, flattened
from nmt_keras.errors import NmtError
from nmt_keras.folder import CONFIG_FILE, ModelFolder
from nmt_keras.training.fine_tuning import first_model
from nmt_keras.training.order import Order
from nmt_keras.training.run_folder import CHECKPOINT_FILE, INDEX_FILE, RUN_FILES, Run, has_learned, is_free, stored_run

# It changes how a batch is worked through and not what is learned, so another machine may need another value.
FREE_SETTING = "training.device_tokens"


def run_to_resume(order: Order, read: bool) -> Run | None:
    """None if a new run may start. Unless `read`, a run whose pairs may yet differ is given too."""
    out = order.out
    if out.exists() and not out.is_dir():
        raise NmtError(f"{out} is a file. Give a folder as --out.")
    try:
        if run := _resumable(order, read):
            return run
    except _Occupied as refusal:
        if not order.force:
            raise NmtError(str(refusal)) from None
    if taken := {path.resolve() for path in order.files} & {(out / name).resolve() for name in RUN_FILES}:
        raise NmtError(f"{taken.pop()} is an input, and a new run in {out} would replace it. Choose another folder.")
    return None


def is_done(run: Run, order: Order) -> bool:
    return run.finished and run.budget.covers(order.budget or run.budget)


class _Occupied(Exception):
    """A refusal that --force lifts."""


def _resumable(order: Order, read: bool) -> Run | None:
    out = order.out
    try:
        run = stored_run(out)
        if run and has_learned(out):
            ModelFolder(out)
    except NmtError as error:
        raise _Occupied(f"{error} To train here, replacing it, add --force.") from None
    if run is None:
        if is_free(out):
            return None
        what = "another model" if (out / CONFIG_FILE).exists() and has_learned(out) else "other files"
        raise _Occupied(
            f"{out} holds {what} and is not a training run. Choose a new or empty folder, "
            "or add --force to replace files such as README.md and config.json there."
        )
    learned = has_learned(out)
    if not learned and (run.options != order.options or not (out / INDEX_FILE).exists()):
        return None  # nothing is lost by starting again
    differences = _differences(run, order)
    if read and not differences and not order.has_files_of(run.stamp) and order.fingerprint != run.fingerprint:
        now = f"{order.label} ({sum(map(len, order.data.corpora)):,})"
        differences = [f"other pairs to train or validate on: {run.corpus} as it was ({run.pairs:,} pairs), not {now}"]
    if not learned:
        return None if differences else run
    way_out = f"Choose another folder, with --init {out} to start from its weights, or add --force to replace the run."
    if differences:
        raise _Occupied(f"{out} holds a run with {'; '.join(differences)}. {way_out}")
    if run.is_neural and not is_done(run, order) and not zipfile.is_zipfile(out / CHECKPOINT_FILE):
        raise _Occupied(f"{out / CHECKPOINT_FILE} is missing or cut short. {way_out}")
    return run


def _differences(run: Run, order: Order) -> list[str]:
    """A preset, setting or initial model that the command leaves out is the run's own."""
    compared = {
        "the languages": (f"{run.source} to {run.target}", f"{order.request.source} to {order.request.target}"),
        "the seed": (run.seed, order.seed),
        "the weights": (run.weights or "none", order.weights or "none"),
        "the initial model": (run.init or "none", order.init or run.init or "none"),
        "the preset": (run.preset, order.preset or run.preset),
    }
    is_user_model = order.init != str(starter.FOLDER.resolve())  # an upgrade of the package may replace the starter
    if is_user_model and order.init and order.init == run.init and not first_model(run) and Path(order.init).exists():
        compared["the initial model"] = f"{run.init} as it was", "as it is now"
    if order.preset in (None, run.preset):
        there, here = _values(run.settings), _values(changed(run.settings, order.changes))
        compared |= {f"the setting {key} =": (there[key], here[key]) for key in there if key != FREE_SETTING}
    return [f"{name} {there}, not {here}" for name, (there, here) in compared.items() if there != here]


def _values(settings: Settings) -> dict[str, object]:
    return flattened(msgspec.to_builtins(settings))
