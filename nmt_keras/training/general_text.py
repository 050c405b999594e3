"""Source-language text from outside the fine-tuning corpus, on which the base model's behaviour is to be kept."""

import itertools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nmt_keras.corpus import files
from nmt_keras.corpus.languages import language_of
from nmt_keras.errors import NmtError
from nmt_keras.folder import ModelFolder
from nmt_keras.text.tokenizer import Tokenizer, Vocabulary
from nmt_keras.training.run_folder import IDS_FILE, INDEX_FILE, stored_run
from nmt_keras.training.token_store import TokenStore

ENGLISH_FILE = Path(__file__).parent.parent / "pretrained/general_text/en.txt"
MAX_SENTENCES = 20_000
SUBSTITUTION_RATE = 0.6
ZIPF_OFFSET = 30
MAX_TOKENS_PER_CHARACTER = 0.42  # a general vocabulary needs about 0.3, and one from 1,000 captions 0.44


class GeneralText(NamedTuple):
    sentences: list[str]
    origin: str  # for messages
    is_natural: bool = True


def covers_general_english(tokenizer: Tokenizer) -> bool:
    """Whether the vocabulary holds ordinary English words, and does not have to spell most of them."""
    sentences = ENGLISH_FILE.read_text("utf-8").splitlines()
    return sum(map(len, tokenizer.source.encode_all(sentences))) <= MAX_TOKENS_PER_CHARACTER * sum(map(len, sentences))


def load_general_text(
    base: ModelFolder, language: str, path: str, corpus_sources: Sequence[str], rng: random.Random
) -> GeneralText:
    """Return shuffled sentences from the first origin that applies.

    The order is the file `path`, the package's English text, the training data in `base`, and pseudo-sentences.
    """
    if path:
        if not (sentences := _sample_lines(Path(path).expanduser(), rng)):
            raise NmtError(f"training.replay_text={path} has no text. Give a file with one sentence on each line.")
        return GeneralText(sentences, Path(path).name)
    if language_of(language) == "en":
        return GeneralText(_sample_lines(ENGLISH_FILE, rng), "the built-in English text")
    if sentences := _sample_training_sources(base, rng):
        return GeneralText(sentences, "the base model's training data")
    return GeneralText(make_pseudo_sentences(base.tokenizer.source, corpus_sources, rng), "pseudo-sentences", False)


def _sample_lines(path: Path, rng: random.Random) -> list[str]:
    file = files.load(path)
    line_count = sum(1 for _ in file.lines())
    indices = set(rng.sample(range(line_count), min(line_count, MAX_SENTENCES)))
    sentences = [line.strip() for index, line in enumerate(file.lines()) if index in indices and line.strip()]
    rng.shuffle(sentences)
    return sentences


def _sample_training_sources(base: ModelFolder, rng: random.Random) -> list[str]:
    run = stored_run(base.path)
    if run is None or run.init:  # the corpus of a fine-tuning run is not general
        return []
    try:
        store = TokenStore(base.path / IDS_FILE, base.path / INDEX_FILE)
    except OSError:
        return []
    indices = rng.sample(range(len(store)), min(len(store), MAX_SENTENCES))
    return [_decode_source(base.tokenizer, store[index][0].tolist()) for index in indices]


def _decode_source(tokenizer: Tokenizer, ids: list[int]) -> str:
    return tokenizer.source.decode(ids[len(tokenizer.ids.source_prefix) : -1])


def make_pseudo_sentences(vocabulary: Vocabulary, templates: Sequence[str], rng: random.Random) -> list[str]:
    """Return `templates` with most tokens replaced by random ones, so that the text covers the whole vocabulary.

    Ids are in order of frequency, so they are drawn by Zipf's law. A word-initial token stays word-initial.
    """
    pieces = vocabulary.pieces(range(vocabulary.size))
    groups: dict[bool, list[int]] = {True: [], False: []}
    for token, piece in enumerate(pieces):
        if piece.removeprefix("▁").isalpha():
            groups[piece.startswith("▁")].append(token)
    cumulative_weights = {
        is_initial: list(itertools.accumulate(1 / (rank + ZIPF_OFFSET) for rank in range(len(tokens))))
        for is_initial, tokens in groups.items()
    }

    def substitute_token(token: int) -> int:
        if not pieces[token].removeprefix("▁").isalpha() or rng.random() > SUBSTITUTION_RATE:
            return token
        is_initial = pieces[token].startswith("▁")
        return rng.choices(groups[is_initial], cum_weights=cumulative_weights[is_initial])[0]

    encoded = vocabulary.encode_all(rng.choices(templates, k=MAX_SENTENCES))
    return [vocabulary.decode([substitute_token(token) for token in ids]) for ids in encoded]
