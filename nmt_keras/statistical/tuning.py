"""Minimum error rate training (Och 2003): decode, pool the n-best lists, and move the weights to the best BLEU."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from nmt_keras.console import say
from nmt_keras.statistical import words
from nmt_keras.statistical.bitext import Pairs
from nmt_keras.statistical.decoder import Derivation
from nmt_keras.statistical.features import Weights
from nmt_keras.statistical.parallel import map_sentences

N_BEST = 50
FEWEST_SENTENCES = 20  # fewer would fit the weights to chance
_ORDERS = 4
_SWEEPS = 3
_STEPS = np.array([0, *(sign * size for size in np.geomspace(0.01, 0.4, 9) for sign in (1, -1))], np.float32)

Candidates = dict[tuple[float, ...], list[int]]  # features, and the BLEU statistics of their translation


def tune(
    decode: Callable[[str, int, Weights], list[Derivation]], pairs: Pairs, rounds: int, deadline: float, seed: int
) -> Weights:
    """The weights that decoded `pairs` best. `deadline` is on the clock of `time.monotonic`."""
    weights = best = Weights()
    if not rounds or len(pairs) < FEWEST_SENTENCES:
        return best
    random = np.random.default_rng(seed)
    references = {source: _ngrams(words.split(target)) for source, target in pairs}
    sources = _affordable(list(references), lambda source: decode(source, N_BEST, weights), rounds + 1, deadline)
    if len(sources) < min(FEWEST_SENTENCES, len(references)):
        say("No time is left for tuning, so the weights keep their starting values.")
        return best

    def candidates(source: str) -> Candidates | None:
        if time.monotonic() > deadline:
            return None
        found: Candidates = {}
        for each in decode(source, N_BEST, weights):
            found.setdefault(each.features, statistics(_ngrams(each.tokens), references[source]))
        return found

    pools: list[Candidates] = [{} for _ in sources]
    best_bleu = -1.0
    for finished in range(rounds + 1):
        lists = [each for each in map_sentences(candidates, sources) if each]
        if len(lists) < len(sources):
            say("Tuning stopped: the time is up.")
            break
        score = float(bleu(np.sum([next(iter(each.values())) for each in lists], axis=0)))
        say(f"Tuning, round {finished} of {rounds}: BLEU {100 * score:.1f} on {len(sources):,} validation sentences")
        if score > best_bleu:
            best, best_bleu = weights, score
        if finished == rounds:
            break
        for pool, found in zip(pools, lists, strict=True):
            pool.update(found)
        previous, weights = weights, optimize(pools, weights, random, deadline)
        if weights == previous:
            break
    return best


def _affordable(sources: list[str], decode: Callable[[str], object], passes: int, deadline: float) -> list[str]:
    """As many of the sentences as can be decoded `passes` times by the deadline, judging by the first few."""
    started = time.monotonic()
    if deadline == float("inf"):
        return sources
    for source in sources[:8]:
        if time.monotonic() > deadline:
            return []
        decode(source)
    now = time.monotonic()
    return sources[: max(0, int((deadline - now) / (passes * max(now - started, 1e-6) / 8)))]


def optimize(pools: Sequence[Candidates], start: Weights, random: np.random.Generator, deadline: float) -> Weights:
    """Line searches along each axis and in random directions. A grid of steps passes over BLEU's narrowest peaks."""
    width, size = max(map(len, pools)), len(start)
    repeats = [np.arange(width) % len(pool) for pool in pools]  # pad with candidates that are there already
    features = np.stack([np.array(list(pool), np.float32)[rows] for pool, rows in zip(pools, repeats, strict=True)])
    counts = np.stack([np.array(list(pool.values()))[rows] for pool, rows in zip(pools, repeats, strict=True)])
    sentences = np.arange(len(pools))

    weights = np.array(start, np.float32)
    for _ in range(_SWEEPS):
        for direction in np.concatenate([np.eye(size), random.normal(size=(size, size))]).astype(np.float32):
            if time.monotonic() > deadline:
                return start
            direction[0] = 0  # only ratios matter, so the language model's weight sets the scale
            if not direction.any():
                continue
            direction /= np.linalg.norm(direction)
            scores, slopes = features @ weights, features @ direction  # (sentences, candidates)
            chosen = np.stack([(scores + step * slopes).argmax(axis=1) for step in _STEPS])
            weights += _STEPS[bleu(counts[sentences, chosen].sum(axis=1)).argmax()] * direction
    return start if np.allclose(weights, start) else Weights(*weights.tolist())


def _ngrams(tokens: Sequence[str]) -> list[Counter[tuple[str, ...]]]:
    folded = words.folded(tokens)
    return [Counter(zip(*(folded[k:] for k in range(n)), strict=False)) for n in range(1, _ORDERS + 1)]


def statistics(translation: Sequence[Counter], reference: Sequence[Counter]) -> list[int]:
    """The matched n-grams of each order, all n-grams of each order, and the length of the reference."""
    matches = [
        sum(min(ours[ngram], theirs[ngram]) for ngram in ours.keys() & theirs.keys())
        for ours, theirs in zip(translation, reference, strict=True)
    ]
    return [*matches, *(ngrams.total() for ngrams in translation), reference[0].total()]


def bleu(counts: np.ndarray) -> np.ndarray:
    """Papineni et al. 2002, from summed statistics on the last axis; smoothed a little, for very short sentences."""
    matches, totals = counts[..., :_ORDERS] + 0.01, counts[..., _ORDERS:-1] + 0.01
    brevity = np.minimum(0, 1 - counts[..., -1] / totals[..., 0])
    return np.exp(brevity + np.log(matches / totals).mean(axis=-1))
