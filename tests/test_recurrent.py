import sys

import keras
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras import NmtError, Tokenizer, dataset, models, presets
from nmt_keras.config import changed
from nmt_keras.models.recurrent_attention import RecurrentAttention

SIZE = 30
SOURCE, TARGET = [5, 9, 4, 17, 3], [2, 8, 21]
SMALL = {"width": 12, "embedding": 8}
VARIANTS = {
    **{name: changed(presets.preset(name).model, SMALL) for name in ("rnn", "cho", "bahdanau", "luong")},
    "sutskever": changed(presets.preset("sutskever").model, SMALL | {"encoder_layers": 2, "decoder_layers": 2}),
    "gnmt": changed(presets.preset("gnmt").model, SMALL | {"encoder_layers": 2, "decoder_layers": 3}),
    "paper": changed(presets.preset("bahdanau").model, SMALL | {"decoder_layers": 1, "attend_after": 0}),
    **{name: changed(presets.preset("luong").model, SMALL | {"attention": name}) for name in ("dot", "concat")},
}


def randomised(layer):
    random = np.random.default_rng(0)
    layer.set_weights([random.normal(0, 0.4, weight.shape) for weight in layer.get_weights()])
    return layer


@pytest.fixture(scope="module", params=VARIANTS)
def model(request):
    return randomised(models.Recurrent(SIZE, VARIANTS[request.param]))


def logits_of(model, source, target, padding=0):
    inputs = {"source": [source + [7] * padding], "source_lengths": [len(source)], "target": [target]}
    return np.array(model({name: np.array(ids, np.int32) for name, ids in inputs.items()}))[0]


def test_each_hypothesis_of_a_padded_source_equals_the_full_pass(model):
    memory = model.encode(np.array([[*SOURCE, 7, 7]], np.int32), np.array([len(SOURCE)], np.int32))
    state, targets = model.initial_state(memory), [[2]]
    for position, parents in enumerate([[0, 0], [1, 0], [1]]):
        step = model.step(np.array([[target[-1] for target in targets]], np.int32), position, memory, state)
        for logits, target in zip(step.logits, targets, strict=True):
            np.testing.assert_allclose(logits, logits_of(model, SOURCE, target)[-1], atol=1e-4)
        assert (step.attention is None) == (model.settings.attention == "none")
        state = model.select(step.state, np.array([parents], np.int32))
        targets = [[*targets[parent], 10 + n] for n, parent in enumerate(parents)]


def test_padding_and_later_tokens_change_nothing_and_the_source_does(model):
    expected = logits_of(model, SOURCE, TARGET)
    np.testing.assert_allclose(logits_of(model, SOURCE, [*TARGET, 4], padding=3)[:-1], expected, atol=1e-5)
    assert not np.allclose(logits_of(model, [5, 9, 4, 18, 3], TARGET), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["rnn", "bahdanau"])
def test_it_saves_and_loads_as_a_keras_model(name, tmp_path):
    model = models.Recurrent(SIZE, VARIANTS[name])
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(logits_of(loaded, SOURCE, TARGET), logits_of(model, SOURCE, TARGET))


def test_shared_weights_are_one_set():
    shared, apart = (models.recurrent(SIZE, cell="rnn", shared=flag, **SMALL) for flag in (True, False))
    assert apart.count_params() - shared.count_params() == (8 + 12 + 1) * 12
    with pytest.raises(NmtError, match="shared weights"):
        models.recurrent(SIZE, shared=True, bidirectional=True)


def test_a_reversed_source_is_the_source_read_backwards():
    plain, reverses = (randomised(models.recurrent(SIZE, reverse_source=flag, **SMALL)) for flag in (False, True))
    expected = logits_of(plain, SOURCE[::-1], TARGET)
    np.testing.assert_allclose(logits_of(reverses, SOURCE, TARGET, padding=2), expected, atol=1e-5)


