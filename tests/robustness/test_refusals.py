import json
import shutil
from pathlib import Path

import pytest

import nmt_keras
from nmt_keras import NmtError

LANGUAGES = {"source": "en", "target": "fr"}
RELEASED = Path(__file__).parent / "format-1"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"count": 100}, r"other pairs .*\(4,750 pairs\), not .*\(95\)"),
        ({"target": "de"}, "the languages en to fr, not en to de"),
        ({"seed": 3, "settings": {"model.width": 32}}, "the seed 0, not 3; the setting model.width = 64, not 32"),
        ({"preset": "small"}, "the preset tiny, not small"),
        ({"init": RELEASED}, "the initial model none, not"),
    ],
)
def test_another_run_is_refused_with_what_differs(run, pairs, changes, message):
    before, options = contents(run), LANGUAGES | changes
    with pytest.raises(NmtError, match=message):
        nmt_keras.train(pairs[: options.pop("count", None)], out=run, **options)
    assert contents(run) == before


def test_a_finished_run_is_left_alone_even_with_force(run, pairs):
    before = contents(run)
    nmt_keras.train(pairs, out=run, epochs=6, force=True, **LANGUAGES)
    assert contents(run) == before


@pytest.mark.parametrize("name", ["README.md", "run.json", "config.json", "notes.txt"])
def test_the_working_folder_is_trained_into_only_with_force(nmt, job, tmp_path, name):
    for path in (tmp_path / name, tmp_path / "thesis.tex"):
        path.write_text("{}")
    before, command = (
        contents(tmp_path),
        ["train", job.corpus, "--from=en", "--to=fr", "--preset=dictionary", "--out=."],
    )
    assert "--force" in nmt(*command, cwd=tmp_path, check=False).stderr
    assert contents(tmp_path) == before
    nmt(*command, "--force", cwd=tmp_path)
    assert "has finished" in nmt(*command, cwd=tmp_path).stderr
    assert (tmp_path / "thesis.tex").read_text() == "{}"


def test_force_replaces_a_run_only_once_the_new_one_can_start(copy, pairs):
    before = contents(copy)
    for corpus, message in (([("", "")], "has no pairs"), (copy / "valid.tsv", "is an input")):
        with pytest.raises(NmtError, match=message):
            nmt_keras.train(corpus, out=copy, preset="dictionary", force=True, **LANGUAGES)
    with pytest.raises(NmtError, match="was not found"):
        nmt_keras.train(pairs[:200], out=copy, settings={"embeddings.vectors": "none.txt"}, force=True, **LANGUAGES)
    assert contents(copy) == before
    nmt_keras.train(pairs[:200], out=copy, preset="dictionary", force=True, **LANGUAGES)
    assert not {path.suffix for path in contents(copy)} & {".h5", ".tflite", ".bin"}


def test_bad_input_leaves_no_folder(tmp_path):
    with pytest.raises(NmtError, match="has no pairs"):
        nmt_keras.train([("", "")], out=tmp_path / "run", **LANGUAGES)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("force", [False, True])
def test_the_input_model_is_never_the_output(copy, pairs, force, monkeypatch):
    before = contents(copy)
    monkeypatch.chdir(copy)
    with pytest.raises(NmtError, match="model to start from"):
        nmt_keras.train(pairs, out=".", init=copy, force=force, **LANGUAGES)
    with pytest.raises(NmtError, match="model itself"):
        nmt_keras.load(copy).export(".", "tflite", force=force)
    assert contents(copy) == before


def test_an_export_replaces_its_own_model_and_another_only_with_force(translator, tmp_path):
    other = nmt_keras.load(RELEASED)
    for _ in range(2):
        translator.export(tmp_path, "tflite")
    before = contents(tmp_path)
    for write in (other.save, lambda path: other.export(path, "tflite")):
        with pytest.raises(NmtError, match="force"):
            write(tmp_path)
    assert contents(tmp_path) == before
    other.export(tmp_path, "tflite", force=True)
    assert (tmp_path / "tokenizer.model").read_bytes() == other.tokenizer.source.proto


@pytest.mark.parametrize("share", [0, 0.5])
@pytest.mark.parametrize("name", ["config.json", "tokenizer.model", "tokenizer.json", "model.weights.h5"])
def test_a_file_cut_short_is_named(copy, name, share):
    content = (copy / name).read_bytes()
    (copy / name).write_bytes(content[: int(share * len(content))])
    with pytest.raises(NmtError, match="damaged"):
        nmt_keras.load(copy).translate(["A cat."])


def test_a_run_of_a_later_format_asks_for_an_upgrade(copy, pairs):
    (copy / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(NmtError, match="Upgrade"):
        nmt_keras.train(pairs, out=copy, **LANGUAGES)


@pytest.mark.parametrize("engine", ["litert", "tensorflow"])
def test_a_folder_of_format_1_translates_as_it_did(engine):
    expected = json.loads(RELEASED.with_suffix(".json").read_text("utf-8"))
    assert nmt_keras.load(RELEASED, engine).translate(list(expected)) == list(expected.values())


@pytest.mark.slow
def test_a_run_of_format_1_trains_on(tmp_path, capfd):
    longer = shutil.copytree(RELEASED, tmp_path / "run")
    epochs = json.loads((longer / "run.json").read_text())["budget"]["epochs"]
    nmt_keras.train(RELEASED.with_suffix(".tsv"), out=longer, epochs=epochs + 1, **LANGUAGES)
    assert "Resuming from step" in capfd.readouterr().err
