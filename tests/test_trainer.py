"""The training step, and what a GPU would meet in it."""

import itertools

import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

import nmt_keras
from nmt_keras.config import RecurrentSettings, TransformerSettings
from nmt_keras.training.batches import Batches
from nmt_keras.training.data import endless, epoch_by_epoch
from nmt_keras.training.mixing import epoch_counts, mixed
from nmt_keras.training.objective import Objective
from nmt_keras.training.token_store import TokenStore
from nmt_keras.training.trainer import Trainer


def small(family, tokenizer, dtype=None):
    shapes = {
        "transformer": TransformerSettings(16, 2, 16, 1, 1, dropout=0),
        "recurrent": RecurrentSettings(embedding=16, width=16, attention="dot", dropout=0),
    }
    keras.utils.set_random_seed(0)
    return nmt_keras.models.build(shapes[family], tokenizer, dtype)


def batches_of(pairs, tokenizer, model):
    return Batches(TokenStore.temporary(pairs, tokenizer), tokenizer, 300, model=model)


def trained(model, optimizer, batches, passes, steps):
    optimizer.build(model.trainable_variables)
    trainer = Trainer(model, optimizer, Objective(0.1), tf.distribute.get_strategy(), passes)
    return trainer.fit(endless(batches, parts=passes), steps_per_epoch=steps, shuffle=False, verbose=0).history


@pytest.mark.parametrize("family", ["transformer", "recurrent"])
def test_passes_add_up_to_the_update_of_keras_s_own_step(pairs, tokenizer, family):
    ours, theirs = small(family, tokenizer), small(family, tokenizer)
    batches, sgd = batches_of(pairs[:500], tokenizer, ours), lambda: keras.optimizers.SGD(1.0, global_clipnorm=0.2)
    loss = trained(ours, sgd(), batches, passes=3, steps=2)["loss"]
    theirs.compile(sgd(), nmt_keras.TranslationLoss())
    stock = theirs.fit(epoch_by_epoch(batches).take(2), shuffle=False, verbose=0)
    assert loss == pytest.approx(stock.history["loss"], rel=0.01)
    for mine, expected in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        np.testing.assert_allclose(mine, expected, atol=1e-5)


@pytest.mark.slow
def test_an_overflow_in_float16_lowers_the_scale_and_skips_the_update(pairs, tokenizer):
    model = small("transformer", tokenizer, "mixed_float16")
    before, optimizer = model.get_weights(), keras.optimizers.LossScaleOptimizer(keras.optimizers.Adam(), 2.0**40)
    assert np.isfinite(trained(model, optimizer, batches_of(pairs[:500], tokenizer, model), 2, steps=3)["loss"])
    assert optimizer.dynamic_scale.numpy() == 2.0**37
    np.testing.assert_equal(model.get_weights(), before)


@pytest.mark.parametrize("parts", [1, 3])
def test_xla_meets_three_shapes_at_most(pairs, tokenizer, parts):
    corpus = [tuple(" ".join(side) for side in zip(*pairs[:count], strict=True)) for count in range(1, 70)]
    batches = batches_of(corpus, tokenizer, None)
    stream = itertools.islice(endless(batches, parts=parts).as_numpy_iterator(), 2 * parts * batches.steps_per_epoch)
    assert len({labels.shape for _, labels, _ in stream}) == 3


def test_every_row_keeps_cudnn_s_rules_for_masks(pairs, tokenizer):
    """Padded on the right and never empty, also with an empty source, and with more devices than rows."""
    batches = batches_of([("", "Rien."), *pairs[:40]], tokenizer, small("recurrent", tokenizer))
    stream = list(itertools.islice(endless(batches, parts=64).as_numpy_iterator(), 64 * batches.steps_per_epoch))
    for inputs, _, _ in stream:
        source, lengths = inputs["source"], inputs["source_lengths"]
        assert lengths.min() >= 1
        np.testing.assert_array_equal(source != tokenizer.ids.pad, np.arange(source.shape[1]) < lengths[:, None])
    assert sum(share for *_, share in stream) == pytest.approx(batches.steps_per_epoch)
    assert sum((labels[:, 0] >= 0).sum() for _, labels, _ in stream) == 41


@given(st.lists(st.tuples(st.integers(1, 50), st.floats(0.1, 10)), min_size=1, max_size=4))
def test_corpora_are_mixed_by_weight_and_lose_no_pair(corpora):
    sizes, weights = zip(*corpora, strict=True)
    each = np.split(np.bincount(mixed(sizes, weights, np.random.default_rng(0))), np.cumsum(sizes)[:-1])
    assert all(times.min() >= 1 and np.ptp(times) <= 1 for times in each) and min(map(max, each)) == 1
    counts = np.array(list(map(sum, each)))
    np.testing.assert_allclose(counts, counts.sum() * np.array(weights) / sum(weights), atol=2)


def test_weights_that_make_a_vast_epoch_are_refused():
    with pytest.raises(nmt_keras.NmtError, match="limit"):
        epoch_counts([1_000_000, 10], [1, 1000])


@pytest.mark.slow
def test_weights_decide_between_corpora_that_disagree(nmt, sources, tmp_path):
    for name in ("Oui.", "Non."):
        nmt_keras.corpus.write_pairs(tmp_path / name, [(source, name) for source in sources[:100]], "text", "answer")
    options = "--from=text --to=answer --set=model.encoder_layers=1 --set=model.decoder_layers=1 --epochs=2 --out=run"
    nmt("train", "Oui.", "Oui.", "Non.", "--weights=1,1,18", "--profile", *options.split(), cwd=tmp_path)
    assert set(nmt_keras.load(tmp_path / "run").translate(sources[:30])) == {"Non."}
    assert list(tmp_path.glob("run/logs/plugins/profile/*/*.xplane.pb"))
