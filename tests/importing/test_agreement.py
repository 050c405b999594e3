import gzip
import json
from pathlib import Path

import ctranslate2
import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
import sentencepiece
import tensorflow as tf

import nmt_keras
from nmt_keras import NmtError
from nmt_keras.engines.litert import LiteRtEngine
from nmt_keras.exporters.tflite import convert
from nmt_keras.importers.checkpoint import Checkpoint

HERE = Path(__file__).parent
AS_THE_ANSWERS = {"length_ratio": 1e-6, "length_margin": 24, "remove_loops": False}
NAMES = ["marian", "t5", pytest.param("marian-gelu", marks=pytest.mark.slow)]


@pytest.mark.parametrize("name", NAMES)
def test_ids_logits_and_greedy_output_are_those_of_transformers(imported, answers, logits_of, name):
    translator, theirs = nmt_keras.load(imported(name), "tensorflow", **AS_THE_ANSWERS), answers(name)
    tokenizer, sources, targets = translator.tokenizer, theirs["sources"], theirs["targets"]
    assert [tokenizer.framed(tokenizer.encode(text)) for text in theirs["texts"]] == sources
    pairs = list(zip(sources, targets, strict=True))[: theirs["with_logits"]]
    logits = [logits_of(translator.model, source, [tokenizer.ids.start, *target[:-1]]) for source, target in pairs]
    np.testing.assert_allclose(np.concatenate(logits), theirs["logits"], atol=1e-4)
    assert [best.ids for (best,) in translator.weights.engine("tensorflow").search(sources, beam=1)] == targets
    assert [tokenizer.decode(ids).split() for ids in targets] == [text.split() for text in theirs["translations"]]
    assert len(set(theirs["translations"])) >= 5  # or agreeing would say little


@pytest.mark.slow
@pytest.mark.parametrize("name", ["marian", "marian-gelu", "t5"])
def test_the_float_tflite_finds_what_tensorflow_finds(imported, answers, name):
    translator, sources = nmt_keras.load(imported(name)), answers(name)["sources"]
    lite = LiteRtEngine(convert(translator.model, translator.tokenizer, translator.config.search, int8=False))
    engines = lite, translator.weights.engine("tensorflow")
    ours, expected = ([best.score for (best,) in engine.search(sources, beam=4)] for engine in engines)
    np.testing.assert_allclose(ours, expected, atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["marian", "t5"])
def test_the_savedmodel_equals_python(imported, answers, name, tmp_path):
    translator = nmt_keras.load(imported(name), "tensorflow")
    texts = [*answers(name)["texts"], "The <b>dog</b> sees Núñez, 猫 and X1 at www.example.org ^ in 2019."]
    saved = tf.saved_model.load(str(translator.export(tmp_path)))
    found = saved.signatures["serving_default"](text=tf.constant(texts))["translation"].numpy()
    assert [text.decode() for text in found] == translator.translate(texts)


def test_ctranslate2_gets_the_language_token_and_gives_the_same_probabilities(imported, unseen, tmp_path):
    translator = nmt_keras.load(imported("marian"))
    translator.export(tmp_path, "ctranslate2", quantize="none")
    source, target = (
        sentencepiece.SentencePieceProcessor(str(tmp_path / file)).encode(text, out_type=str)
        for file, text in zip(("tokenizer.model", "target_tokenizer.model"), unseen[0], strict=True)
    )
    (scored,) = ctranslate2.Translator(str(tmp_path)).score_batch([source], [target])
    assert sum(scored.log_probs) == pytest.approx(translator.score([unseen[0].source], [unseen[0].target])[0], abs=1e-2)
    with pytest.raises(NmtError, match="task prefix"):
        nmt_keras.load(imported("t5")).export(tmp_path / "t5", "ctranslate2")


@pytest.mark.parametrize("name", ["marian", "t5"])
def test_tf_model_h5_holds_the_same_tensors(copy_of, name):
    folder = copy_of(name)
    expected = safetensors.numpy.load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    (folder / "tf_model.h5").write_bytes(gzip.decompress((HERE / f"{name}.h5.gz").read_bytes()))
    tensors = Checkpoint(folder).tensors()
    for key, tensor in expected.items():
        np.testing.assert_array_equal(tensors.get(tensor.shape, key.removeprefix("model.")), tensor)


@pytest.mark.parametrize("kind", [np.float16, ml_dtypes.bfloat16])
def test_sixteen_bit_weights_in_several_parts_are_read(copy_of, kind):
    folder = copy_of("t5")
    whole = {key: part.astype(kind) for key, part in safetensors.numpy.load_file(folder / "model.safetensors").items()}
    (folder / "model.safetensors").unlink()
    for n in (0, 1):
        safetensors.numpy.save_file(dict(list(whole.items())[n::2]), folder / f"model-0000{n + 1}-of-00002.safetensors")
    tensors = Checkpoint(folder).tensors()
    for key, tensor in whole.items():
        np.testing.assert_array_equal(tensors.get(tensor.shape, key), tensor.astype(np.float32))


def test_each_side_is_cut_by_its_own_model_and_numbered_by_the_shared_vocabulary(imported, pairs):
    tokenizer, numbers = (
        nmt_keras.load(imported("marian")).tokenizer,
        json.loads((HERE / "marian/vocab.json").read_text()),
    )
    for side, (vocabulary, file) in enumerate(((tokenizer.source, "source.spm"), (tokenizer.target, "target.spm"))):
        original = sentencepiece.SentencePieceProcessor(str(HERE / "marian" / file))
        for pair in pairs[:300]:
            ids = vocabulary.encode(pair[side])
            assert ids == [numbers[piece] for piece in original.encode(pair[side], out_type=str)]
            assert tokenizer.decode(ids) == pair[side]  # the output may copy pieces of the source
    assert numbers[">>por_BR<<"] not in tokenizer.encode(">>por_BR<< The dog.")


def test_the_unknown_token_can_be_chosen_and_is_written_as_nothing(imported, answers):
    translator, source = nmt_keras.load(imported("marian"), "tensorflow"), answers("marian")["sources"][:1]
    bias, unknown = translator.model.embedding.bias, translator.tokenizer.ids.unknown
    bias.assign(bias.numpy() + 100 * (np.arange(bias.shape[0]) == unknown))
    ((best,),) = translator.weights.engine("tensorflow").search(source, beam=1)
    assert set(best.ids) == {unknown}
    assert translator.tokenizer.decode(best.ids) == ""
