"""A tokenizer as plain tables, for apps that have no SentencePiece. docs/phones.md gives the formats."""

import random
from pathlib import Path

from sentencepiece import sentencepiece_model_pb2

from nmt_keras.text.tokenizer import Tokenizer, Vocabulary

SOURCE_TABLE = "pieces.tsv"
TARGET_TABLE = "target_pieces.tsv"  # only where the two sides differ
VECTORS_FILE = "test_vectors.tsv"

_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
# Where a tokenizer that is nearly right goes wrong.
_HARD_TEXTS = (
    *("", " ", "  Two  spaces, and more around. ", "a\ttab, a\nline and a \\n", "no\u00a0break", "MiXeD CASE İ ẞ"),
    *("\u00e9t\u00e9 e\u0301te\u0301", "m² ﬁ １２３", "It’s 1,234.50 €!", "猫が好き。", "مرحبا", "👍🏽 🇫🇷 𝒳"),
    *("<unk> <s> </s> <0x41>", "a \u2581 b\u2581", "\ufdd0\ufdd1 \ufde0", "aaaaaaa .......", "Qzxjv qzxjv"),
)


def write_tables(folder: Path, tokenizer: Tokenizer) -> None:
    (folder / SOURCE_TABLE).write_bytes(_table(tokenizer.source).encode())
    if tokenizer.target is not tokenizer.source:
        (folder / TARGET_TABLE).write_bytes(_table(tokenizer.target).encode())
    draws = random.Random(0)
    plain = Vocabulary(tokenizer.source.proto)  # stand-ins belong to the rules, which an app does not have
    made_up = [plain.decode(draws.choices(range(plain.size), k=8)) for _ in range(200)]
    rows = (
        f"{' '.join(map(str, plain.encode(text)))}\t{text.translate(_ESCAPES)}\n" for text in (*_HARD_TEXTS, *made_up)
    )
    (folder / VECTORS_FILE).write_bytes("".join(rows).encode())


def _table(vocabulary: Vocabulary) -> str:
    model = sentencepiece_model_pb2.ModelProto.FromString(vocabulary.proto)  # type: ignore[attr-defined]
    settings = {
        "algorithm": model.trainer_spec.ModelType.Name(model.trainer_spec.model_type),
        "on_reading": model.normalizer_spec.precompiled_charsmap.hex(),
        "on_writing": model.denormalizer_spec.precompiled_charsmap.hex(),
        "unknown": model.trainer_spec.unk_surface,
    }
    pieces = (
        f"{number}\t{piece.Type.Name(piece.type)}\t{piece.score}\t{piece.piece.translate(_ESCAPES)}\n"
        for number, piece in enumerate(model.pieces)
    )
    return "".join([*(f"{name}\t{value}\n" for name, value in settings.items()), "\n", *pieces])
