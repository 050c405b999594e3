import re
import shutil

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data

import nmt_keras
from nmt_keras import corpus
from nmt_keras.config import Settings
from nmt_keras.training.hardware import Device, find_device

MINUTE = {"model.width": 32, "model.feed_forward": 32, "model.encoder_layers": 1, "model.decoder_layers": 1}
SET_MINUTE = [f"--set={key}={value}" for key, value in MINUTE.items()]
LANGUAGES = {"source": "en", "target": "fr"}


def test_the_model_learns_the_grammar(translator, unseen):
    assert nmt_keras.evaluate(translator, unseen).bleu > 85


def test_the_held_out_split_is_kept_and_the_weights_are_the_best(run, pairs, float_translator):
    valid = corpus.read(run / "valid.tsv", "en", "fr")
    assert valid == corpus.training_data([pairs], "en", "fr").valid
    bleu = nmt_keras.evaluate(float_translator, valid, beam=1).bleu
    assert f"BLEU {bleu:.1f}" in (run / "README.md").read_text()


def test_tensorboard_gets_curves_samples_attention_and_settings(run):
    events = EventAccumulator(str(run / "logs"), {"tensors": 0}).Reload()
    curves = {
        "train/loss",
        "train/gradient_norm",
        "train/learning_rate",
        "train/tokens_per_second",
        "valid/bleu",
        "valid/chrf",
    }
    assert set(events.Tags()["tensors"]) == curves | {
        "valid/samples",
        "valid/attention",
        "_hparams_/session_start_info",
    }
    assert events.Tensors("valid/attention")[-1].tensor_proto.string_val[2].startswith(b"\x89PNG")
    (content,) = events.PluginTagToContent("hparams").values()
    assert parse_session_start_info_plugin_data(content).hparams["model.width"].number_value == 64
    assert all(
        0 < np.frombuffer(event.tensor_proto.tensor_content, "f") < 100
        for event in events.Tensors("train/gradient_norm")
    )
    rates = [
        np.frombuffer(event.tensor_proto.tensor_content, "f")[0] for event in events.Tensors("train/learning_rate")
    ]
    assert rates[0] < max(rates) <= 0.01 and rates[-1] < max(rates) / 50


def test_an_unused_nvidia_card_is_reported(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tensorflow.config.get_visible_devices", lambda kind: [])
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho Tesla T4\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_device().name.startswith("CPU")
    assert re.search("Tesla T4.*`gpu` extra", capsys.readouterr().err)


@pytest.mark.parametrize(("has_bfloat16", "on_cpu"), [(False, "float32"), (True, "bfloat16_products")])
def test_precision_follows_the_hardware(has_bfloat16, on_cpu, monkeypatch):
    monkeypatch.setattr("nmt_keras.presets.choice.has_bfloat16", lambda: has_bfloat16)
    chosen = [Device("", capability).precision(Settings()) for capability in (None, (6, 0), (7, 5), (9, 0))]
    assert chosen == [on_cpu, "float32", "mixed_float16", "mixed_bfloat16"]


def test_twenty_pairs_train_from_the_shell_without_noise(nmt, pairs, tmp_path):
    corpus.write_pairs(tmp_path / "pairs.tsv", pairs[:20], "en", "fr")
    arguments = ["--from", "en", "--to", "fr", "--out", tmp_path / "run", "--minutes", 30, *SET_MINUTE]
    done = nmt("train", tmp_path / "pairs.tsv", *arguments)
    assert done.stdout == ""
    assert re.search(r"preset tiny(.|\n)*Device: (.|\n)*loss .* tokens/s .* left .*BLEU \d", done.stderr)
    assert not re.search(r"WARNING|Warning:|INFO|[IWE]0000|absl", done.stderr)
    learned = nmt_keras.load(tmp_path / "run").translate([pair.source for pair in pairs[:20]])
    assert sum(text == pair.target for text, pair in zip(learned, pairs, strict=False)) >= 12


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["mixed_bfloat16", "mixed_float16"])
def test_init_starts_from_a_model_and_mixed_precision_keeps_it(run, pairs, unseen, tmp_path, precision):
    settings = {"training.precision": precision}
    tuned = nmt_keras.train(pairs[:300], out=tmp_path / "run", epochs=1, init=run, settings=settings, **LANGUAGES)
    assert nmt_keras.evaluate(tuned, unseen).bleu > 80


@pytest.mark.slow
def test_a_larger_budget_trains_on(run, pairs, tmp_path, capfd):
    longer = shutil.copytree(run, tmp_path / "run")
    nmt_keras.train(pairs, out=longer, epochs=8, **LANGUAGES)
    assert "Resuming from step" in capfd.readouterr().err
    assert "8.0 epochs" in (longer / "README.md").read_text()
    before, after = (float(re.findall(r"BLEU ([\d.]+)", (each / "README.md").read_text())[0]) for each in (run, longer))
    assert after >= before
