"""Text to ids and back, with SentencePiece."""

import dataclasses
import random
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import sentencepiece

from nmt_keras import atomic
from nmt_keras.config import Section
from nmt_keras.cores import usable_cores
from nmt_keras.errors import NmtError
from nmt_keras.text.habits import Habits, learn_habits
from nmt_keras.text.patterns import rewritten
from nmt_keras.text.sentence_patterns import Rewrite

SOURCE_FILE = "tokenizer.model"
TARGET_FILE = "target_tokenizer.model"  # only where the two sides differ
SETTINGS_FILE = "tokenizer.json"
SAMPLE_PAIRS = 100_000  # to learn from


class SpecialIds(Section, frozen=True):
    pad: int = 0
    unknown: int = 1
    start: int = 2
    end: int = 3
    source_prefix: tuple[int, ...] = ()


class StandIns(Section, frozen=True):
    """For a vocabulary with no pieces for the placeholders: how they become plain text, and come back."""

    on_reading: tuple[Rewrite, ...]
    on_writing: tuple[Rewrite, ...]


class _Stored(Section, frozen=True):
    ids: SpecialIds
    habits: Habits
    stand_ins: StandIns | None = None


class Vocabulary:
    """One side's SentencePiece model."""

    def __init__(self, proto: bytes, stand_ins: StandIns | None = None) -> None:
        self.proto, self.stand_ins = proto, stand_ins
        self._pieces = sentencepiece.SentencePieceProcessor()
        self._pieces.load_from_serialized_proto(proto)  # the constructor would take an empty file for no model
        self.size: int = self._pieces.get_piece_size()

    def encode(self, text: str) -> list[int]:
        return self._pieces.encode(self._readable(text))

    def encode_all(self, texts: Iterable[str]) -> list[list[int]]:
        return self._pieces.encode(list(map(self._readable, texts)), num_threads=usable_cores())

    def _readable(self, text: str) -> str:
        return unicodedata.normalize("NFC", rewritten(self.stand_ins.on_reading, text) if self.stand_ins else text)

    def decode(self, ids: Sequence[int]) -> str:
        text = self._pieces.decode([int(token) for token in ids])
        return rewritten(self.stand_ins.on_writing, text) if self.stand_ins else text

    def pieces(self, ids: Iterable[int]) -> list[str]:
        return [self._pieces.id_to_piece(int(token)) for token in ids]

    def has_letters(self) -> list[bool]:
        """For each id. A byte of a longer character counts as a letter."""
        texts = (self._pieces.decode([token]) for token in range(self.size))
        return [text == "\ufffd" or any(map(str.isalpha, text)) for text in texts]


@dataclasses.dataclass(frozen=True)
class Tokenizer:
    """A vocabulary for each side, which may be the same one, and the ids that have a role."""

    source: Vocabulary
    target: Vocabulary
    ids: SpecialIds = dataclasses.field(default_factory=SpecialIds)
    habits: Habits = dataclasses.field(default_factory=Habits)  # of the source side

    @classmethod
    def learn(
        cls,
        pairs: Iterable[Any],
        size: int | None = None,
        *,
        source: str | None = None,
        target: str | None = None,
        columns: str | None = None,
    ) -> Self:
        """Learn one subword vocabulary for both sides. A small corpus gets fewer than `size` pieces.

        `pairs` are tuples, dict rows, a DataFrame or a `tf.data.Dataset`. `source`, `target` and `columns` select
        their columns as in `corpus.read`. By default, two columns are read in order.
        """
        from nmt_keras.corpus.reading import convert_to_pairs
        from nmt_keras.text.subwords import learn_subwords

        sample = convert_to_pairs(pairs, source, target, columns)
        if len(sample) > SAMPLE_PAIRS:
            sample = random.Random(0).sample(sample, SAMPLE_PAIRS)
        joint = Vocabulary(learn_subwords(sample, size, SpecialIds()))
        return cls(joint, joint, habits=learn_habits([text for text, _ in sample]))

    @classmethod
    def learn_words(
        cls,
        pairs: Iterable[Any],
        size: int | None = None,
        strip_punctuation: bool = False,
        *,
        source: str | None = None,
        target: str | None = None,
        columns: str | None = None,
    ) -> Self:
        """Learn a vocabulary of lower-cased words for each side. Id 0 is padding, and also ends a sentence.

        The columns of `pairs` are selected as in `learn`.
        """
        from nmt_keras.corpus.reading import convert_to_pairs
        from nmt_keras.text.words import learn_words

        sides = list(zip(*convert_to_pairs(pairs, source, target, columns), strict=True))
        source_vocabulary, target_vocabulary = (
            Vocabulary(learn_words(side, size, strip_punctuation)) for side in sides
        )
        return cls(source_vocabulary, target_vocabulary, SpecialIds(start=0, end=0), learn_habits(sides[0]))

    @property
    def size(self) -> int:
        return self.target.size

    @property
    def prefix_text(self) -> str:
        return "".join(self.source.pieces(self.ids.source_prefix)).replace("▁", " ").strip()

    @property
    def shares_ids(self) -> bool:
        """Whether an id is the same piece on both sides."""
        source, target = self.source, self.target
        return source is target or source.pieces(range(source.size)) == target.pieces(range(target.size))

    def encode(self, text: str) -> list[int]:
        return self.source.encode(text)

    def decode(self, ids: Sequence[int]) -> str:
        return self.target.decode(ids)

    def framed(self, source_ids: Sequence[int]) -> list[int]:
        """A source sentence as the encoder reads it."""
        return [*self.ids.source_prefix, *source_ids, self.ids.end]

    def save(self, folder: str | Path, force: bool = False) -> None:
        """Write the tokenizer's files into `folder`. Only `force` replaces files that have other content."""
        contents = {
            Path(folder, SOURCE_FILE): self.source.proto,
            Path(folder, TARGET_FILE): None if self.target is self.source else self.target.proto,
            Path(folder, SETTINGS_FILE): msgspec.json.encode(_Stored(self.ids, self.habits, self.source.stand_ins)),
        }
        for path, content in contents.items():
            if path.is_file() and path.read_bytes() != content:
                atomic.check_overwrite(path, force)
        for path, content in contents.items():
            if content is None:
                path.unlink(missing_ok=True)
            else:
                atomic.write_bytes(path, content)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        target_file = Path(folder, TARGET_FILE)
        try:
            stored = msgspec.json.decode(Path(folder, SETTINGS_FILE).read_bytes(), type=_Stored)
            source = Vocabulary(Path(folder, SOURCE_FILE).read_bytes(), stored.stand_ins)
            target = Vocabulary(target_file.read_bytes(), stored.stand_ins) if target_file.exists() else source
        except (OSError, RuntimeError, UnicodeDecodeError, msgspec.DecodeError) as error:
            raise NmtError(f"The tokenizer in {folder} is missing or damaged: {error}") from None
        return cls(source, target, stored.ids, stored.habits)
