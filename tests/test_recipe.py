"""The faster ways of training give what the plain ones give, and twins are what they claim to be."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import nmt_keras
from nmt_keras.config import RecurrentSettings, TransformerSettings
from nmt_keras.models.loss import IGNORED, token_losses
from nmt_keras.models.recurrence import recurrent_layer
from nmt_keras.models.scanning import all_states
from nmt_keras.training.batches import Batches
from nmt_keras.training.data import epoch_by_epoch
from nmt_keras.training.objective import Objective
from nmt_keras.training.optimizer import StackedMuon
from nmt_keras.training.token_store import TokenStore
from nmt_keras.training.twins import Twins, backwards


def first_batch(pairs, tokenizer, model=None, tokens=300):
    batches = Batches(TokenStore.temporary(pairs, tokenizer), tokenizer, tokens, model=model)
    return next(iter(epoch_by_epoch(batches)))


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.08)])
def test_stacked_muon_takes_the_steps_of_keras_s_muon(dtype, tolerance):
    random, shapes = np.random.default_rng(0), [(8, 24), (24, 8), (8, 24), (16, 16), (8,)]
    gradients = [[tf.constant(random.normal(size=shape), tf.float32) for shape in shapes] for _ in range(3)]
    results = []
    for optimizer in (StackedMuon(0.1, product_dtype=dtype), keras.optimizers.Muon(0.1)):
        weights = [keras.Variable(np.zeros(shape, "f")) for shape in shapes]
        for step in gradients:
            optimizer.apply(step, weights)
        results.append([weight.numpy() for weight in weights])
    for ours, theirs in zip(*results, strict=True):
        assert np.linalg.norm(ours - theirs) < tolerance * np.linalg.norm(theirs)


@pytest.mark.parametrize("cell", ["rnn", "gru", "lstm"])
def test_scanning_equals_the_keras_layer(cell):
    random, layer = np.random.default_rng(0), recurrent_layer(cell, 5, 7)
    layer.set_weights([random.normal(0, 0.5, weight.shape) for weight in layer.weights])
    vectors, *state = (
        tf.constant(random.normal(size=shape), tf.float32) for shape in [(3, 4, 7), *[(3, 5)] * len(layer.state_size)]
    )
    outputs, *last = layer(vectors, initial_state=state)
    parts = all_states(layer, vectors, state)
    np.testing.assert_allclose(parts[0], outputs, atol=1e-5)
    np.testing.assert_allclose([part[:, -1] for part in parts], last, atol=1e-5)


@pytest.mark.parametrize(
    "shape", [TransformerSettings(64, 2, 72, 1, 1, dropout=0), RecurrentSettings(embedding=64, width=64, dropout=0)]
)
@pytest.mark.slow
def test_bfloat16_products_give_nearly_the_same_gradients(shape, pairs, tokenizer):
    model = nmt_keras.models.build(shape, tokenizer)
    rows = first_batch(pairs[:500], tokenizer, model)

    def gradients(objective):
        with tf.GradientTape() as tape:
            loss = objective.loss(model, rows, tf.constant(0.0))
        found = tape.gradient(loss, [weight.value for weight in model.trainable_weights])
        return tf.concat([tf.reshape(tf.convert_to_tensor(part), [-1]) for part in found], 0)

    graph = tf.function(gradients, jit_compile=model.layout == "packed", autograph=False)
    exact, rounded = (graph(Objective(0.1, bfloat16_products=flag)) for flag in (False, True))
    assert 0 < tf.norm(exact - rounded) < 0.03 * tf.norm(exact)


def test_rows_turned_backwards_are_the_reversed_pairs(pairs, tokenizer):
    inputs, labels = rows = first_batch(pairs[:100], tokenizer)
    turned, turned_labels = backwards(rows, tokenizer.ids)
    real = inputs["source_segments"].numpy() > 0
    np.testing.assert_array_equal(turned_labels.numpy(), np.where(real, inputs["source"], IGNORED))
    assert (backwards((inputs, 0 * labels + IGNORED), tokenizer.ids)[1].numpy() == IGNORED).all()
    again, again_labels = backwards((turned, turned_labels), tokenizer.ids)
    np.testing.assert_array_equal(again_labels, labels)
    for name, expected in inputs.items():
        np.testing.assert_array_equal(again[name], expected)


def test_twins_go_backwards_first_and_then_learn_to_agree(pairs, tokenizer):
    rows, twins = first_batch(pairs[:100], tokenizer), Twins(tokenizer.ids, consistency=2.0, both_ways=0.3)
    for fraction, twin, expected in ((0.1, backwards(rows, tokenizer.ids), 0), (0.5, rows, 2)):
        (_, labels), weight = twins.doubled(rows, tf.constant(fraction))
        np.testing.assert_array_equal(labels, np.concatenate([rows[1], twin[1]]))
        assert weight == expected


def test_consistency_adds_the_gradient_of_the_cross_entropy_with_the_twin():
    logits = tf.Variable(np.random.default_rng(0).normal(size=(4, 3, 9)), dtype=tf.float32)
    labels = tf.tile([[1, 5, 2], [7, 0, 3]], (2, 1))
    with tf.GradientTape(persistent=True) as tape:
        ours = tf.reduce_sum(token_losses(labels, 1 * logits, 0.1, tf.constant(1.5)))
        twin = tf.stop_gradient(tf.nn.softmax(tf.roll(logits, 2, axis=0)))
        plain = tf.reduce_sum(token_losses(labels, 1 * logits, 0.1))
        written_out = plain - 1.5 * tf.reduce_sum(twin * tf.nn.log_softmax(logits))
    np.testing.assert_allclose(tape.gradient(ours, logits), tape.gradient(written_out, logits), atol=1e-5)
