"""One model of each family, its exports, and a server that has them all."""

import contextlib
import re
import subprocess
import sys

import pytest

import nmt_keras

SMALL = {"model.width": 32, "model.embedding": 32, "training.learning_rate": 0.02}
OTHERS = {"bahdanau": SMALL | {"training.precision": "mixed_bfloat16"}, "capstone-final": SMALL}


@pytest.fixture(scope="session")
def trained(run, pairs, tmp_path_factory):
    folders = {"transformer": run}

    def folder(name):
        if name not in folders:
            out = tmp_path_factory.mktemp("runs") / name
            nmt_keras.train(
                pairs[:2000], source="en", target="fr", out=out, preset=name, epochs=2, settings=OTHERS[name]
            )
            folders[name] = out
        return folders[name]

    return folder


@pytest.fixture(
    scope="session", params=["transformer", *(pytest.param(name, marks=pytest.mark.slow) for name in OTHERS)]
)
def family(request, trained):
    return trained(request.param)


@pytest.fixture(scope="session")
def exported(family, run, request, tmp_path_factory):
    if family == run:
        return request.getfixturevalue("savedmodel")
    return nmt_keras.load(family).export(tmp_path_factory.mktemp("savedmodel"))


@pytest.fixture(scope="session")
def serving():
    """Runs `nmt serve` on a free port. The process has its address as `url`."""

    @contextlib.contextmanager
    def start(*arguments):
        command = [sys.executable, "-m", "nmt_keras", "serve", "--port=0", *map(str, arguments)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            try:
                first = process.stdout.readline()
                assert first.startswith("Serving"), first
                process.url = re.search(r"http://\S+", first)[0]
                yield process
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def server(serving, run):
    with serving("--model", run) as process:
        yield process.url
