import keras
import numpy as np
import pytest

import nmt_keras
from nmt_keras import models, presets
from nmt_keras.config import changed
from nmt_keras.evaluation.accuracy import accuracies

NAMES = [name for name in presets.names() if name.startswith("capstone-")]


@pytest.fixture(scope="module")
def words(pairs):
    return nmt_keras.Tokenizer.learn_words(pairs, strip_punctuation=True)


def random_capstone(words, name, **settings):
    model = models.build(changed(presets.preset(name).model, {"width": 8, "length": 12} | settings), words)
    random = np.random.default_rng(0)
    model.set_weights([random.normal(0, 0.4, weight.shape) for weight in model.get_weights()])
    return model


def test_each_language_has_its_own_words_and_zero_is_padding(words):
    ids = words.source.encode("The CAT, zzz!")
    assert words.source.pieces(ids) == ["▁the", "▁cat", "<unk>"] and min(ids) > 0
    assert words.target.encode("cat") == [words.ids.unknown] and words.ids.pad == 0


@pytest.mark.parametrize(("name", "settings"), [*((name, {}) for name in NAMES), (NAMES[-1], {"input": "one_hot"})])
def test_the_search_gives_each_positions_argmax(words, sources, name, settings):
    assert len(NAMES) == 5
    model = random_capstone(words, name, **settings)
    bias = model.output_dense.bias
    bias.assign(bias.numpy() - 100 * (np.arange(words.size) < 2))  # so that it never ends early
    ids = words.encode(sources[0])
    expected = np.argmax(model({"source": np.array([(ids + [0] * 12)[:12]], np.int32)}), axis=-1)[0]
    ((found,),) = nmt_keras.Translator(model, words).weights.engine(None).search([words.framed(ids)], beam=1)
    assert found.ids == expected.tolist()


def test_a_translation_ends_at_the_first_padding(words, sources):
    model, sentences = random_capstone(words, "capstone-embed"), [words.encode(text)[:12] for text in sources[:20]]
    bias = model.output_dense.bias
    bias.assign(bias.numpy() - 100 * (np.arange(words.size) < 2))
    logits = np.array(model({"source": np.array([(ids + [0] * 12)[:12] for ids in sentences], np.int32)}))
    behind = logits.max(axis=-1) - logits[..., 0]  # what padding lacks to win
    row, end = next((row, end) for row, end in enumerate(behind.argmin(axis=1)) if end > 1)
    bias.assign(bias.numpy() + (behind[row, end] + 1e-3) * (np.arange(words.size) == 0))
    ids, logits = sentences[row], logits[row]
    ((found,),) = nmt_keras.Translator(model, words).weights.engine(None).search([words.framed(ids)], beam=1)
    assert found.ids == logits.argmax(axis=-1)[:end].tolist()


def test_a_source_with_more_words_than_positions_is_not_scored(words):
    with pytest.raises(nmt_keras.NmtError, match="limit of 12"):
        nmt_keras.Translator(random_capstone(words, "capstone-embed"), words).score(["cat " * 13], ["chat"])


def test_accuracy_is_counted_with_padding_and_without(words):
    model = random_capstone(words, "capstone-embed")
    model.output_dense.bias.assign(100 * (np.arange(words.size) == 0))  # it says padding everywhere
    scores = accuracies(model, words, [("the cat", "le chat rouge")])
    assert scores == (75, 0)


def test_it_saves_and_loads_as_a_keras_model(words, tmp_path):
    model, source = random_capstone(words, "capstone-final"), {"source": np.ones((2, 12), np.int32)}
    model.save(tmp_path / "model.keras")
    np.testing.assert_array_equal(keras.models.load_model(tmp_path / "model.keras")(source), model(source))
