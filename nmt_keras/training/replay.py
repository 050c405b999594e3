"""Replay data for fine-tuning: general text, labelled by the base model, against catastrophic forgetting."""

import itertools
import math
import random
import time

import msgspec
import numpy as np

from nmt_keras import atomic, checksums
from nmt_keras.config import CapstoneSettings
from nmt_keras.console import say
from nmt_keras.corpus import Pair
from nmt_keras.corpus.languages import language_of
from nmt_keras.corpus.splitting import source_hashes
from nmt_keras.errors import NmtError
from nmt_keras.folder import SOURCES_FILE, ModelFolder
from nmt_keras.training.fine_tuning import copy_weights, first_model
from nmt_keras.training.general_text import MAX_SENTENCES, covers_general_english, load_general_text
from nmt_keras.training.order import Order
from nmt_keras.training.run_folder import BASE_WEIGHTS_FILE, REPLAY_FILE, Run, stored_run
from nmt_keras.translator import load

DEFAULT_REPLAY_WEIGHT = 4.0
MAX_SENTENCE_TOKENS = 63  # with the end token, a pair fits the shortest packed row
HELD_OUT_SENTENCES = 256
CHUNK_SIZE = 256
MIN_SENTENCES_PER_EPOCH = 1_000
MAX_LABELLING_TIME_FRACTION = 0.08
CONTINUATION_COVERAGE = 0.9


class ReplayData(msgspec.Struct):
    train: list[Pair]
    held_out: list[Pair]  # for measuring the agreement with the base model; empty without natural text


def needs_replay(order: Order, base: ModelFolder) -> bool:
    """Whether the base model knows anything that the new run should keep, and that its corpus does not teach again."""
    if order.other_languages:
        return False
    uses_english_text = language_of(order.request.source) == "en" and not order.changes.get("training.replay_text")
    if uses_english_text and not covers_general_english(base.tokenizer):
        return False  # its output on that text is noise, and keeping it would only prevent learning
    base_run, hash_file = stored_run(base.path), base.path / SOURCES_FILE
    if base_run is None or base_run.init or not hash_file.is_file():
        return True
    corpus_hashes = source_hashes(itertools.chain(*order.data.corpora))
    return bool(np.isin(np.fromfile(hash_file, corpus_hashes.dtype), corpus_hashes).mean() < CONTINUATION_COVERAGE)


def read_replay_data(directory: ModelFolder) -> ReplayData | None:
    """Return None if the run has none, or if it is damaged."""
    try:
        return msgspec.json.decode((directory.path / REPLAY_FILE).read_bytes(), type=ReplayData)
    except (OSError, UnicodeDecodeError, msgspec.DecodeError):
        return None


def _has_base_weights(directory: ModelFolder, run: Run) -> bool:
    try:
        return checksums.compute_verified_weights_hash(directory.path / BASE_WEIGHTS_FILE).hexdigest() == run.init_hash
    except (OSError, NmtError):
        return False


def prepare_replay_data(order: Order, run: Run) -> None:
    """Write what the run directory lacks. It gets a copy of the base weights, so that it resumes without the base."""
    directory, base, weight = ModelFolder(order.out), first_model(run), run.settings.training.replay_weight
    lacks_data = read_replay_data(directory) is None
    lacks_weights = weight > 0 and not _has_base_weights(directory, run)
    if base is None:
        if weight and (lacks_data or lacks_weights):
            raise NmtError(
                f"{order.out} has lost its replay data, and the base model {run.init} has gone or changed. "
                f"Train into a new folder, with --init {order.out}."
            )
        return
    if lacks_weights:
        copy_weights(base, directory.path / BASE_WEIGHTS_FILE)
    if lacks_data and (weight or not order.other_languages):
        atomic.write_bytes(directory.path / REPLAY_FILE, msgspec.json.encode(_label_general_text(order, run, base)))


def _label_general_text(order: Order, run: Run, base: ModelFolder) -> ReplayData:
    settings, shape, tokenizer = run.settings.training, run.settings.model, base.tokenizer
    max_tokens = (shape.length or 0) if isinstance(shape, CapstoneSettings) else MAX_SENTENCE_TOKENS
    templates = [pair.source for pair in itertools.islice(itertools.chain(*order.data.corpora), MAX_SENTENCES)]
    text = load_general_text(base, run.source, settings.replay_text, templates, random.Random(run.seed))
    # The base model's translation of a sentence in the corpus would contradict the user's.
    candidates = [Pair(sentence, "") for sentence in dict.fromkeys(text.sentences)]
    corpus_hashes = set(source_hashes(itertools.chain(*order.data.corpora, order.data.valid)).tolist())
    sources = [
        pair.source
        for pair in candidates
        if len(tokenizer.encode(pair.source)) <= max_tokens and int(source_hashes([pair])[0]) not in corpus_hashes
    ]
    translator = load(base.path)

    def label_sentences(sentences: list[str]) -> list[Pair]:
        return list(map(Pair, sentences, translator.translate(sentences, beam=1)))

    held_out_count = min(HELD_OUT_SENTENCES, len(sources) // 10) if text.is_natural else 0
    data = ReplayData([], label_sentences(sources[:held_out_count]))
    if not settings.replay_weight:
        return data
    say(f"Labelling {text.origin} with the base model, for replay.")
    count = run.budget.epochs * max(MIN_SENTENCES_PER_EPOCH, run.pairs // 2) if run.budget.epochs else MAX_SENTENCES
    deadline = time.monotonic() + MAX_LABELLING_TIME_FRACTION * 60 * (run.budget.minutes or math.inf)
    for chunk in itertools.batched(sources[held_out_count:][:count], CHUNK_SIZE, strict=False):
        pairs = label_sentences(list(chunk))
        data.train += [pair for pair in pairs if len(tokenizer.target.encode(pair.target)) <= max_tokens]
        if data.train and time.monotonic() > deadline:
            break
    if not data.train:
        say(f"Warning: no sentence of {text.origin} suits this model, so there is no replay. See training.replay_text.")
    return data


def report_agreement(run: Run, directory: ModelFolder) -> dict[str, str]:
    """Log how closely the new model still translates general text as the base model did. Return it for the card."""
    data = read_replay_data(directory)
    if data is None or not data.held_out:
        return {}
    sources, base_translations = zip(*data.held_out, strict=True)
    scores = run.scorer.score(load(directory.path).translate(sources, beam=1), base_translations)
    agreement = f"BLEU {scores.bleu:.1f}, chrF {scores.chrf:.1f} ({len(sources):,} held-out sentences, greedy)"
    say(f"Agreement with the base model on general text: {agreement}. 100 means no change.")
    return {"Agreement with the base model on general text": agreement}
