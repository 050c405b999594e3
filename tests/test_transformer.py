import keras
import keras_nlp
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras import NmtError, models
from nmt_keras.models.dropout import HashedDropout

SIZE = 30
SOURCE, TARGET = [5, 9, 4, 17, 3], [2, 8, 21, 6]
KINDS = {
    "pre": {},
    "marian": {"norm": "post", "activation": "silu", "logit_bias": True},
    "t5": {"norm": "rms", "positions": "relative"},
    "pre-ssru": {"decoder": "ssru"},
    "post-ssru": {"norm": "post", "decoder": "ssru"},
}


@pytest.fixture(scope="module", params=KINDS)
def model(request, random_model):
    return random_model(SIZE, **KINDS[request.param])


def test_stepping_equals_the_full_pass_whatever_the_padding(model, logits_of):
    memory = model.encode(np.array([[*SOURCE, 7, 7]], np.int32), np.array([len(SOURCE)], np.int32))
    state = model.initial_state(memory)
    for position, expected in enumerate(logits_of(model, SOURCE, TARGET)):
        logits, state, attention = model.step(np.array([[TARGET[position]]], np.int32), position, memory, state)
        np.testing.assert_allclose(logits[0], expected, atol=2e-4)
        np.testing.assert_allclose(np.sum(attention[0, 0, : len(SOURCE)]), 1, atol=1e-5)


def test_each_hypothesis_sees_its_own_ancestors(model, logits_of):
    random = np.random.default_rng(0)
    memory = model.encode(np.array([SOURCE], np.int32), np.array([len(SOURCE)], np.int32))
    state, targets = model.initial_state(memory), [[2]]
    for position in range(5):
        step = model.step(np.array([[target[-1] for target in targets]], np.int32), position, memory, state)
        for logits, target in zip(step.logits, targets, strict=True):
            np.testing.assert_allclose(logits, logits_of(model, SOURCE, target)[-1], atol=2e-4)
        parents = random.integers(len(targets), size=3)
        state = model.select(step.state, np.array([parents], np.int32))
        targets = [[*targets[parent], random.integers(4, SIZE)] for parent in parents]


def test_a_later_target_token_changes_no_earlier_logit(model, logits_of):
    before, after = logits_of(model, SOURCE, TARGET), logits_of(model, SOURCE, [*TARGET[:-1], 29])
    np.testing.assert_allclose(before[:-1], after[:-1], atol=1e-5)
    assert not np.allclose(before[-1], after[-1], atol=1e-3)


def test_pairs_that_share_a_row_do_not_see_each_other(model, logits_of):
    row = {
        "source": [11, 12, 3, *SOURCE, 0],
        "source_segments": [1, 1, 1, 2, 2, 2, 2, 2, 0],
        "target": [2, 13, *TARGET, 0, 0],
        "target_segments": [1, 1, 2, 2, 2, 2, 0, 0],
    }
    packed = model({name: np.array([ids], np.int32) for name, ids in row.items()})
    np.testing.assert_allclose(packed[0, 2:6], logits_of(model, SOURCE, TARGET), atol=2e-4)


def copy_weights(ours, oracle):
    def attention(own, other):
        layers = [layer for layer in (own.inputs_dense, own.memory_dense) if layer]
        kernels, biases = (
            np.split(np.concatenate([layer.get_weights()[n] for layer in layers], -1), 3, -1) for n in (0, 1)
        )
        values = [value for pair in zip(kernels, biases, strict=True) for value in pair]
        values += own.output_dense.get_weights()
        other.set_weights([value.reshape(weight.shape) for value, weight in zip(values, other.weights, strict=True)])

    attention(ours.self_attention, oracle._self_attention_layer)
    oracle._feedforward_intermediate_dense.set_weights(ours.widen.get_weights())
    oracle._feedforward_output_dense.set_weights(ours.narrow.get_weights())
    norms = [
        (ours.self_norm, oracle._self_attention_layer_norm),
        (ours.feed_norm, oracle._feedforward_layer_norm),
    ]
    if hasattr(ours, "cross_attention"):
        attention(ours.cross_attention, oracle._cross_attention_layer)
        norms.append((ours.cross_norm, oracle._cross_attention_layer_norm))
    for own, other in norms:
        if own.affine:
            other.set_weights(own.get_weights())


