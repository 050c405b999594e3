"""Each step of the method against its definition."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras.corpus import synthetic
from nmt_keras.statistical import aligner, bitext, hmm, language_model, phrase_table, symmetrization, tuning
from nmt_keras.statistical.decoder import Option, Search
from nmt_keras.statistical.extraction import extract
from nmt_keras.statistical.features import Weights
from nmt_keras.statistical.language_model import LanguageModel
from nmt_keras.statistical.settings import StatisticalSettings
from nmt_keras.statistical.words import Vocabulary

SIZE = 8
sentences = st.lists(st.integers(3, SIZE - 1), min_size=1, max_size=6).map(tuple)
links = st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=7)
seeds = st.integers(0, 10_000)


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=8))
def test_model1_never_lowers_the_likelihood(pairs):
    trained = aligner.train(*zip(*pairs, strict=True), 5, 0)
    assert (np.diff(trained.log_likelihoods) > -1e-6).all()


def test_the_hmm_raises_the_likelihood_further():
    text = bitext.prepare(synthetic.generate(200, seed=0))
    log_likelihoods = aligner.train(text.sources, text.targets, 4, 4).log_likelihoods
    assert (np.diff(log_likelihoods[4:]) > 0).all()
    assert log_likelihoods[-1] > log_likelihoods[3]


@settings(max_examples=20)
@given(seeds)
def test_forward_backward_equals_the_sum_over_all_alignments(seed):
    random = np.random.default_rng(seed)
    emissions, jumps = random.random((1, 3, 4)), random.random(hmm.JUMPS)
    posteriors, taken, total = np.zeros((3, 4)), np.zeros(hmm.JUMPS), 0.0
    for alignment in itertools.product(range(4), repeat=3):
        probability, place, widths = 1.0, 0, []
        for j, i in enumerate(alignment):
            probability *= emissions[0, j, i] * (1 - hmm.EMPTY_WORD if i else hmm.EMPTY_WORD)
            if i:
                widths.append(hmm.MAX_JUMP + i - place)
                probability *= jumps[widths[-1]] / jumps[hmm.MAX_JUMP + np.arange(1, 4) - place].sum()
                place = i
        posteriors[range(3), alignment] += probability
        np.add.at(taken, widths, probability)
        total += probability
    found = hmm.expect(emissions, jumps)
    np.testing.assert_allclose(found[0][0], posteriors / total)
    np.testing.assert_allclose(found[1], taken / total)
    assert found[2] == pytest.approx(math.log(total))


@given(links, links)
def test_symmetrised_links_lie_between_intersection_and_union(forward, backward):
    found = set(symmetrization.grow_diag_final_and(forward, backward))
    assert forward & backward <= found <= forward | backward
    assert all(any(i == a or j == b for a, b in found) for i, j in forward | backward)


def test_a_distant_link_to_a_linked_word_is_dropped():
    found = symmetrization.grow_diag_final_and({(0, 0), (0, 1), (0, 4)}, {(0, 0), (3, 3)})
    assert found == [(0, 0), (0, 1), (3, 3)]


@given(links, st.integers(1, 5))
def test_extraction_finds_exactly_the_consistent_phrases(links, longest):
    spans = [(start, end) for start, end in itertools.combinations(range(6), 2) if end - start <= longest]
    consistent = [
        (a, b, c, d)
        for (a, b), (c, d) in itertools.product(spans, spans)
        if any(a <= i < b for i, _ in links) and all((a <= i < b) == (c <= j < d) for i, j in links)
    ]
    assert sorted(extract(sorted(links), 5, 5, longest)) == consistent


def test_the_phrase_table_ranks_and_scores_translations():
    text = bitext.prepare([("a", "x")] * 3 + [("a", "y"), ("b", "y")])
    table = phrase_table.learn(text, [[(0, 0)]] * 5, longest=2, translations=5)
    (x, x_scores), (y, y_scores) = table.translations(text.source_vocabulary.ids("a"))
    assert x + y == text.target_vocabulary.ids("xy")
    assert np.exp([x_scores[1], x_scores[3], y_scores[1], y_scores[3]]) == pytest.approx([1, 3 / 4, 1 / 2, 1 / 4])
    assert math.exp(x_scores[2]) + math.exp(y_scores[2]) == pytest.approx(1)
    assert table.translations(text.source_vocabulary.ids("a?")) == []


@given(st.lists(sentences, min_size=1, max_size=30), st.integers(1, 5), st.lists(st.integers(3, SIZE), max_size=4))
def test_the_language_model_sums_to_one_after_any_history(text, order, history):
    model = LanguageModel(language_model.learn(text, SIZE + 1, order))
    _, state = model.score(model.start, tuple(history))
    assert sum(math.exp(model.score(state, (word,))[0]) for word in range(SIZE + 1)) == pytest.approx(1, abs=1e-5)


def test_a_frequent_word_with_one_context_is_unlikely_elsewhere():
    san, francisco, glasses, new = 3, 4, 5, 9
    text = [(san, francisco)] * 20 + [(word, glasses) for word in (6, 7, 8)]
    model = LanguageModel(language_model.learn(text, 10, 3))
    assert model.score(model.start, (new, glasses))[0] > model.score(model.start, (new, francisco))[0]
    assert model.score(model.start, (san, francisco))[0] > model.score(model.start, (san, glasses))[0]


def search_problem(seed, length):
    random = np.random.default_rng(seed)

    def phrase(longest):
        return tuple(random.integers(3, SIZE, random.integers(1, longest + 1)).tolist())

    def option():
        ids = phrase(2)
        return Option(tuple(map(str, ids)), ids, (*-random.random(4), len(ids), 1))

    spans = [(a, b) for a, b in itertools.combinations(range(length + 1), 2) if b == a + 1 or random.random() < 0.4]
    model = LanguageModel(language_model.learn([phrase(6) for _ in range(20)], SIZE, 3))
    return {span: [option(), option()] for span in spans}, model, Weights(*random.normal(size=8))


def all_paths(options, left):
    if not left:
        yield []
    for span, choices in options.items():
        if set(range(*span)) <= left:
            for option, rest in itertools.product(choices, all_paths(options, left - set(range(*span)))):
                yield [(span, option), *rest]


@settings(max_examples=30)
@given(seeds, st.integers(1, 4), st.sampled_from([0, 10]))
def test_a_wide_search_equals_brute_force(seed, length, limit):
    options, model, weights = search_problem(seed, length)
    best = {}
    for path in all_paths(options, set(range(length))):
        spans, chosen = zip(*path, strict=True)
        jumps = [abs(start - end) for (_, end), (start, _) in itertools.pairwise([(0, 0), *spans])]
        ids = tuple(word for option in chosen for word in option.ids)
        log_probability, _ = model.score(model.start, (*ids, Vocabulary.END))
        score = np.dot(weights, [log_probability, *np.sum([each.features for each in chosen], axis=0), sum(jumps)])
        if max(jumps) <= limit:
            best[ids] = max(score, best.get(ids, -math.inf))
    wide = StatisticalSettings(stack_size=10**6, expansions=10**6, distortion_limit=limit)
    found = Search(options, model, weights, wide).best(10)
    assert [each.score for each in found] == pytest.approx(sorted(best.values(), reverse=True)[:10])
    for each in found:
        assert each.score == pytest.approx(best[tuple(map(int, each.tokens))])
        assert each.score == pytest.approx(np.dot(weights, each.features))


@given(st.integers(1, 12), st.integers(0, 5), st.floats(-1, 5))
def test_the_narrowest_search_covers_each_word_once_within_the_distortion_limit(length, limit, distortion):
    options = {(i, i + 1): [Option((str(i),), (3,), (0, 0, 0, 0, 1, 1))] for i in range(length)}
    model = LanguageModel(language_model.learn([(3,)], SIZE, 2))
    narrow = StatisticalSettings(stack_size=1, expansions=1, distortion_limit=limit)
    (found,) = Search(options, model, Weights(distortion=distortion), narrow).best(1)
    order = [int(token) for token in found.tokens]
    assert sorted(order) == list(range(length))
    assert all(abs(after - before - 1) <= limit for before, after in itertools.pairwise([-1, *order]))


def test_tuning_moves_the_weights_to_the_better_translation():
    poor, good = (0, 0, 0, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 0, 0, 1)
    pool = {poor: [2, 1, 0, 0, 5, 4, 3, 2, 5], good: [5, 4, 3, 2, 5, 4, 3, 2, 5]}
    assert np.dot(Weights(), good) < np.dot(Weights(), poor)
    weights = tuning.optimize([pool], Weights(), np.random.default_rng(0), math.inf)
    assert np.dot(weights, good) > np.dot(weights, poor)
