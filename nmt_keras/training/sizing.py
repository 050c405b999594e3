"""The tokenizer and the settings that come from the corpus, or from an initial model."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from nmt_keras.config import (
    OTHER_TASK_SEARCH,
    CapstoneSettings,
    SearchSettings,
    Settings,
    changed,
    flattened,
)
from nmt_keras.errors import NmtError
from nmt_keras.folder import ModelFolder
from nmt_keras.text.tokenizer import Tokenizer
from nmt_keras.training.fine_tuning import LENGTH_LIMITS, gentle

LONGEST_PADDED = 256  # words


def tokenizer_and_settings(
    pairs: Sequence[tuple[str, str]],
    settings: Settings,
    changes: Mapping[str, Any],
    start_from: ModelFolder | None,
    languages: bool,
) -> tuple[Tokenizer, Settings]:
    if start_from:
        has_replay = changed(settings, changes).training.replay_weight > 0
        tokenizer, settings = start_from.tokenizer, gentle(settings, start_from, has_replay)
        fixed = {key for key in flattened(changes) if key.startswith(("model.", "tokenizer.", "embeddings.vectors"))}
        if fixed := fixed - {"model.dropout"}:
            raise NmtError(f"{', '.join(sorted(fixed))} cannot be set: the initial model decides that.")
    else:
        settings = changed(settings, changes)
        if settings.embeddings.frozen and not settings.embeddings.vectors:
            raise NmtError("embeddings.frozen would keep random vectors. Give embeddings.vectors, or --init.")
        if isinstance(settings.model, CapstoneSettings):
            return _word_level(pairs, settings, settings.model.length, changes)
        tokenizer = Tokenizer.learn(pairs, settings.tokenizer.size)
    search = _limits_for(pairs, tokenizer, settings.search, languages)
    if start_from:
        known = start_from.config.search
        wider = {key: max(getattr(search, key), getattr(known, key)) for key in LENGTH_LIMITS}
        search = known if isinstance(settings.model, CapstoneSettings) else changed(known, wider)
    return tokenizer, changed(msgspec.structs.replace(settings, search=search), changes)


def _word_level(
    pairs: Sequence[tuple[str, str]], settings: Settings, length: int | None, changes: Mapping[str, Any]
) -> tuple[Tokenizer, Settings]:
    tokenizer = Tokenizer.learn_words(pairs, settings.tokenizer.size, settings.tokenizer.strip_punctuation)
    lengths = (
        max(len(tokenizer.source.encode(source)), len(tokenizer.target.encode(target))) for source, target in pairs
    )
    length = length or min(max(8, max(lengths)), LONGEST_PADDED)
    limits = {"model.length": length, "search.length_margin": length, "search.max_source_tokens": max(8, length)}
    return tokenizer, changed(changed(settings, limits), changes)


def _limits_for(
    pairs: Sequence[tuple[str, str]], tokenizer: Tokenizer, search: SearchSettings, languages: bool
) -> SearchSettings:
    """Lengths that nearly all of the corpus keeps to. A model is lost on sentences longer than it has seen."""
    sample = pairs[:: max(1, len(pairs) // 20_000)]
    sources = np.array([len(tokenizer.source.encode(source)) + 1 for source, _ in sample])
    targets = np.array([len(tokenizer.target.encode(target)) for _, target in sample])
    if not languages:
        return changed(search, OTHER_TASK_SEARCH | {"length_margin": int(1.25 * np.quantile(targets, 0.999)) + 2})
    ratio = max(np.quantile((targets - search.length_margin) / sources, 0.999), 1.25 * targets.sum() / sources.sum())
    longest = np.clip(1.25 * np.quantile(sources, 0.999), 24, 512)
    return changed(search, {"length_ratio": round(float(ratio), 2), "max_source_tokens": int(longest)})