@pytest.mark.parametrize("length", [1, 2, 33, 70])
def test_an_ssru_follows_its_equations_at_any_length(random_model, length):
    block = random_model(SIZE, decoder="ssru").decoder[0]
    block.gates.bias.assign([4] * 16 + [0] * 16)  # a long memory
    tokens = np.random.default_rng(length).normal(size=(length, 16)).astype("f")
    cell, expected = 0, []
    for token, gates in zip(tokens, np.array(block.gates(block.self_norm(tokens))), strict=True):
        kept = 1 / (1 + np.exp(-gates[:16]))
        cell = kept * cell + (1 - kept) * gates[16:]
        expected.append(token + np.maximum(cell, 0))
    read = tf.function(lambda segments: block.read_own(tokens, segments, False), autograph=False)
    for known in (length, None):
        traced = read.get_concrete_function(tf.TensorSpec((1, known), tf.int32))
        np.testing.assert_allclose(traced(tf.ones((1, length), tf.int32)), expected, atol=2e-5)


@pytest.mark.parametrize("dtype", ["mixed_float16", "mixed_bfloat16"])
def test_an_ssru_runs_in_mixed_precision(random_model, logits_of, dtype):
    exact = random_model(SIZE, decoder="ssru")
    mixed = models.Transformer(SIZE, exact.settings, dtype)
    mixed.set_weights(exact.get_weights())
    expected = logits_of(exact, SOURCE, TARGET)
    memory = mixed.encode(np.array([SOURCE], np.int32), np.array([len(SOURCE)], np.int32))
    first = mixed.step(np.array([TARGET[:1]], np.int32), 0, memory, mixed.initial_state(memory)).logits
    np.testing.assert_allclose(np.array(first, "f"), expected[:1], atol=0.2)
    np.testing.assert_allclose(logits_of(mixed, SOURCE, TARGET).astype("f"), expected, atol=0.2)


@pytest.mark.parametrize("norm", ["pre", "post"])
def test_blocks_equal_those_of_keras_nlp(random_model, norm):
    model, random = random_model(SIZE, norm=norm), np.random.default_rng(0)
    source, target = random.normal(size=(2, 5, 16)).astype("f"), random.normal(size=(2, 4, 16)).astype("f")
    source_ones, target_ones = np.ones((2, 5), np.int32), np.ones((2, 4), np.int32)
    options = {"intermediate_dim": 24, "num_heads": 2, "normalize_first": model.settings.norm == "pre"}
    encoder, decoder = (
        keras_nlp.layers.TransformerEncoder(**options),
        keras_nlp.layers.TransformerDecoder(**options),
    )
    encoder(source), decoder(target, source)
    copy_weights(model.encoder[0], encoder)
    copy_weights(model.decoder[0], decoder)
    np.testing.assert_allclose(model.encoder[0](source, source_ones), encoder(source), atol=2e-4)
    np.testing.assert_allclose(
        model.decoder[0](target, target_ones, source, source_ones), decoder(target, source), atol=2e-4
    )


def test_it_is_a_functional_model_that_saves_and_loads(model, logits_of, tmp_path, capsys):
    model.summary()
    assert "decoder_1" in capsys.readouterr().out
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    assert isinstance(loaded, models.Transformer) and set(loaded.input) >= {"source", "target"}
    np.testing.assert_array_equal(logits_of(loaded, SOURCE, TARGET), logits_of(model, SOURCE, TARGET))


def test_embeddings_are_tied(model):
    assert sum(weight.shape == (SIZE, 16) or weight.shape == (16, SIZE) for weight in model.weights) == 1


def test_dropout_drops_its_share_independently():
    layer, ones = HashedDropout(0.2), np.ones((2_000, 128), "f")
    first, second = (np.array(layer(ones, training=True)) for _ in range(2))
    assert set(np.unique(first)) == {0, 1.25}
    dropped = first == 0
    assert abs(dropped.mean() - 0.2) < 0.005
    assert abs((dropped & (second == 0)).mean() - 0.04) < 0.003
    assert np.abs(np.corrcoef(dropped.T) - np.eye(128)).max() < 0.12
    np.testing.assert_array_equal(layer(ones), ones)


@pytest.mark.parametrize(("settings", "message"), [({"widht": 8}, "no setting 'widht'"), ({"heads": 5}, "multiple")])
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(NmtError, match=message):
        models.transformer(SIZE, **settings)
