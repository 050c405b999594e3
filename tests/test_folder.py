import json
import shutil

import pytest
from msgspec.structs import asdict

import nmt_keras
from nmt_keras import NmtError, starter
from nmt_keras.folder import ModelFolder


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run, tmp_path / "moved", ignore=shutil.ignore_patterns("checkpoints", "logs", "prepared"))


def edit_config(folder, change):
    config = json.loads((folder / "config.json").read_text())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))


def test_a_stale_tflite_is_rebuilt_once_outside_the_folder(copy, translator, sources, capfd):
    edit_config(copy, lambda config: config["search"].update(length_ratio=0.01, length_margin=2))
    before = {path: path.read_bytes() for path in copy.iterdir()}
    assert len(nmt_keras.load(copy).translate(sources[:1])[0].split()) <= 2
    assert "out of date" in capfd.readouterr().err
    nmt_keras.load(copy).translate(sources[:1])
    assert capfd.readouterr().err == ""
    assert {path: path.read_bytes() for path in copy.iterdir()} == before


def test_another_beam_needs_no_new_tflite(run, translator, sources, capfd):
    assert nmt_keras.load(run, beam=2).translate(sources) == translator.translate(sources, beam=2)
    assert capfd.readouterr().err == ""


def test_tokenizer_settings_in_another_encoding_are_named(tmp_path):
    copy = shutil.copytree(starter.FOLDER, tmp_path / "starter")  # whose settings have accented letters
    path = copy / "tokenizer.json"
    path.write_bytes(path.read_text("utf-8").encode("cp1252", "replace"))
    with pytest.raises(NmtError, match=r"tokenizer.* damaged"):
        nmt_keras.load(copy).translate(["A dog."])


def test_a_later_format_asks_for_an_upgrade(copy):
    edit_config(copy, lambda config: config.update(format_version=99, novelty=True))
    with pytest.raises(NmtError, match="Upgrade"):
        nmt_keras.load(copy)


def test_a_loaded_translator_follows_new_weights_in_its_folder(copy, sources, random_model):
    translator = nmt_keras.load(copy, engine="tensorflow")
    before = translator.translate(sources[:1])
    ModelFolder(copy).save_weights(random_model(translator.tokenizer.size, **asdict(translator.config.model)))
    assert translator.translate(sources[:1]) != before


def test_saving_replaces_neither_a_run_nor_other_files(translator, run, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "manifest.json").write_text("{}")
    for write in (translator.save, lambda path: translator.export(path, "tflite")):
        for path in (run, tmp_path):
            with pytest.raises(NmtError):
                write(path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}", "{}"]


def test_a_search_that_the_model_cannot_run_is_refused(pairs, tmp_path):
    nmt_keras.train(pairs[:50], source="en", target="fr", out=tmp_path, preset="dictionary")
    with pytest.raises(NmtError, match=r"no use for search\.coverage_penalty"):
        nmt_keras.load(tmp_path, coverage_penalty=0.2)
