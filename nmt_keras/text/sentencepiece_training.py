"""The call to SentencePiece's trainer."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import sentencepiece
from sentencepiece import sentencepiece_model_pb2

from nmt_keras import atomic


def train_sentencepiece(
    sentences: Iterable[str], on_reading: Mapping[str, str], on_writing: Mapping[str, str], **options: Any
) -> bytes:
    """A serialised model that makes only the given replacements, in place of SentencePiece's normalisation."""
    written = io.BytesIO()
    with atomic.create_temporary_directory() as scratch:
        for name, rules in (("normalization_rule_tsv", on_reading), ("denormalization_rule_tsv", on_writing)):
            if rules:
                options[name] = str(Path(scratch, name))
                Path(options[name]).write_text("".join(f"{_codes(old)}\t{_codes(new)}\n" for old, new in rules.items()))
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=written,
            hard_vocab_limit=False,
            character_coverage=1.0,
            max_sentence_length=60_000,
            minloglevel=2,
            **options,
        )
    # The trainer records where its rule files were, which would make equal runs differ.
    model = sentencepiece_model_pb2.ModelProto.FromString(written.getvalue())  # type: ignore[attr-defined]
    for spec in (model.normalizer_spec, model.denormalizer_spec)[: 1 + bool(on_writing)]:
        spec.ClearField("normalization_rule_tsv")
    return model.SerializeToString()


def _codes(text: str) -> str:
    return " ".join(f"{ord(character):X}" for character in text)
