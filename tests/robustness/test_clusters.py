import json
import re
import signal
import socket

import numpy as np
import pytest

import nmt_keras

pytestmark = pytest.mark.slow

NO_DROPOUT = "--set=model.dropout=0"
TWO_DEVICES = """
from nmt_keras.runtime import load_tensorflow; load_tensorflow()
import tensorflow as tf
tf.config.set_visible_devices([], "GPU")
(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
"""
WRITE_NOTHING = """
import sys
def refuse(event, arguments):
    if event == "open" and str(arguments[0]).startswith({out!r}) and arguments[2] & 3:
        raise SystemExit(f"A worker wrote {{arguments[0]}}")
sys.addaudithook(refuse)
"""


@pytest.fixture(scope="module")
def alone(job, tmp_path_factory):
    out = tmp_path_factory.mktemp("alone")
    job.ended(job.start(out, NO_DROPOUT))
    return out


def assert_follows(job, out, alone):
    ours, theirs = (job.curve(each, "train/loss") for each in (out, alone))
    assert ours.keys() == theirs.keys() and max(theirs.values()) > 1.5 * min(theirs.values())
    np.testing.assert_allclose([ours[step] for step in theirs], list(theirs.values()), rtol=0.02)
    ours, theirs = (job.curve(each, "train/gradient_norm")[10] for each in (out, alone))
    assert ours == pytest.approx(theirs, rel=0.01)


def workers(job, out, *more):
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
        cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in (one, two)]}
    return [
        job.start(
            out,
            NO_DROPOUT,
            *more,
            before=WRITE_NOTHING.format(out=str(out)) if index else "",
            env={"TF_CONFIG": json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})},
        )
        for index in (0, 1)
    ]


def test_two_devices_that_accumulate_follow_one_that_does_not(job, alone, tmp_path):
    messages = job.ended(job.start(tmp_path, NO_DROPOUT, "--set=training.device_tokens=150", before=TWO_DEVICES))
    assert re.search(r"x 2, \w+, \d passes", messages)
    assert_follows(job, tmp_path, alone)


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "bahdanau", "settings": {"model.width": 32, "model.embedding": 32}},
        {
            "settings": {
                "model.width": 32,
                "model.encoder_layers": 1,
                "model.decoder_layers": 1,
                "training.precision": "mixed_float16",
            }
        },
    ],
    ids=["recurrent", "float16"],
)
def test_a_run_moves_from_one_device_to_two(job, tmp_path, options):
    options = options | {"settings": options["settings"] | {"model.dropout": 0.1}}
    nmt_keras.train(job.corpus, source="en", target="fr", out=tmp_path, epochs=1, **options)
    first = int(job.state(tmp_path)["step"])
    call = f"nmt_keras.train({str(job.corpus)!r}, source='en', target='fr', out={str(tmp_path)!r}, epochs=2)"
    messages = job.ended(job.start(tmp_path, before=f"{TWO_DEVICES}\nimport nmt_keras; {call}; raise SystemExit"))
    assert " x 2" in messages and f"Resuming from step {first}\n" in messages
    losses = job.curve(tmp_path, "train/loss")
    assert losses[2 * first] < losses[first] < losses[min(losses)]


def test_two_workers_follow_one_and_resume_after_a_kill(job, alone, tmp_path):
    chief, other = workers(job, tmp_path)
    job.wait_for(chief, lambda: (tmp_path / "checkpoints/latest.npz").exists() and job.state(tmp_path)["step"] > 20)
    other.kill()
    job.ended(other, -signal.SIGKILL)
    assert "Another machine has stopped" in job.ended(chief, 1)

    step = job.state(tmp_path)["step"]
    for process in workers(job, tmp_path):
        assert f"Resuming from step {step}\n" in job.ended(process)
    assert_follows(job, tmp_path, alone)
    assert len(list(tmp_path.glob("logs/events*"))) == 2

    chief, other = workers(job, tmp_path)
    assert "has finished" in job.ended(chief) + job.ended(other)
    chief, other = workers(job, tmp_path, "--seed=1")
    assert "the seed 0, not 1" in job.ended(chief, 1) and "chief could not start" in job.ended(other, 1)
