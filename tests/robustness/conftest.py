import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from nmt_keras import corpus

SHAPE = {"width": 32, "feed_forward": 32, "encoder_layers": 1, "decoder_layers": 1}


class Job:
    """One `nmt train` command, to be run in many ways."""

    def __init__(self, folder, pairs):
        self.corpus = folder / "pairs.tsv"
        corpus.write_pairs(self.corpus, pairs, "en", "fr")
        self.processes = []

    def arguments(self, out, *more):
        shape = [f"--set=model.{key}={value}" for key, value in SHAPE.items()]
        return ["train", *map(str, (self.corpus, "--from=en", "--to=fr", "--epochs=4", *shape, "--out", out, *more))]

    def start(self, out, *more, before="", env=None):
        """`before` is Python that runs first."""
        command = [
            sys.executable,
            "-c",
            f"{before}\nfrom nmt_keras.cli import main\nmain()",
            *self.arguments(out, *more),
        ]
        self.processes.append(
            subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | (env or {}))
        )
        return self.processes[-1]

    @staticmethod
    def ended(process, code=0):
        messages = process.communicate(timeout=600)[1]
        assert process.returncode == code and "Traceback" not in messages, messages
        return messages

    @staticmethod
    def wait_for(process, condition):
        while not condition():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.001)

    @staticmethod
    def state(out):
        with np.load(out / "checkpoints/latest.npz") as saved:
            return {name: saved[name] for name in saved if name != "seconds"}

    @staticmethod
    def curve(out, tag):
        events = EventAccumulator(str(out / "logs"), {"tensors": 0}).Reload().Tensors(tag)
        return {event.step: np.frombuffer(event.tensor_proto.tensor_content, "f")[0] for event in events}


@pytest.fixture(scope="session")
def job(tmp_path_factory, pairs):
    job = Job(tmp_path_factory.mktemp("job"), pairs[:1500])
    yield job
    for process in job.processes:
        process.send_signal(signal.SIGKILL)


@pytest.fixture(scope="session")
def unbroken(job, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    job.ended(job.start(out))
    return out


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run, tmp_path / "copy")
