"""Translation in short steps, between which the server can pause or cancel it."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from nmt_keras.engines.base import Engine, Hypothesis
from nmt_keras.text.driver import Driver, Translation
from nmt_keras.translator import TEXTS_AT_ONCE
from nmt_keras.weights import Weights

# Source tokens per batch of a long request. It bounds how long a slow model keeps a short request waiting.
MAX_PREEMPTIBLE_BATCH_TOKENS = 256


def translate_stepwise(
    weights: Weights,
    texts: Sequence[str],
    n_best: int,
    on_step: Callable[[], None],
    *,
    worker_count: int,
    is_preemptible: bool,
) -> list[list[Translation]]:
    """Return what `Translator.translate_n_best` does, and call `on_step` after every `worker_count` batches."""
    engine, config = weights.engine(None), weights.config
    beam = config.search.beam
    batch_tokens = engine.batch_tokens // beam if isinstance(engine, Engine) else MAX_PREEMPTIBLE_BATCH_TOKENS
    if is_preemptible:
        batch_tokens = min(batch_tokens, MAX_PREEMPTIBLE_BATCH_TOKENS)

    def search_stepwise(sources: Sequence[Sequence[int]]) -> list[list[Hypothesis]]:
        results: dict[int, list[Hypothesis]] = {}
        for indices in split_into_steps(list(map(len, sources)), batch_tokens, worker_count):
            results.update(
                zip(indices, engine.search([sources[index] for index in indices], beam, n_best), strict=True)
            )
            on_step()
        return [results[index] for index in range(len(sources))]

    driver = Driver(weights.tokenizer, config.text, config.search.max_source_tokens, search_stepwise, on_step)
    chunks = itertools.batched(texts, TEXTS_AT_ONCE, strict=False)
    return [translations for chunk in chunks for translations in driver.translate(chunk)]


def split_into_steps(lengths: Sequence[int], batch_tokens: int, worker_count: int) -> Iterator[list[int]]:
    """Yield the indices of sources of similar length, enough for one batch per worker."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    if sum(lengths) <= batch_tokens * worker_count:
        yield order
        return
    start = 0
    while start < len(order):
        source_count = worker_count * max(1, batch_tokens // lengths[order[start]])
        yield order[start : start + source_count]
        start += source_count
