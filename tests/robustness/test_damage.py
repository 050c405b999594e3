import errno
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

import nmt_keras
from nmt_keras import NmtError, checksums, search
from nmt_keras.errors import report_full_disk
from nmt_keras.folder import FORMAT_VERSION, ModelFolder
from nmt_keras.training.token_store import TokenStore

FORMAT_1 = Path(__file__).parent / "format-1"
FIXTURES = Path(__file__).parent.parent / "compatibility/format-1"
EXPECTED = json.loads(FORMAT_1.with_suffix(".json").read_text("utf-8"))


@pytest.fixture(scope="module")
def saved_model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("saved") / "model"
    nmt_keras.load(FORMAT_1).save(directory)
    return directory


@pytest.fixture
def model_directory(saved_model_directory, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(saved_model_directory, tmp_path / "model")


def generate_corruptions(content, count=20):
    """Yield `content` with a zeroed range or a flipped bit: at both ends, and at random offsets."""
    rng = random.Random(0)
    for offset in (0, len(content) - 1, *rng.sample(range(len(content)), count)):
        yield content[:offset] + bytes([content[offset] ^ 1]) + content[offset + 1 :]
        zeroed = (content[:offset] + bytes(4096) + content[offset + 4096 :])[: len(content)]
        if zeroed != content:
            yield zeroed


def test_saving_a_format_1_model_writes_the_current_format(model_directory):
    config = json.loads((model_directory / "config.json").read_text("utf-8"))
    assert config["format_version"] == FORMAT_VERSION == 2
    assert set(config["checksums"]) == {"tokenizer.model", "tokenizer.json"}
    assert nmt_keras.load(model_directory).translate(list(EXPECTED)) == list(EXPECTED.values())
    with h5py.File(model_directory / "model.weights.h5") as file:
        assert "layers" in file


@pytest.mark.parametrize("engine", ["litert", "tensorflow"])
@pytest.mark.parametrize("name", ["model.weights.h5", "tokenizer.model", "tokenizer.json"])
def test_corrupt_weights_or_tokenizer_are_refused_by_name(model_directory, name, engine):
    path = model_directory / name
    for corrupt in generate_corruptions(path.read_bytes()):
        path.write_bytes(corrupt)
        with pytest.raises(NmtError, match=f"{name} is damaged"):
            nmt_keras.load(model_directory, engine).translate(["A cat."])


def test_missing_target_tokenizer_is_refused(tmp_path):
    directory = shutil.copytree(FIXTURES / "capstone", tmp_path / "model")
    ModelFolder.write_config(directory, ModelFolder(directory).config)
    (directory / "target_tokenizer.model").unlink()
    with pytest.raises(NmtError, match=r"target_tokenizer\.model is missing"):
        nmt_keras.load(directory)


def test_corrupt_tflite_is_rebuilt_once_and_never_used(model_directory, capfd):
    path = model_directory / "model.tflite"
    corruptions = list(generate_corruptions(path.read_bytes()))
    for corrupt in corruptions:
        path.write_bytes(corrupt)
        assert checksums.has_valid_checksum(ModelFolder(model_directory).tflite())
    assert nmt_keras.load(model_directory).translate(list(EXPECTED)) == list(EXPECTED.values())
    assert capfd.readouterr().err.count("damaged") == 1


def test_format_1_tflite_is_used_without_a_rebuild(capfd, monkeypatch):
    monkeypatch.setattr(search, "VERSION", 4)
    assert ModelFolder(FIXTURES / "ssru").tflite() == (FIXTURES / "ssru/model.tflite").read_bytes()
    assert not capfd.readouterr().err


def test_format_1_tflite_that_does_not_load_is_rebuilt(tmp_path):
    directory = shutil.copytree(FIXTURES / "unfinished-run", tmp_path / "model")
    expected = nmt_keras.load(directory).translate(list(EXPECTED))
    (directory / "model.tflite").write_bytes(bytes(4096) + ModelFolder(directory)._stamp())
    assert nmt_keras.load(directory).translate(list(EXPECTED)) == expected


def test_corrupt_statistical_tables_are_refused_or_harmless(tmp_path):
    directory = shutil.copytree(FIXTURES / "dictionary", tmp_path / "model")
    path, expected, error_count = directory / "tables.npz", nmt_keras.load(directory).translate(list(EXPECTED)), 0
    for corrupt in generate_corruptions(path.read_bytes()):
        path.write_bytes(corrupt)
        try:
            assert nmt_keras.load(directory).translate(list(EXPECTED)) == expected
        except NmtError as error:
            error_count += "damaged" in str(error)
    assert error_count > 20


def test_token_store_detects_corrupt_ids(pairs, tokenizer, tmp_path):
    paths = tmp_path / "ids.bin", tmp_path / "index.npz"
    TokenStore.write(*paths, [[pairs[:100]]], tokenizer)
    for corrupt in generate_corruptions(paths[0].read_bytes(), 5):
        paths[0].write_bytes(corrupt)
        with pytest.raises(OSError, match=r"ids\.bin is damaged"):
            TokenStore(*paths)


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "full"), RuntimeError(f"variables.data; {os.strerror(errno.ENOSPC)} [Op:SaveV2]")]
)
def test_report_full_disk_converts_only_disk_errors(error, tmp_path):
    with pytest.raises(NmtError, match="disk is full"), report_full_disk(tmp_path):
        raise error
    with pytest.raises(PermissionError), report_full_disk(tmp_path):
        raise PermissionError(errno.EACCES, "denied")


@pytest.mark.slow
@pytest.mark.parametrize("export_format", ["savedmodel", "tflite", "ctranslate2"])
def test_export_to_a_full_disk_gives_a_plain_error_and_leaves_no_file(nmt, tmp_path, export_format):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000))

    arguments = "export", FORMAT_1, "--format", export_format, "--out", tmp_path / "export"
    result = nmt(*arguments, check=False, preexec_fn=limit_file_size, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert "The disk is full" in result.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize("writer", ["new_file", "new_folder"])
def test_sigterm_during_a_write_leaves_no_temporary_file(tmp_path, writer):
    script = f"""
import pathlib, signal
from nmt_keras import atomic
with atomic.{writer}(pathlib.Path("output")), atomic.new_file(pathlib.Path("nested")):
    assert len(list(pathlib.Path().iterdir())) == 2
    signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())
