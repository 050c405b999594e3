import base64
import itertools
import json
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

import nmt_keras
from nmt_keras import presets
from nmt_keras.config import changed
from nmt_keras.exporters import piece_table
from nmt_keras.exporters.tflite import convert
from nmt_keras.text.sentencepiece_training import train_sentencepiece
from nmt_keras.text.tokenizer import Vocabulary

HERE = Path(__file__).parent
ALPHABETS = [
    "abcdefghijklmnopqrstuvwxyz",
    "ABCDEÉÈİẞΣ aeiéèßı",
    "0123456789.,%-",
    "!\"#$%&'()*+/:;<=>?@[\\]^_`{|}~",
    "   \t\n\r\0\u00a0\u200b\u2028\u3000\ufeff",
    "aeo\u0301\u0308\u0323\u212b\u1100\u1161",
    "猫犬が好きです。１２ｶﬁ²",
    "привет مرحبا नमस्ते",
    "👍🏽🇫🇷𝒳\u200d\ufe0f",
    "\u2581\ufdd0\ufdd1\ufde0\ufde7\ufffd a",
]


def varied_lines(pairs, count, seed):
    draws = random.Random(seed)

    def part():
        if draws.random() < 0.5:
            return draws.choice(draws.choice(pairs))[draws.randrange(3) :]
        return "".join(draws.choices(draws.choice(ALPHABETS), k=draws.randrange(12)))

    return [draws.choice(["", " "]).join(part() for _ in range(draws.randrange(5))) for _ in range(count)]


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    if not shutil.which("javac"):
        pytest.skip("javac is not on PATH")
    folder, files = (
        tmp_path_factory.mktemp("java"),
        (HERE / "../../export/android/Tokenizer.java", HERE / "RunTokenizer.java"),
    )
    subprocess.run(["javac", "--release", "8", "-encoding", "ascii", "-d", folder, *files], check=True)
    return folder


@pytest.mark.parametrize("kind", ["subwords", "words", "words without punctuation", "unigram"])
def test_the_java_tokenizer_equals_sentencepiece(classes, pairs, kind, tmp_path):
    corpus = [*pairs[:1000], *zip(varied_lines(pairs, 500, 1), varied_lines(pairs, 500, 2), strict=True)]
    if kind == "subwords":
        tokenizer = nmt_keras.Tokenizer.learn(corpus, 1500)
    elif kind == "unigram":  # as imported models have, with SentencePiece's own normalisation
        proto = Vocabulary(train_sentencepiece(itertools.chain(*corpus), {}, {}, vocab_size=700))
        tokenizer = nmt_keras.Tokenizer(proto, proto)
    else:
        corpus = [(source.replace("\0", ""), target.replace("\0", "")) for source, target in corpus]
        tokenizer = nmt_keras.Tokenizer.learn_words(corpus, strip_punctuation=kind != "words")
    piece_table.write_tables(tmp_path, tokenizer)
    lines, draws = varied_lines(pairs, 4000, 3), random.Random(4)
    outputs = [tokenizer.target.encode(line) for line in lines[:2000]]
    outputs += [draws.choices(range(draws.choice([300, tokenizer.size])), k=draws.randrange(9)) for _ in range(2000)]
    given = "".join(
        " ".join([base64.b64encode(line.encode()).decode(), *map(str, ids)]) + "\n"
        for line, ids in zip(lines, outputs, strict=True)
    )
    files = ["pieces.tsv", "target_pieces.tsv" if kind.startswith("words") else "pieces.tsv", "test_vectors.tsv"]
    command = ["java", "-cp", classes, "RunTokenizer", *files]
    failed_vectors, *printed = subprocess.check_output(command, input=given, text=True, cwd=tmp_path).splitlines()
    for line, ids in zip(lines, printed[::2], strict=True):
        assert json.loads(ids) == tokenizer.encode(line), ascii(line)
    for ids, text in zip(outputs, printed[1::2], strict=True):
        assert base64.b64decode(text).decode() == tokenizer.decode(ids), tokenizer.target.pieces(ids)
    assert failed_vectors == "[]"


def test_a_tflite_has_a_named_signature_built_in_ops_and_its_tables(family, tmp_path):
    nmt_keras.load(family).export(tmp_path, "tflite")
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert all(
        (tmp_path / manifest[name]).stat().st_size for name in ("source_pieces", "target_pieces", "test_vectors")
    )
    assert Interpreter(str(tmp_path / "model.tflite")).get_signature_list() == {
        manifest["signature"]: {
            "inputs": ["beam", "lengths", "n_best", "source"],
            "outputs": ["ids", "lengths", "scores", "stopped"],
        }
    }
    model = schema.ModelT.InitFromPackedBuf((tmp_path / "model.tflite").read_bytes())
    assert not any(code.customCode for code in model.operatorCodes)  # Flex ops are custom ones


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tiny", "bahdanau", "capstone-final"])
def test_int8_is_at_most_three_tenths_of_float_at_a_presets_size(name):
    draws, settings = random.Random(0), presets.preset(name)
    words = ["".join(draws.choices(ALPHABETS[0], k=6)) for _ in range(5000)]
    corpus = [(" ".join(draws.choices(words, k=9)),) * 2 for _ in range(5000)]
    if name.startswith("capstone"):
        tokenizer, settings = nmt_keras.Tokenizer.learn_words(corpus), changed(settings, {"model.length": 21})
    else:
        tokenizer = nmt_keras.Tokenizer.learn(corpus, 4096)
    model = nmt_keras.models.build(settings.model, tokenizer)
    model.set_weights([np.random.default_rng(at).normal(0, 0.1, w.shape) for at, w in enumerate(model.get_weights())])
    int8, full = (len(convert(model, tokenizer, settings.search, int8)) for int8 in (True, False))
    assert int8 <= 0.3 * full