def test_a_residual_layer_that_says_nothing_passes_its_input_on():
    shallow = randomised(models.recurrent(SIZE, **SMALL))
    deep = models.recurrent(SIZE, decoder_layers=2, residual=True, **SMALL)
    deep.embedding.set_weights(shallow.embedding.get_weights())
    deep.encoder.set_weights(shallow.encoder.get_weights())
    known = {weight.path: weight for weight in shallow.decoder.weights}
    for weight in deep.decoder.weights:
        weight.assign(known.get(weight.path, np.zeros(weight.shape)))
    deep.decoder.stack[1].cell.bias.assign(np.full((2, 36), -50) * (np.arange(36) < 12))  # it forgets its start
    np.testing.assert_allclose(logits_of(deep, SOURCE, TARGET), logits_of(shallow, SOURCE, TARGET), atol=1e-5)


@pytest.mark.parametrize("option", ["feed_summary", "input_feeding"])
def test_what_is_fed_beside_the_last_word_is_used(option):
    model = randomised(models.recurrent(SIZE, **{option: True}, **SMALL))
    before, kernel = logits_of(model, SOURCE, TARGET), model.decoder.stack[0].cell.kernel
    kernel.assign(kernel.numpy() * (np.arange(kernel.shape[0]) < SMALL["embedding"])[:, None])
    moved = np.abs(logits_of(model, SOURCE, TARGET) - before).max(axis=1) > 1e-4
    assert moved.tolist() == [option == "feed_summary", True, True]  # there is no readout before the first word


@pytest.mark.parametrize("score", ["dot", "general", "additive", "concat"])
def test_attention_follows_its_equation(score):
    attention, random = randomised(RecurrentAttention(score, 6)), np.random.default_rng(1)
    query, source = random.normal(size=6).astype("float32"), random.normal(size=(4, 6)).astype("float32")
    keys = source if score == "dot" else source @ attention.key_dense.kernel.numpy()
    if score in ("dot", "general"):
        scores = keys @ query
    else:
        scores = np.tanh(query @ attention.query_dense.kernel.numpy() + keys) @ attention.v.numpy()
    expected = np.exp(scores) / np.exp(scores).sum()
    encoded = tf.constant(source[None])
    context, weights = attention.attend(tf.constant(query[None, None]), attention.keys(encoded), encoded, 0.0)
    np.testing.assert_allclose(weights[0, 0], expected, atol=1e-5)
    np.testing.assert_allclose(context[0, 0], expected @ source, atol=1e-5)


@pytest.mark.parametrize(("name", "on_cudnn"), [("bahdanau", 4), ("luong", 2), ("gnmt", 6)])
def test_with_a_gpu_training_is_traced_to_cudnn_and_the_search_is_not(name, on_cudnn, monkeypatch):
    def cudnn_ops(function):
        graph = tf.function(function).get_concrete_function().graph.as_graph_def()
        nodes = [*graph.node, *(node for inner in graph.library.function for node in inner.node_def)]
        return sum(node.op.startswith("CudnnRNN") for node in nodes)

    def search_step():
        memory = model.encode(ids, lengths)
        return model.step(ids[:, :1], 0, memory, model.initial_state(memory)).logits

    model, ids, lengths = models.Recurrent(SIZE, VARIANTS[name]), tf.constant([SOURCE]), tf.constant([4])
    monkeypatch.setattr(sys.modules["keras.src.backend.tensorflow.rnn"], "_is_gpu_available", lambda: True)
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [kind])
    inputs = {"source": ids, "source_lengths": lengths, "target": ids}
    assert cudnn_ops(lambda: model(inputs, training=True)) == on_cudnn
    assert cudnn_ops(search_step) == 0


def test_a_vocabulary_for_each_language_is_refused(pairs):
    words = Tokenizer.learn_words(pairs[:50])
    with pytest.raises(NmtError, match="one embedding table"):
        dataset(pairs[:50], words, model=models.recurrent(words.size, **SMALL))


def test_batches_are_padded_on_the_right_as_cudnn_needs(pairs, tokenizer):
    model = models.Recurrent(tokenizer.size, VARIANTS["bahdanau"])
    seen = []
    for inputs, labels in dataset(pairs[:200], tokenizer, model=model).as_numpy_iterator():
        for source, length, row in zip(inputs["source"], inputs["source_lengths"], labels, strict=True):
            assert length > 0 and source[:length].all() and not source[length:].any()
            seen.append((tokenizer.decode(source), tokenizer.decode(row[row >= 0])))
    assert sorted(seen) == sorted(pairs[:200])
