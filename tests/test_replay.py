import random
import re
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import nmt_keras
from nmt_keras import NmtError, starter
from nmt_keras.config import changed
from nmt_keras.corpus import Pair
from nmt_keras.folder import ModelFolder
from nmt_keras.training import general_text
from nmt_keras.training.objective import Objective
from nmt_keras.training.order import Order
from nmt_keras.training.preparing import start_run
from nmt_keras.training.replay import prepare_replay_data, read_replay_data
from nmt_keras.training.run_folder import BASE_WEIGHTS_FILE, REPLAY_FILE, stored_run
from nmt_keras.training.schedule import Schedule

LANGUAGES = {"source": "en", "target": "fr"}
FIXTURES = Path(__file__).parent / "compatibility/format-1"


def make_order(base, corpus, output_directory, other_languages=False, **overrides):
    return Order(
        corpora=[corpus],
        request=nmt_keras.corpus.pairs.Request("en", "fr"),
        valid=None,
        weights=(),
        seed=0,
        preset=None,
        changes={f"training.{key}": value for key, value in overrides.items()},
        budget=nmt_keras.callbacks.Budget(epochs=1),
        init=str(base),
        other_languages=other_languages,
        out=output_directory,
        force=False,
    )


def prepare_run(base, corpus, output_directory, **options):
    """Do what `train` does before the first step."""
    order = make_order(base, corpus, output_directory, **options)
    run = start_run(order, None, gpu=False)
    prepare_replay_data(order, run)
    return run, read_replay_data(ModelFolder(output_directory))


def test_replay_loss_equals_mean_kl_divergence_over_real_tokens(random_model, pairs, tokenizer):
    base_model, network = (random_model(tokenizer.size, seed, dropout=0.5) for seed in (0, 1))
    inputs, labels = next(iter(nmt_keras.dataset(pairs[:50], tokenizer)))
    expected, actual = (tf.nn.softmax(model(inputs)).numpy()[labels.numpy() >= 0] for model in (base_model, network))
    objective = Objective(0.1, base_model=base_model, replay_weight=3.0)
    loss = objective.compute_replay_loss(network, (inputs, labels), tf.constant(0.0))
    assert float(loss) == pytest.approx(3 * (expected * np.log(expected / actual)).sum(-1).mean(), rel=1e-4)
    assert float(objective.compute_replay_loss(base_model, (inputs, labels), tf.constant(0.0))) == 0


def test_replay_data_is_labelled_by_the_base_model_and_excludes_the_corpus(run, translator, pairs, tmp_path):
    text_file = tmp_path / "general.en"
    text_file.write_text("".join(f"{pair.source}\n" for pair in pairs[:600]), "utf-16")
    _, data = prepare_run(run, pairs[:300], tmp_path / "run", replay_text=str(text_file))
    sources, labels = zip(*data.train, *data.held_out, strict=True)
    assert len(data.held_out) >= 25 and len(set(sources)) == len(sources) > 250
    assert set(sources) <= {pair.source for pair in pairs[300:600]}
    assert np.mean(np.array(labels) == translator.translate(sources, beam=1)) > 0.95


def test_damaged_replay_files_are_written_again(run, pairs, tmp_path):
    order = make_order(run, pairs[:100], tmp_path, replay_weight=1)
    record, _ = prepare_run(run, pairs[:100], tmp_path, replay_weight=1)
    expected = {name: (tmp_path / name).read_bytes() for name in (REPLAY_FILE, BASE_WEIGHTS_FILE)}
    for name, content in expected.items():
        (tmp_path / name).write_bytes(content[:1000] + bytes(1000) + content[2000:])
    prepare_replay_data(order, record)
    assert {name: (tmp_path / name).read_bytes() for name in expected} == expected


def test_replay_is_on_by_default_except_in_the_documented_cases(run, pairs, tmp_path):
    text_file = tmp_path / "general.en"
    text_file.write_text("".join(f"{source}\n" for source, _ in pairs[100:200]), "utf-8")

    def get_weight(name, corpus, base=run, **options):
        record, data = prepare_run(base, corpus, tmp_path / name, **options)
        assert bool(data and data.train) == bool(record.settings.training.replay_weight)
        return record.settings.training.replay_weight

    assert get_weight("starter", pairs[:100], starter.FOLDER) > 0
    assert get_weight("narrow", pairs[:100]) == 0
    text = {"replay_text": str(text_file)}
    assert get_weight("text", pairs[:100], **text) > 0
    assert get_weight("setting", pairs[:100], replay_weight=0, **text) == 0
    assert get_weight("languages", pairs[:100], other_languages=True, **text) == 0
    assert get_weight("continued", pairs, **text) == 0


@pytest.mark.parametrize("key", ["replay_weight", "replay_text"])
def test_replay_settings_are_refused_without_a_base_model(pairs, tmp_path, key):
    with pytest.raises(NmtError, match="only to fine-tuning"):
        nmt_keras.train(pairs, out=tmp_path / "run", settings={f"training.{key}": "1"}, **LANGUAGES)


