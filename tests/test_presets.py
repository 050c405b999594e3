"""Each system, through the same train, load, translate, evaluate and exports."""

import random

import pytest
import tensorflow as tf

import nmt_keras
from nmt_keras import NmtError, presets
from nmt_keras.config import NeuralSettings
from nmt_keras.engines.litert import LiteRtEngine

SPANS = "The cat likes https://example.org/a 🍲 and <b>the dog</b>."
OTHERS = [name for name in presets.names() if name not in ("tiny", "small", "base")]
NEURAL = [name for name in OTHERS if isinstance(presets.preset(name).model, NeuralSettings)]


def keeps_spans(translation):
    return all(translation.count(span) == 1 for span in ("https://example.org/a", "🍲", "<b>", "</b>"))


def test_the_statistical_system_beats_the_dictionary(pairs, unseen, tmp_path):
    scores = {}
    for name in ("dictionary", "statistical"):
        nmt_keras.train(pairs[:600], source="en", target="fr", out=tmp_path / name, preset=name)
        translator = nmt_keras.load(tmp_path / name)
        scores[name] = nmt_keras.evaluate(translator, unseen[:60]).bleu
        assert keeps_spans(translator.translate([SPANS])[0])
        source_tokens, target_tokens, matrix = translator.align(unseen[0].source)
        assert matrix.shape == (len(target_tokens), len(source_tokens))
        with pytest.raises(NmtError, match="no neural network"):
            translator.export(tmp_path / "export")
    assert scores["statistical"] > scores["dictionary"] + 15


@pytest.mark.slow
@pytest.mark.parametrize("name", NEURAL)
def test_a_neural_preset_trains_and_exports(name, pairs, sources, tmp_path):
    settings = {"model.width": 32, "training.learning_rate": 0.02}
    if name == "mobile":  # with twins, which no other run here is long enough to get
        settings |= {"model.encoder_layers": 2, "training.consistency": 1.5, "training.both_ways": 0.35}
    else:
        settings["model.embedding"] = 32
    if name in ("gnmt", "sutskever"):
        settings |= {"model.encoder_layers": 2, "model.decoder_layers": 2}
    out, texts = tmp_path / "run", [*sources[:30], SPANS]
    int8 = nmt_keras.train(pairs[:2000], source="en", target="fr", out=out, preset=name, epochs=2, settings=settings)
    translator = nmt_keras.load(out, "tensorflow")
    expected = translator.translate(texts)
    assert keeps_spans(expected[-1]) and keeps_spans(int8.translate(texts)[-1])

    own, others = ([pair.target for pair in pairs[start : start + 200]] for start in (0, 200))
    seen = [pair.source for pair in pairs[:200]]
    assert sum(translator.score(seen, own)) > sum(translator.score(seen, others)), "it reads its source"
    assert (nmt_keras.evaluate(int8, pairs[:20]).accuracy is not None) == name.startswith("capstone")

    saved = translator.export(tmp_path / "saved")
    loaded = tf.saved_model.load(str(saved))
    assert [text.decode() for text in loaded.translate(tf.constant(texts))["translation"].numpy()] == expected
    folder = translator.export(tmp_path / "lite", "tflite", quantize="none")
    assert same_ids(folder / "model.tflite", translator, sources[:30])


def same_ids(path, translator, sources):
    framed = [translator.tokenizer.framed(translator.tokenizer.encode(text)) for text in sources]
    engines = LiteRtEngine(path.read_bytes()), translator.weights.engine("tensorflow")
    lite, full = ([best.ids for best, *_ in engine.search(framed, translator.config.search.beam)] for engine in engines)
    return lite == full


@pytest.mark.slow
def test_labels_that_are_no_languages_get_their_text_whole(tmp_path):
    """The answer is far longer than the question, which has no letters and would be two sentences."""
    digits = random.Random(0)
    questions = {f"{digits.randrange(10)}. {digits.randrange(100)}" for _ in range(3000)}
    pairs = [
        (question, " ".join(f"{question[0]}{letter}" for letter in "abcdefghijklmnop"))
        for question in sorted(questions)
    ]
    settings = {"model.width": 32, "model.encoder_layers": 1, "model.decoder_layers": 1, "model.dropout": 0}
    translator = nmt_keras.train(pairs, source="question", target="answer", out=tmp_path, epochs=10, settings=settings)
    assert translator.translate([pairs[0][0], pairs[-1][0].replace(" ", "\n")]) == [pairs[0][1], pairs[-1][1]]
    assert not translator.config.search.remove_loops


def test_a_keras_model_with_such_labels_gets_its_text_whole_too(random_model, tokenizer):
    labels, question = {"source": "question", "target": "answer"}, "The cat costs 1500. " * 30
    translator = nmt_keras.Translator(random_model(tokenizer.size), tokenizer, **labels)
    assert translator.config.search.max_source_tokens > len(tokenizer.encode(question))
    ((inputs, _),) = nmt_keras.dataset([(question, "1500")], tokenizer, **labels).as_numpy_iterator()
    assert "1500" in tokenizer.decode(inputs["source"][0])


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("statistical", "training.learning_rate", 0.1),
        ("dictionary", "embeddings.vectors", "skipgram"),
        ("tiny", "tokenizer.strip_punctuation", True),
        ("cho", "training.both_ways", 0.3),
        ("cho", "search.coverage_penalty", 0.2),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(name, key, value, pairs, tmp_path):
    with pytest.raises(NmtError, match=f"no use for {key.split('.')[0]}"):
        nmt_keras.train(pairs, source="en", target="fr", out=tmp_path, preset=name, settings={key: value})


def test_an_initial_model_cannot_take_another_presets_name(run, pairs, tmp_path):
    with pytest.raises(NmtError, match="preset tiny, not base"):
        nmt_keras.train(pairs, source="en", target="fr", out=tmp_path, preset="base", init=run)


@pytest.mark.parametrize("text", ["cat\tchat\n", "English\tFrench\ncat\tchat\n", "fr\ten\nchat\tcat\n"])
def test_the_users_dictionary_may_have_a_header(text, pairs, tmp_path):
    (tmp_path / "words.tsv").write_text(text)
    options = {
        "out": tmp_path / "run",
        "preset": "dictionary",
        "settings": {"model.table": str(tmp_path / "words.tsv")},
    }
    assert nmt_keras.train(pairs[:200], source="en", target="fr", **options).translate(["My cat."]) == ["My chat."]
