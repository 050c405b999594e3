"""Files written by the release with format version 1; see write_fixtures.py. Never regenerate them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import keras
import pytest

import nmt_keras
import nmt_keras.models

FIXTURES = Path(__file__).parent / "format-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text("utf-8"))
RESULTS = EXPECTED["results"]
SOURCES, TARGETS = zip(*EXPECTED["pairs"], strict=True)
LANGUAGES = {"source": "en", "target": "fr"}
NEURAL_MODELS = ["recurrent-gru", "recurrent-lstm", "capstone", "ssru", "imported-marian", "imported-t5"]


@pytest.mark.parametrize("name", [*NEURAL_MODELS, "unfinished-run"])
def test_neural_model_gives_recorded_scores(name):
    assert nmt_keras.load(FIXTURES / name).score(SOURCES, TARGETS) == pytest.approx(RESULTS[name]["scores"], abs=1e-3)


@pytest.mark.parametrize("name", ["dictionary", "statistical"])
def test_statistical_model_gives_recorded_translations(name):
    assert nmt_keras.load(FIXTURES / name).translate(SOURCES) == RESULTS[name]["translations"]


@pytest.mark.parametrize(
    ("name", "tokenizer_directory"),
    [("transformer.keras", "unfinished-run"), ("recurrent-gru.keras", "recurrent-gru"), ("capstone.keras", "capstone")],
)
def test_keras_file_gives_recorded_scores_and_keeps_optimizer_state(name, tokenizer_directory):
    model = keras.models.load_model(FIXTURES / name)
    translator = nmt_keras.Translator(model, nmt_keras.Tokenizer.load(FIXTURES / tokenizer_directory), **LANGUAGES)
    assert translator.score(SOURCES, TARGETS) == pytest.approx(RESULTS[name]["scores"], abs=1e-3)
    assert int(model.optimizer.iterations) > 0
    assert isinstance(model.loss, nmt_keras.TranslationLoss)


@pytest.mark.slow
def test_compiled_keras_file_loads_after_the_documented_import():
    script = f"import keras, nmt_keras.models; keras.models.load_model({str(FIXTURES / 'transformer.keras')!r})"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_unfinished_run_resumes_to_recorded_scores(tmp_path, capfd):
    run_directory = shutil.copytree(FIXTURES / "unfinished-run", tmp_path / "run")
    resumed = nmt_keras.train(FIXTURES / "pairs.tsv", out=run_directory, **LANGUAGES, **EXPECTED["run_options"])
    assert "Resuming from step 20" in capfd.readouterr().err
    # The tolerance covers rounding on other processors.
    assert resumed.score(SOURCES, TARGETS) == pytest.approx(RESULTS["resumed-run"]["scores"], abs=0.05)
