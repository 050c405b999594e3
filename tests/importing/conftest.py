"""The checkpoints here are random, and were written by transformers: see make_checkpoints.sh."""

import functools
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import nmt_keras

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    @functools.cache
    def folder(name):
        out = tmp_path_factory.mktemp("imported") / name
        nmt_keras.import_model(HERE / name, source="en", target="fr", out=out)
        return out

    return folder


@pytest.fixture(scope="session")
def answers():
    def read(name):
        with np.load(HERE / f"{name}.npz") as saved:
            return json.loads(str(saved["record"])) | {"logits": saved["logits"]}

    return read


@pytest.fixture
def copy_of(tmp_path):
    """A checkpoint to spoil, with changes to its config.json."""

    def copy(name, **changes):
        folder = shutil.copytree(HERE / name, tmp_path / name)
        config = json.loads((folder / "config.json").read_text()) | changes
        (folder / "config.json").write_text(json.dumps(config))
        return folder

    return copy