def test_general_text_exists_for_every_base_model(run, pairs):
    def load_text(base, language):
        return general_text.load_general_text(
            ModelFolder(base), language, "", ["The cat sees a dog."], random.Random(0)
        )

    english, own, pseudo = load_text(run, "en-GB"), load_text(run, "de"), load_text(FIXTURES / "imported-marian", "de")
    assert english.is_natural and len(set(english.sentences)) > 5_000
    assert own.is_natural and len(set(own.sentences) & {pair.source for pair in pairs}) > 4_000
    assert not pseudo.is_natural and len(set(pseudo.sentences)) > 5_000
    assert all(sentence.endswith(".") for sentence in pseudo.sentences)


@pytest.mark.slow
def test_replay_keeps_what_plain_fine_tuning_forgets(run, pairs, unseen, tmp_path, capfd):
    def restyle_questions(candidates):
        return [Pair(source, target.replace("?", "oui ?")) for source, target in candidates if source.endswith("?")]

    statements = [pair for pair in unseen if not pair.source.endswith("?")]
    text_file = tmp_path / "general.en"
    text_file.write_text("".join(f"{source}\n" for source, _ in pairs if not source.endswith("?")), "utf-8")
    scores = {}
    for name, weight in (("plain", {"training.replay_weight": 0}), ("replay", {})):
        settings = {"training.replay_text": str(text_file)} | weight
        options = {"out": tmp_path / name, "init": run, "epochs": 10, "settings": settings}
        tuned = nmt_keras.train(restyle_questions(pairs), **options, **LANGUAGES)
        agreement = float(re.search(r"Agreement with the base model .*?BLEU ([\d.]+)", capfd.readouterr().err)[1])
        assert f"general text: BLEU {agreement}" in (tmp_path / name / "README.md").read_text("utf-8")
        scores[name] = agreement, nmt_keras.evaluate(tuned, statements).bleu
        assert nmt_keras.evaluate(tuned, restyle_questions(unseen)).bleu > 80
    assert all(np.greater(scores["replay"], np.add(scores["plain"], 10))), scores
    assert scores["replay"][1] > nmt_keras.evaluate(nmt_keras.load(run), statements).bleu - 2


def test_checkpoints_save_weights_interpolated_with_the_base_model(run, tmp_path):
    directory = ModelFolder(shutil.copytree(run, tmp_path / "run"))
    base_model = directory.load_model()
    network = base_model.float32_copy()
    network.set_weights([value + 1 for value in base_model.get_weights()])
    progress = nmt_keras.callbacks.Progress(nmt_keras.callbacks.Budget(epochs=1), steps_per_epoch=1)
    progress.advance()
    checkpoints = nmt_keras.callbacks.Checkpoints(directory, progress, 100, base_model=base_model)
    checkpoints.set_model(network)
    checkpoints.catch_up()
    for saved, base in zip(directory.load_model().get_weights(), base_model.get_weights(), strict=True):
        np.testing.assert_allclose(saved - base, 0.75, atol=1e-5)


def copy_base_model(name, pairs, directory):
    """Return a copy of a stored model, and the options for fine-tuning it with replay."""
    base = shutil.copytree(FIXTURES / name, directory / "base")
    # A barely trained model writes up to the limit, and such labels would be too long to replay.
    limits = {"search.length_ratio": 0.01, "search.length_margin": 12}
    ModelFolder.write_config(base, changed(ModelFolder(base).config, limits))
    text_file = directory / "general.en"
    text_file.write_text("".join(f"{source}\n" for source, _ in pairs[100:400]), "utf-8")
    return base, {"epochs": 2, "settings": {"training.replay_text": str(text_file)}} | LANGUAGES


@pytest.mark.slow
@pytest.mark.parametrize(("name", "preset"), [("recurrent-gru", "bahdanau"), ("capstone", "capstone-final")])
def test_replay_trains_every_architecture(pairs, tmp_path, name, preset):
    base, options = copy_base_model(name, pairs, tmp_path)
    nmt_keras.train(pairs[:100], out=tmp_path / "run", init=base, preset=preset, **options)
    assert read_replay_data(ModelFolder(tmp_path / "run")).train
    assert "Agreement with the base model" in (tmp_path / "run/README.md").read_text("utf-8")


@pytest.mark.slow
def test_replay_run_resumes_exactly_without_its_base_model(pairs, tmp_path, monkeypatch):
    base, options = copy_base_model("imported-t5", pairs, tmp_path)
    nmt_keras.train(pairs[:100], out=tmp_path / "unbroken", init=base, **options)
    assert read_replay_data(ModelFolder(tmp_path / "unbroken")).train

    begin_batch = Schedule.on_train_batch_begin

    def send_interrupt(self, batch, logs=None):
        begin_batch(self, batch, logs)
        if batch == 3:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Schedule, "on_train_batch_begin", send_interrupt)
        nmt_keras.train(pairs[:100], out=tmp_path / "resumed", init=base, **options)
    shutil.rmtree(base)
    nmt_keras.train(pairs[:100], out=tmp_path / "resumed", **options)
    assert stored_run(tmp_path / "resumed").finished
    expected, actual = (np.load(tmp_path / name / "checkpoints/latest.npz") for name in ("unbroken", "resumed"))
    for key in expected.keys() - {"seconds", "bleu", "chrf", "best_step"}:  # the base model is no longer a candidate
        np.testing.assert_array_equal(actual[key], expected[key], key)
