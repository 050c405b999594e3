import keras
import numpy as np
import tensorflow as tf

from nmt_keras import TranslationLoss


def test_value_and_gradient_equal_smoothed_cross_entropy_over_real_tokens():
    logits = tf.constant(np.random.default_rng(0).normal(0, 3, (2, 4, 9)), tf.float32)
    labels = np.array([[0, 8, 3, -1], [5, -1, -1, -1]])
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(logits)
        ours = TranslationLoss(0.1)(labels, logits)
        expected = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.1)(
            tf.one_hot(labels[labels >= 0], 9), logits[labels >= 0]
        )
    np.testing.assert_allclose(ours, expected, rtol=1e-5)
    np.testing.assert_allclose(tape.gradient(ours, logits), tape.gradient(expected, logits), atol=1e-6)
