import shutil

import pytest
import tensorflow as tf
import tensorflow_text  # noqa: F401  # a SavedModel needs its ops

import nmt_keras
from nmt_keras import starter
from nmt_keras.corpus import Pair
from nmt_keras.folder import ModelFolder

QUESTION = "Where is the station?"
EVERYDAY_SENTENCES = [
    f"{start} {end}"
    for start in ("I didn't know that", "We told everyone that", "I'm glad that", "Nobody believed that")
    for end in (
        "you had lost your job.",
        "it was going to rain tomorrow.",
        "they were waiting for us.",
        "he had to leave so early.",
        "the meeting was over.",
        "she could speak French.",
    )
]


def test_it_translates_when_no_model_is_named_and_says_so(nmt, capfd):
    done = nmt("translate", QUESTION)
    assert done.stdout.startswith("Où ")
    assert nmt_keras.load().translate([QUESTION]) == done.stdout.splitlines()
    for said in (done.stderr, capfd.readouterr().err):
        assert "starter model" in said and "English to French" in said
    assert not nmt("translate", QUESTION, "--model=starter").stderr


def test_it_is_small_and_its_tflite_is_current():
    """After a change to the search, write it anew with `ModelFolder("starter").write_tflite()`."""
    assert sum(file.stat().st_size for file in starter.FOLDER.iterdir()) <= 25_000_000
    assert ModelFolder(starter.FOLDER).tflite() == (starter.FOLDER / "model.tflite").read_bytes()


@pytest.mark.parametrize("name", ["model.weights.h5", "model.tflite", "tokenizer.model"])
def test_starter_damage_is_detected(name, tmp_path, monkeypatch):
    monkeypatch.setattr(ModelFolder, "write_tflite", lambda self, path: b"rebuilt")
    directory = shutil.copytree(starter.FOLDER, tmp_path / "starter")
    with (directory / name).open("r+b") as file:
        file.seek((directory / name).stat().st_size // 3)
        file.write(bytes(65_536))
    if name == "model.tflite":
        assert ModelFolder(directory).tflite() == b"rebuilt"
    else:
        with pytest.raises(nmt_keras.NmtError, match=f"{name} is damaged"):
            ModelFolder(directory).tflite()


def test_it_knows_french_beyond_its_examples():
    pairs = [
        Pair("My sister bought three red apples this morning.", "Ma sœur a acheté trois pommes rouges ce matin."),
        Pair("We must reduce the price of electricity.", "Nous devons réduire le prix de l'électricité."),
        Pair("The children are playing in the garden.", "Les enfants jouent dans le jardin."),
    ]
    assert nmt_keras.evaluate(nmt_keras.load("starter"), pairs).chrf > 70


def test_a_folder_of_that_name_comes_first(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(run, "starter")
    assert ModelFolder("starter").path == tmp_path / "starter"
    assert nmt_keras.load().weights.folder.path == starter.FOLDER


@pytest.mark.slow
def test_it_is_fine_tuned_and_exported_by_name(nmt, pairs, unseen, tmp_path):
    options = {"source": "en", "target": "fr", "epochs": 2, "valid": unseen[:50]}
    tuned = nmt_keras.train(pairs[:500], out=tmp_path / "tuned", init="starter", **options)
    before, after = (nmt_keras.evaluate(each, unseen[50:]).bleu for each in (nmt_keras.load("starter"), tuned))
    assert after > before + 5
    # Everyday sentences from outside the replay text. Without replay, most of their translations change.
    expected = nmt_keras.load("starter").translate(EVERYDAY_SENTENCES)
    assert nmt_keras.Scorer().score(tuned.translate(EVERYDAY_SENTENCES), expected).bleu > 70
    assert "CC BY 2.0 FR" in (tmp_path / "tuned/README.md").read_text("utf-8")
    nmt("export", "starter", cwd=tmp_path)
    signature = tf.saved_model.load(str(tmp_path / "export/starter/1")).signatures["serving_default"]
    assert signature(text=tf.constant([QUESTION]))["translation"].numpy()[0].decode().startswith("Où ")
