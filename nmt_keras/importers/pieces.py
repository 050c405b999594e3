"""SentencePiece models from elsewhere, numbered as their network numbers its tokens."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.message import DecodeError
from sentencepiece import sentencepiece_model_pb2

from nmt_keras.errors import NmtError
from nmt_keras.importers.checkpoint import Checkpoint
from nmt_keras.text.stand_ins import STAND_INS
from nmt_keras.text.tokenizer import Vocabulary

ModelProto = sentencepiece_model_pb2.ModelProto  # type: ignore[attr-defined]
Kind = ModelProto.SentencePiece


def read_pieces(checkpoint: Checkpoint, file: str) -> Any:
    try:
        model = ModelProto.FromString(checkpoint.read(file))
        Vocabulary(model.SerializeToString())
    except (DecodeError, RuntimeError) as error:
        raise NmtError(f"The {file} of {checkpoint.name} is damaged, or is only a Git LFS pointer: {error}") from None
    return model


def vocabulary_of(model: Any) -> Vocabulary:
    model.trainer_spec.unk_surface = ""  # as transformers writes it
    return Vocabulary(model.SerializeToString(), STAND_INS)


def renumbered(model: Any, pieces: Mapping[int, str], size: int, controls: set[int], is_output: bool) -> Vocabulary:
    """So that SentencePiece itself gives the network's ids, in every export. It cuts a text as before."""
    own = {piece.piece: (piece.type, piece.score) for piece in model.pieces}
    pieces = {number: text for number, text in pieces.items() if text and "\0" not in text}  # it refuses these
    rarest = min(score for _, score in own.values())
    del model.pieces[:]
    for number in range(size):
        text = pieces.get(number, f"<unused {number}>")
        if number in controls or number not in pieces:
            kind, score = Kind.CONTROL, 0
        elif text in own:
            kind, score = own[text]
        elif len(text) == 1:  # a character that only the other side had
            kind, score = Kind.NORMAL, rarest
        else:  # never chosen for a text; the output may still copy it from the source
            kind, score = Kind.UNUSED if is_output else Kind.CONTROL, rarest
        model.pieces.add(piece=text, type=kind, score=score)
    return vocabulary_of(model)
