"""Filling a run folder before the first step: settings, tokenizer and token ids."""

import itertools
import random
from collections.abc import Iterator, Sequence

import msgspec

from nmt_keras import atomic, presets
from nmt_keras.config import CapstoneSettings, changed
from nmt_keras.corpus import Pair, are_languages, is_tokenized, write_pairs
from nmt_keras.corpus.splitting import source_hashes
from nmt_keras.folder import SOURCES_FILE, ModelConfig, ModelFolder
from nmt_keras.presets.choice import choose, cpu_precision
from nmt_keras.text.stand_ins import rules_for
from nmt_keras.text.tokenizer import SAMPLE_PAIRS
from nmt_keras.text.training_text import as_the_model_sees, has_escaped_quotes
from nmt_keras.training import run_folder
from nmt_keras.training.budget import DEFAULT_MINUTES, Budget
from nmt_keras.training.fine_tuning import check_fit, writable
from nmt_keras.training.order import Order
from nmt_keras.training.placeholder_examples import placeholder_examples, placeholder_lexicon
from nmt_keras.training.replay import DEFAULT_REPLAY_WEIGHT, needs_replay
from nmt_keras.training.run_folder import IDS_FILE, INDEX_FILE, PREPARED_VALID_FILE, VALID_FILE, Run
from nmt_keras.training.sizing import tokenizer_and_settings
from nmt_keras.training.token_store import TokenStore

PAIRS_AT_ONCE = 30_000
WORD_SAMPLE = 250_000  # pairs; whole words are rarer than pieces


def _uses_bfloat16(order: Order, preset: str | None) -> bool:
    return cpu_precision(changed(presets.preset(preset or "tiny"), order.changes)) == "bfloat16_products"


def start_run(order: Order, preset: str | None, gpu: bool) -> Run:
    source, target, corpora = order.request.source, order.request.target, order.data.corpora
    budget, languages = order.budget or Budget(DEFAULT_MINUTES), are_languages(source, target)
    name, settings = choose(itertools.chain(*corpora), budget, gpu, preset, _uses_bfloat16(order, preset))
    settings = changed(settings, {"text.rules": languages})
    if not languages:
        # Only its language tells the model which way to translate a sentence, and the penalty that goes with twins
        # was chosen on translations.
        penalty = presets.preset(name).search.length_penalty
        settings = changed(settings, {"training.both_ways": 0, "search.length_penalty": penalty})
    sample = _sample(order, WORD_SAMPLE if isinstance(settings.model, CapstoneSettings) else SAMPLE_PAIRS)
    start_from = ModelFolder(order.init) if order.init else None
    known, has_rules = start_from.tokenizer if start_from else None, changed(settings, order.changes).text.rules
    rules = rules_for(known, source, target, has_rules, has_escaped_quotes(sample))
    seen = as_the_model_sees(sample, rules)
    if start_from:
        check_fit(start_from, seen, target)
        if needs_replay(order, start_from):
            settings = changed(settings, {"training.replay_weight": DEFAULT_REPLAY_WEIGHT})
    tokenizer, settings = tokenizer_and_settings(seen, settings, order.changes, start_from, languages)
    run = Run(
        source=source,
        target=target,
        corpus=order.label,
        pairs=sum(map(len, corpora)),
        weights=order.weights,
        tokenized=is_tokenized(order.valid or order.corpora[0]),
        fingerprint=order.fingerprint,
        stamp=order.stamp,
        options=order.options,
        seed=order.seed,
        preset=name,
        settings=settings,
        budget=budget,
        init=order.init,
        init_hash=start_from.weights_hash().hexdigest() if start_from else None,
        user_keys=tuple(order.changes),
    )
    run_folder.clear(order.out)
    run.save(order.out)
    family = start_from.config.family if start_from else ""
    config = ModelConfig(source, target, settings.model, settings.search, rules, family)
    ModelFolder.describe(order.out, config, tokenizer)
    write_pairs(order.out / VALID_FILE, order.data.valid, source, target)
    atomic.write_bytes(order.out / SOURCES_FILE, source_hashes(itertools.chain(*corpora)).tobytes())
    return run


def write_tokens(order: Order, run: Run) -> None:
    folder = ModelFolder(order.out)
    rules, settings = folder.config.text, run.settings
    share = settings.training.placeholder_share
    if not settings.text.rules or isinstance(settings.model, CapstoneSettings):
        share = 0
    lexicon = placeholder_lexicon(as_the_model_sees(_sample(order, SAMPLE_PAIRS), rules), run.seed) if share else {}

    def groups(corpus: Sequence[Pair]) -> Iterator[list[tuple[str, str]]]:
        pairs = iter(corpus)
        while group := as_the_model_sees(itertools.islice(pairs, PAIRS_AT_ONCE), rules):
            yield writable(group + placeholder_examples(group, share, run.seed, lexicon), folder.tokenizer)

    atomic.write_bytes(folder.path / PREPARED_VALID_FILE, msgspec.json.encode(order.data.valid))
    corpora = map(groups, order.data.corpora)
    TokenStore.write(folder.path / IDS_FILE, folder.path / INDEX_FILE, corpora, folder.tokenizer)


def prepared(folder: ModelFolder) -> tuple[TokenStore, list[Pair]] | None:
    """The training tokens and the validation pairs, unless they are missing or cut short."""
    try:
        valid = msgspec.json.decode((folder.path / PREPARED_VALID_FILE).read_bytes(), type=list[Pair])
        return TokenStore(folder.path / IDS_FILE, folder.path / INDEX_FILE), valid
    except (OSError, UnicodeDecodeError, msgspec.DecodeError):
        return None


def _sample(order: Order, size: int) -> list[Pair]:
    """Up to `size` pairs, mixed as in training."""
    corpora = order.data.corpora
    if sum(map(len, corpora)) <= size:
        return list(itertools.chain(*corpora))
    shares, chance = order.weights or list(map(len, corpora)), random.Random(0)
    return [
        corpus[index]
        for corpus, share in zip(corpora, shares, strict=True)
        for index in sorted(chance.sample(range(len(corpus)), min(len(corpus), int(size * share / sum(shares)))))
    ]
