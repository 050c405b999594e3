"""Learning a vocabulary of whole words, in SentencePiece's format so that every export can run it."""

import unicodedata
from collections.abc import Sequence

from nmt_keras.text.sentencepiece_training import train_sentencepiece

DEFAULT_SIZE = 10_000
COURSE_PUNCTUATION = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~'  # what Keras's old word tokenizer strips


def learn_words(sentences: Sequence[str], size: int | None, strip_punctuation: bool) -> bytes:
    """Words are lower-cased and split at spaces. Id 0 is padding, and id 1 stands for any rare word."""
    sentences = [unicodedata.normalize("NFC", sentence) for sentence in sentences]
    letters = {form for character in set("".join(sentences)) for form in (character, character.upper())}
    rules = {letter: letter.lower() for letter in sorted(letters) if len(letter) == 1 and letter != letter.lower()}
    rules |= dict.fromkeys("\t" + COURSE_PUNCTUATION * strip_punctuation, " ")
    return train_sentencepiece(
        sentences,
        rules,
        {},
        model_type="word",
        vocab_size=size or DEFAULT_SIZE,
        pad_id=0,
        unk_id=1,
        bos_id=-1,
        eos_id=-1,
    )
