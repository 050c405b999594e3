import shutil
import subprocess
import sys
from pathlib import Path

import ctranslate2
import numpy as np
import pytest
import sentencepiece
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema

import nmt_keras
from nmt_keras import NmtError

EXAMPLES = Path(__file__).parent.parent / "export/examples"


def client(name, folder, lines):
    """The example clients import nothing of nmt_keras."""
    command = [sys.executable, EXAMPLES / f"{name}_client.py", folder]
    return subprocess.check_output(command, input="\n".join(lines) + "\n", encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def expected(float_translator, sources):
    return float_translator.translate(sources)


def test_the_savedmodel_alone_equals_python(savedmodel, sources, expected):
    assert client("savedmodel", savedmodel, sources) == expected


def test_the_float_tflite_equals_python(translator, sources, expected, tmp_path):
    assert client("tflite", translator.export(tmp_path, "tflite", quantize="none"), sources) == expected


def test_the_int8_tflite_has_built_in_ops_only_and_stays_close(nmt, run, sources, expected, tmp_path):
    assert nmt("export", run, "--format", "tflite", "--out", tmp_path).stdout == f"{tmp_path}\n"
    model = schema.ModelT.InitFromPackedBuf((tmp_path / "model.tflite").read_bytes())
    assert not any(code.customCode for code in model.operatorCodes)
    assert any(tensor.type == schema.TensorType.INT8 for graph in model.subgraphs for tensor in graph.tensors)
    assert np.mean(np.array(client("tflite", tmp_path, sources)) == expected) >= 0.97


def test_an_ssru_is_refused_for_ctranslate2(random_model, tokenizer, tmp_path):
    translator = nmt_keras.Translator(random_model(tokenizer.size, decoder="ssru"), tokenizer)
    with pytest.raises(nmt_keras.NmtError, match=r"model\.decoder=attention"):
        translator.export(tmp_path / "out", "ctranslate2")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("norm", ["pre", "post"])
def test_ctranslate2_gives_the_same_probabilities(random_model, logits_of, tokenizer, unseen, tmp_path, norm):
    model, (source, target) = random_model(tokenizer.size, norm=norm), unseen[0]
    nmt_keras.Translator(model, tokenizer).export(tmp_path, "ctranslate2", quantize="none")
    pieces = sentencepiece.SentencePieceProcessor(str(tmp_path / "tokenizer.model"))
    (scored,) = ctranslate2.Translator(str(tmp_path)).score_batch(
        [pieces.encode(source, out_type=str)], [pieces.encode(target, out_type=str)]
    )
    ids = [tokenizer.ids.start, *tokenizer.encode(target), tokenizer.ids.end]
    table = tf.nn.log_softmax(logits_of(model, tokenizer.framed(tokenizer.encode(source)), ids[:-1])).numpy()
    np.testing.assert_allclose(scored.log_probs, table[np.arange(len(table)), ids[1:]], atol=1e-3)


def test_a_folder_with_no_trained_weights_is_refused(nmt, run, tmp_path):
    early = shutil.copytree(run, tmp_path / "run", ignore=shutil.ignore_patterns("*.h5"))
    assert "no trained weights" in nmt("export", early, "--out", tmp_path / "out", check=False).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("format", ["tflite", "ctranslate2"])
def test_an_export_does_not_overwrite_a_model_folder(translator, run, format):
    with pytest.raises(NmtError, match="would overwrite"):
        translator.export(run, format)
