"""Embeddings that start from word2vec vectors, and embeddings in TensorBoard's projector."""

import codecs
import contextlib
import io
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.plugins import projector

from nmt_keras import atomic
from nmt_keras.charsets import select_codec
from nmt_keras.config import EmbeddingSettings
from nmt_keras.console import say
from nmt_keras.corpus.files import DECOMPRESSORS, is_file
from nmt_keras.errors import NmtError
from nmt_keras.models import TranslationModel
from nmt_keras.text.tokenizer import Tokenizer
from nmt_keras.training.token_store import TokenStore

WORD_START = "\u2581"
PROJECTED_TOKENS = 5_000  # the first ids, which are the commonest


def start_embeddings(
    model: TranslationModel,
    tokenizer: Tokenizer,
    tokens: TokenStore,
    settings: EmbeddingSettings,
    seed: int,
) -> None:
    """Give each token that has a vector that vector, scaled to the size of the others."""
    table, pieces = _table(model), tokenizer.source.pieces(range(tokenizer.source.size))
    values = table.numpy()
    if settings.vectors == "skipgram":
        vectors, keys = _skip_gram(tokens, tokenizer, values.shape[1], seed), pieces
    else:
        # A file has whole words. A piece from within a word keeps its random start.
        vectors, keys = _read(settings.vectors), [piece[1:] if piece[0] == WORD_START else "" for piece in pieces]
    if vectors.vector_size != values.shape[1]:
        raise NmtError(
            f"{settings.vectors} has vectors of {vectors.vector_size} and the model's embeddings are "
            f"{values.shape[1]} wide. Set model.embedding (model.width for a Transformer) to {vectors.vector_size}."
        )
    found = {
        row: known[0] for row, key in enumerate(keys) if (known := [w for w in (key, key.lower()) if w in vectors])
    }
    if not found:
        raise NmtError(f"{settings.vectors} has none of the corpus's words. Check its language.")
    given = vectors[list(found.values())]
    values[list(found)] = given * np.sqrt(np.mean(values**2) / np.mean(given**2))
    table.assign(values)
    rest = "stay random, since the table is frozen" if settings.frozen else "start at random"
    say(f"Embeddings: {len(found):,} tokens start from {settings.vectors}; {len(pieces) - len(found):,} {rest}.")


def freeze_embeddings(model: TranslationModel) -> None:
    _table(model).trainable = False


def write_projector(model: TranslationModel, tokenizer: Tokenizer, logs: Path) -> None:
    if (table := _table_if_any(model)) is None:
        return
    np.savetxt(logs / "embeddings.tsv", table.numpy()[:PROJECTED_TOKENS], "%.4g", "\t")
    pieces = tokenizer.source.pieces(range(min(tokenizer.source.size, PROJECTED_TOKENS)))
    labels = (piece if piece.isprintable() else ascii(piece) for piece in pieces)  # one line each, and none blank
    (logs / "tokens.tsv").write_text("".join(f"{label}\n" for label in labels), "utf-8")
    config = projector.ProjectorConfig()
    config.embeddings.add(tensor_name="embeddings", tensor_path="embeddings.tsv", metadata_path="tokens.tsv")
    projector.visualize_embeddings(str(logs), config)


def _table_if_any(model: TranslationModel) -> Any:
    return next((weight for weight in model.weights if weight.name == "embeddings"), None)


def _table(model: TranslationModel) -> Any:
    if (table := _table_if_any(model)) is None:
        raise NmtError("This model has no embeddings, so the embeddings.* settings do not apply to it.")
    return table


def _gensim() -> Any:
    try:
        import gensim.models
    except ImportError:
        raise NmtError("Word vectors need Python 3.13 and the `word2vec` extra: pip install gensim") from None
    return gensim.models


def _read(name: str) -> Any:
    path = Path(name).expanduser()
    if not is_file(path):
        raise NmtError(f"{name} was not found. embeddings.vectors is a word2vec file, or skipgram.")
    binary = ".bin" in path.suffixes
    keyed_vectors = _gensim().KeyedVectors
    try:
        # An absolute path, because gensim would fetch an address. word2vec itself cuts long words within a character.
        with transcode_to_utf8(path.resolve()) as utf8_path:
            return keyed_vectors.load_word2vec_format(str(utf8_path), binary=binary, unicode_errors="replace")
    except (ValueError, EOFError, OSError) as error:
        raise NmtError(
            f"{path} cannot be read as word2vec {'binary' if binary else 'text'}: {error}. Its first line gives "
            "the count and the width, and only a binary file's name ends in .bin."
        ) from None


@contextlib.contextmanager
def transcode_to_utf8(path: Path) -> Iterator[Path]:
    """Yield `path`, or a temporary UTF-8 copy if the file starts with a BOM, which gensim cannot read."""
    with contextlib.ExitStack() as stack:
        if path.is_file():  # a pipe can be read only once
            stream: Any = stack.enter_context(path.open("rb"))
            if path.suffix in DECOMPRESSORS:
                stream = stack.enter_context(DECOMPRESSORS[path.suffix](stream))
            codec, bom = select_codec(stream.read(len(codecs.BOM_UTF8)))
            if bom:
                stream.seek(len(bom))
                path = stack.enter_context(atomic.create_temporary_directory()) / "vectors.txt"
                with io.TextIOWrapper(stream, codec, "replace") as text, path.open("w", encoding="utf-8") as copy:
                    shutil.copyfileobj(text, copy)
        yield path


def _skip_gram(tokens: TokenStore, tokenizer: Tokenizer, width: int, seed: int) -> Any:
    """Mikolov et al. 2013, over the model's own tokens. One worker keeps it repeatable."""
    sides = 2 if tokenizer.source is tokenizer.target else 1

    class Sentences:  # gensim reads them once for each of its epochs
        def __iter__(self) -> Iterator[list[str]]:
            return (tokenizer.source.pieces(ids[:-1]) for pair in range(len(tokens)) for ids in tokens[pair][:sides])

    return _gensim().Word2Vec(Sentences(), vector_size=width, sg=1, min_count=1, workers=1, seed=seed).wv
