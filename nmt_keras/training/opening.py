"""From a command to a locked run folder that is ready for the first step."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from nmt_keras import presets
from nmt_keras.config import NeuralSettings, changed
from nmt_keras.console import say
from nmt_keras.errors import NmtError
from nmt_keras.folder import ModelFolder
from nmt_keras.runtime import load_tensorflow
from nmt_keras.training.fine_tuning import check_languages
from nmt_keras.training.mixing import epoch_counts
from nmt_keras.training.order import Order
from nmt_keras.training.preparing import prepared, start_run, write_tokens
from nmt_keras.training.replay import prepare_replay_data
from nmt_keras.training.resuming import is_done, run_to_resume
from nmt_keras.training.run_folder import Run, locked, replacing, stored_run


@contextlib.contextmanager
def opened(order: Order) -> Iterator[Run | None]:
    """None if the run is done already."""
    run = run_to_resume(order, read=False)  # this refuses what it can before the slow work
    if run is None:
        _new_preset(order)
    with contextlib.ExitStack() as stack:
        if not (run and is_done(run, order) and order.has_files_of(run.stamp)):
            stack.enter_context(locked(order.out))
            run = run_to_resume(order, read=True)
        if run and is_done(run, order):
            say(f"{order.out} has finished its {run.budget}. Give a larger budget to train on, or another folder.")
            yield None
            return
        if run is None and order.force:
            stack.enter_context(replacing(order.out))
        run = _resumed(run, order) if run else _started(order)
        if run.is_neural and not prepared(ModelFolder(order.out)):
            write_tokens(order, run)
        if run.init:
            prepare_replay_data(order, run)
        yield run


def _resumed(run: Run, order: Order) -> Run:
    settings = changed(run.settings, order.changes)
    run = run.changed(budget=order.budget or run.budget, settings=settings, stamp=order.stamp, finished=False)
    run = run.changed(user_keys=tuple(dict.fromkeys([*run.user_keys, *order.changes])))
    run.save(order.out)
    return run


def _started(order: Order) -> Run:
    preset, is_neural = _new_preset(order)
    epoch_counts(list(map(len, order.data.corpora)), order.weights)  # refuses an epoch past the limit
    if not is_neural:
        return start_run(order, preset, gpu=False)
    load_tensorflow()
    from nmt_keras.training.hardware import gpus

    return start_run(order, preset, gpu=bool(gpus()))


def _new_preset(order: Order) -> tuple[str | None, bool]:
    """The preset that is named or inherited, and whether it is neural. Settings that do not fit it are refused."""
    name = order.preset
    if order.init:
        check_languages(order, ModelFolder(order.init))
    if order.init and (origin := stored_run(Path(order.init))):
        if name not in (None, origin.preset):
            raise NmtError(f"{order.init} has the shape of the preset {origin.preset}, not {name}. Leave --preset out.")
        name = origin.preset
    settings = changed(presets.preset(name or "tiny"), order.changes)
    if not order.init and (settings.training.replay_weight or settings.training.replay_text):
        raise NmtError("training.replay_weight and training.replay_text apply only to fine-tuning. Add --init MODEL.")
    is_neural = isinstance(settings.model, NeuralSettings)
    if order.weights and not is_neural:
        raise NmtError(f"The preset {name} counts each pair once, and has no use for weights.")
    return name, is_neural
