"""Learning a lossless SentencePiece vocabulary, sized to its corpus."""

import collections
import unicodedata
from collections.abc import Sequence

from nmt_keras.errors import NmtError
from nmt_keras.text.marks import PLACEHOLDERS
from nmt_keras.text.sentencepiece_training import train_sentencepiece
from nmt_keras.text.tokenizer import SpecialIds

RESERVED = 4 + 256 + len(PLACEHOLDERS)  # special ids, bytes, placeholders
SMALLEST_SIZE = RESERVED + 16
DEFAULT_SIZE = 4096
COVERAGE = 0.9999  # rarer characters are spelled in bytes

# SentencePiece writes a space as U+2581, so a real U+2581 is escaped inside the model.
ESCAPES = {"\u2581": "\ufdd0\ufdd1", "\ufdd0": "\ufdd0\ufdd0"}


def learn_subwords(pairs: Sequence[tuple[str, str]], size: int | None, ids: SpecialIds) -> bytes:
    """A serialised BPE model of at most `size` pieces."""
    if size is not None and size < SMALLEST_SIZE:
        raise NmtError(f"A vocabulary of {size} has no room for text. Use {SMALLEST_SIZE} or more.")
    sentences = [unicodedata.normalize("NFC", side) for pair in pairs for side in pair]
    counts = collections.Counter("".join(sentences))
    if not any(character.strip() for character in counts):
        raise NmtError("A tokenizer cannot be learned from no text. Give it sentence pairs.")
    alphabet = _alphabet(counts)
    size = size or _size_for(counts.total(), len(alphabet))
    # Characters that do not fit are hidden from the learner, and fall back to bytes.
    kept = set(alphabet[: size - SMALLEST_SIZE + 8])
    hidden = {ord(character): " " for character in counts if character not in kept}

    return train_sentencepiece(
        (sentence.translate(hidden) for sentence in sentences),
        ESCAPES,
        {escaped: plain for plain, escaped in ESCAPES.items()},
        model_type="bpe",
        vocab_size=size,
        byte_fallback=True,
        user_defined_symbols=list(PLACEHOLDERS),
        pad_id=ids.pad,
        unk_id=ids.unknown,
        bos_id=ids.start,
        eos_id=ids.end,
    )


def _alphabet(counts: collections.Counter[str]) -> list[str]:
    """The commonest characters that together cover the text."""
    alphabet, uncovered = [], COVERAGE * counts.total()
    for character, count in counts.most_common():
        if uncovered <= 0:
            break
        alphabet.append(character)
        uncovered -= count
    return alphabet


def _size_for(characters: int, alphabet: int) -> int:
    """Room for the alphabet, and for as many merges as the corpus can teach."""
    wanted = RESERVED + alphabet + max(256, characters // 100)
    limit = max(DEFAULT_SIZE, RESERVED + alphabet * 3 // 2)
    return -(-min(wanted, limit) // 64) * 64
