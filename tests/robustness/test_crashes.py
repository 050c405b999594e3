import errno
import random
import signal
import time

import numpy as np
import pytest

import nmt_keras
from nmt_keras.config import TrainingSettings
from nmt_keras.folder import ModelFolder
from nmt_keras.training.budget import Budget, Progress
from nmt_keras.training.optimizer import make_optimizer

pytestmark = pytest.mark.slow

CHECKPOINT = "checkpoints/latest.npz"
SAVE_EVERY_STEP = """
from nmt_keras.runtime import load_tensorflow; load_tensorflow()
from nmt_keras.training import checkpoints; checkpoints.INTERVAL = checkpoints.LONGEST_INTERVAL = 0
"""
# Half of a file is written when the process dies.
DIE_SAVING = """
import os, pathlib
rename = pathlib.Path.replace
def die(draft, path):
    if path.name == {name!r}:
        os.truncate(draft, draft.stat().st_size // 2)
        os.kill(os.getpid(), 9)
    return rename(draft, path)
pathlib.Path.replace = die
"""


def assert_same(job, out, unbroken):
    np.testing.assert_equal(job.state(out), job.state(unbroken))
    np.testing.assert_equal(*(nmt_keras.load(each).model.get_weights() for each in (out, unbroken)))


def step_of(job, out):
    return int(job.state(out)["step"]) if (out / CHECKPOINT).exists() else 0


def test_kills_at_any_moment_change_nothing(job, unbroken, tmp_path):
    chance = random.Random(0)
    for name in ("tokenizer.json", "ids.bin", "model.weights.h5", "latest.npz"):
        job.ended(job.start(tmp_path, before=DIE_SAVING.format(name=name)), -signal.SIGKILL)
        assert list(tmp_path.rglob(f".*.{name}"))
    for _ in range(2):
        step, process = step_of(job, tmp_path), job.start(tmp_path, before=SAVE_EVERY_STEP)
        goal = step + chance.randint(1, 25)
        job.wait_for(process, lambda goal=goal: step_of(job, tmp_path) >= goal)
        time.sleep(chance.uniform(0, 0.05))
        process.kill()
        assert f"Resuming from step {step}\n" in job.ended(process, -signal.SIGKILL)
    messages = job.ended(job.start(tmp_path))
    assert "Resuming from step" in messages and "pairs, such as" not in messages  # the corpus is not read again
    assert_same(job, tmp_path, unbroken)
    assert not list(tmp_path.rglob(".????????.*"))


def test_ctrl_c_and_sigterm_save_a_usable_model(job, unbroken, tmp_path):
    for number, code in ((signal.SIGINT, 1), (signal.SIGTERM, 143)):
        step, process = step_of(job, tmp_path), job.start(tmp_path)
        job.wait_for(process, lambda: len(list(tmp_path.glob("logs/events*"))) > (number == signal.SIGTERM))  # noqa: B023
        if number == signal.SIGINT:
            with pytest.raises(nmt_keras.NmtError, match="Another command is training"):
                nmt_keras.train(job.corpus, source="en", target="fr", out=tmp_path, force=True)
        process.send_signal(number)
        messages = job.ended(process, code)
        assert f"saved at step {step_of(job, tmp_path)}." in messages and step_of(job, tmp_path) > step
        assert len(nmt_keras.load(tmp_path, "tensorflow").translate(["A cat."])) == 1
    (tmp_path / "prepared/ids.bin").write_bytes(b"cut short")
    job.ended(job.start(tmp_path))
    assert_same(job, tmp_path, unbroken)


def test_a_full_disk_is_named_and_spoils_nothing(copy, pairs, monkeypatch):
    def write_half(path, **arrays):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = {name: (copy / name).read_bytes() for name in (CHECKPOINT, "model.weights.h5")}
    monkeypatch.setattr(np, "savez", write_half)
    with pytest.raises(nmt_keras.NmtError, match="disk is full"):
        nmt_keras.train(pairs, source="en", target="fr", out=copy, epochs=8)
    assert {name: (copy / name).read_bytes() for name in before} == before
    assert [path.name for path in (copy / "checkpoints").iterdir()] == ["latest.npz"]


@pytest.mark.parametrize("rate", [1e30, float("nan")])
def test_a_loss_that_is_not_finite_reaches_no_checkpoint(copy, pairs, monkeypatch, rate):
    from nmt_keras.training import checkpoints, schedule

    def spoil(self, batch, logs=None):
        self.model.optimizer.learning_rate = rate if batch >= 3 else 0.001

    monkeypatch.setattr(schedule.Schedule, "on_train_batch_begin", spoil)
    monkeypatch.setattr(checkpoints, "INTERVAL", 0)
    monkeypatch.setattr(checkpoints, "LONGEST_INTERVAL", 0)
    best = (copy / "model.weights.h5").read_bytes()
    with pytest.raises(nmt_keras.NmtError, match="stopped being finite"):
        nmt_keras.train(pairs, source="en", target="fr", out=copy, epochs=50)
    with np.load(copy / CHECKPOINT) as saved:
        assert all(np.isfinite(array).all() for array in saved.values() if array.dtype.kind == "f")
    assert (copy / "model.weights.h5").read_bytes() == best


def test_time_used_and_the_place_in_the_schedule_are_restored(copy):
    def restored(minutes):
        folder, progress = ModelFolder(copy), Progress(Budget(minutes=minutes), steps_per_epoch=1000)
        model = folder.load_model()
        model.compile(make_optimizer(TrainingSettings()))
        model.optimizer.build(model.trainable_variables)
        checkpoints = nmt_keras.callbacks.Checkpoints(folder, progress, 100)
        checkpoints.restore(model)
        return progress, checkpoints

    progress, checkpoints = restored(10)
    progress.resume(step=40, seconds=300, fraction=0.05)  # most of the time went on preparing
    checkpoints.model.stop_training = True
    checkpoints.on_train_batch_end(0, {})
    same, longer = restored(10)[0], restored(20)[0]
    assert (same.step, same.fraction) == (40, 0.05) and 300 < same.seconds < 400
    assert longer.fraction == pytest.approx(0.25, abs=0.08)
