import struct
import sys

import numpy as np
import pytest

from nmt_keras import NmtError, models, train
from nmt_keras.config import EmbeddingSettings
from nmt_keras.training.token_store import TokenStore
from nmt_keras.training.word_vectors import start_embeddings

VECTORS = {"the": (1, 0, 0, 2), "cat": (0, -1, 0, 0), "aardvark": (1, 1, 1, 1)}
needs_gensim = pytest.mark.skipif(sys.version_info >= (3, 14), reason="`make test-colab` has gensim")


@pytest.fixture(scope="module")
def tokens(pairs, tokenizer):
    return TokenStore.temporary(pairs, tokenizer)


@pytest.fixture
def model(tokenizer):
    return models.recurrent(tokenizer.size, embedding=4, width=4)


@needs_gensim
@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin"])
def test_words_start_from_their_vectors_and_the_rest_stay(model, tokenizer, tokens, tmp_path, name):
    def row(values):
        return struct.pack("<4f", *values) if name.endswith("bin") else " ".join(map(str, values)).encode()

    (tmp_path / name).write_bytes(
        b"3 4\n" + b"".join(f"{word} ".encode() + row(v) + b"\n" for word, v in VECTORS.items())
    )
    before = model.embedding.table.numpy()
    start_embeddings(model, tokenizer, tokens, EmbeddingSettings(str(tmp_path / name)), seed=0)
    after, known = model.embedding.table.numpy(), tokenizer.encode("the The cat")
    np.testing.assert_allclose(after[known] / after[known[0], 0], [VECTORS[word] for word in ("the", "the", "cat")])
    assert set(np.flatnonzero((before != after).any(axis=1))) == set(known)


@needs_gensim
@pytest.mark.parametrize(("text", "message"), [("1 2\nthe 1 2\n", "model.embedding"), ("the 1 2 3 4\n", "first line")])
def test_unsuitable_vectors_are_refused(model, tokenizer, tokens, tmp_path, text, message):
    (tmp_path / "vectors.txt").write_text(text)
    with pytest.raises(NmtError, match=message):
        start_embeddings(model, tokenizer, tokens, EmbeddingSettings(str(tmp_path / "vectors.txt")), seed=0)


@needs_gensim
def test_skip_gram_puts_like_words_together(tokenizer, tokens):
    model = models.recurrent(tokenizer.size, embedding=16, width=4)
    start_embeddings(model, tokenizer, tokens, EmbeddingSettings("skipgram"), seed=0)
    red, green, chat = (
        vector / np.linalg.norm(vector) for vector in model.embedding.table.numpy()[tokenizer.encode("red green chat")]
    )
    assert red @ green > red @ chat + 0.2


@needs_gensim
def test_a_missing_file_is_named_and_a_word_cut_within_a_character_is_no_fault(model, tokenizer, tokens, tmp_path):
    settings = EmbeddingSettings(str(tmp_path / "vectors.txt"))
    with pytest.raises(NmtError, match="not found"):
        start_embeddings(model, tokenizer, tokens, settings, seed=0)
    (tmp_path / "vectors.txt").write_bytes(b"2 4\ncaf\xc3 1 1 1 1\ncat 0 1 0 0\n")
    start_embeddings(model, tokenizer, tokens, settings, seed=0)
    assert np.count_nonzero(model.embedding.table.numpy()[tokenizer.encode("cat")]) == 1


@needs_gensim
@pytest.mark.slow
def test_frozen_embeddings_stay_through_training_and_resuming(pairs, tmp_path):
    options = {"source": "en", "target": "fr", "out": tmp_path / "run", "preset": "cho"}
    settings = {"model.width": 8, "model.embedding": 4, "embeddings.frozen": True}
    with pytest.raises(NmtError, match="would keep random vectors"):
        train(pairs[:300], settings=settings, **options)
    (tmp_path / "vectors.txt").write_text("1 4\nthe 0 1 0 0\n")
    settings["embeddings.vectors"] = str(tmp_path / "vectors.txt")
    for epochs in (1, 2):
        translator = train(pairs[:300], epochs=epochs, settings=settings, **options)
        assert np.count_nonzero(translator.model.embedding.table.numpy()[translator.tokenizer.encode("the")]) == 1


def test_a_run_shows_its_embeddings_in_the_projector(run, translator):
    assert "embeddings.tsv" in (run / "logs/projector_config.pbtxt").read_text()
    assert len(np.loadtxt(run / "logs/embeddings.tsv")) == translator.tokenizer.size
    assert len((run / "logs/tokens.tsv").read_text("utf-8").split("\n")) == translator.tokenizer.size + 1
