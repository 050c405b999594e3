import itertools

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

import nmt_keras
from nmt_keras.config import SearchSettings
from nmt_keras.engines.inspector import Inspector
from nmt_keras.engines.tensorflow import TensorFlowEngine
from nmt_keras.search.beam import BeamSearch, Found
from nmt_keras.search.candidates import best_candidates
from nmt_keras.search.loops import without_loops
from nmt_keras.text.tokenizer import SpecialIds

IDS = SpecialIds()


def log_probability(model, logits_of, source, target):
    table = tf.nn.log_softmax(logits_of(model, source, [IDS.start, *target])).numpy()
    return table[np.arange(len(target) + 1), [*target, IDS.end]].sum()


@settings(max_examples=40)
@given(
    st.integers(0, 99),
    st.integers(16, 300),
    st.integers(1, 8),
    st.sets(st.integers(0, 299), max_size=4),
)
def test_candidates_equal_a_full_sort(seed, size, beam, barred):
    random, barred = np.random.default_rng(seed), {token % size for token in barred}
    logits = random.normal(0, 2, (3 * beam, size)).astype("f")
    logits[:, list(barred)] += 5
    so_far = -random.random((3, beam)).astype("f")
    found = best_candidates(tf.nn.softmax(logits), tf.constant(so_far), barred)
    scores = tf.nn.log_softmax(logits).numpy().reshape(3, beam, size) + so_far[:, :, None]
    scores[:, :, list(barred)] = -np.inf
    expected = -np.sort(-scores.reshape(3, -1))[:, :beam]
    np.testing.assert_allclose(found.log_probabilities, expected, atol=1e-4)
    np.testing.assert_allclose(scores[np.arange(3)[:, None], found.parents, found.tokens], expected, atol=1e-4)


@pytest.mark.parametrize("length_penalty", [0.0, 1.0, 1.5])
def test_a_wide_beam_equals_exhaustive_search(random_model, logits_of, length_penalty):
    model, source = random_model(7, seed=3), [4, 6, 3]
    limits = SearchSettings(length_penalty=length_penalty, length_ratio=0.1, length_margin=3)
    (found,) = TensorFlowEngine(BeamSearch(model, IDS, limits)).search([source], beam=40, n_best=40)
    targets = [list(ids) for length in (1, 2, 3) for ids in itertools.product((4, 5, 6), repeat=length)]
    scores = [log_probability(model, logits_of, source, ids) / (len(ids) + 1) ** length_penalty for ids in targets]
    assert [hypothesis.ids for hypothesis in found] == [targets[n] for n in np.argsort(scores)[::-1]]
    np.testing.assert_allclose([hypothesis.score for hypothesis in found], sorted(scores)[::-1], atol=1e-4)
    assert [ids for ids, *_ in Inspector(model, IDS, limits).exhaustive(source, 3)] == [ids for ids, *_ in found]


@pytest.fixture(scope="module")
def model(random_model):
    return random_model(12, seed=5)


@pytest.fixture(scope="module")
def engine(model):
    return TensorFlowEngine(BeamSearch(model, IDS, SearchSettings(length_ratio=1, length_margin=2)))


@pytest.fixture(scope="module")
def batch():
    random = np.random.default_rng(0)
    return [[*random.integers(4, 12, length).tolist(), IDS.end] for length in random.integers(1, 12, 16)]


def test_beam_one_is_greedy(model, engine, batch, logits_of):
    for source, (found,) in zip(batch[:5], engine.search(batch[:5], beam=1), strict=True):
        target = []
        while len(target) < len(source) + 2:
            first = IDS.end if target else IDS.end + 1
            token = first + logits_of(model, source, [IDS.start, *target])[-1, first:].argmax()
            if token == IDS.end:
                break
            target.append(token)
        assert found.ids == target


def test_a_batch_equals_its_sentences_alone_and_each_keeps_its_own_limit(engine, batch):
    for source, found in zip(batch, engine.search(batch, beam=3, n_best=2), strict=True):
        assert [ids for ids, *_ in found] == [ids for ids, *_ in engine.search([source], beam=3, n_best=2)[0]]
        assert all(1 <= len(ids) <= len(source) + 2 for ids, *_ in found)
        assert all(stopped == (len(ids) == len(source) + 2) for ids, _, stopped in found)


def test_n_best_starts_with_the_translation_and_reports_true_scores(model, engine, batch, logits_of):
    lists = engine.search(batch, beam=4, n_best=4)
    assert [found[0].ids for found in lists] == [found[0].ids for found in engine.search(batch, beam=4)]
    for source, found in zip(batch[:3], lists, strict=False):
        assert len({tuple(ids) for ids, *_ in found}) == 4
        assert [score for _, score, _ in found] == sorted((score for _, score, _ in found), reverse=True)
        for ids, score, _ in found:
            assert score == pytest.approx(log_probability(model, logits_of, source, ids) / (len(ids) + 1), abs=1e-4)


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("ab", "xaaaay", "xay"),
        ("ab", "xabcabcabcy", "xabcy"),
        ("ab", "aaabbb", "ab"),
        ("ab", "xaabab", "xaabab"),
        ("ab", "1000a", "1000a"),
        ("ababab", "xxx", "xxx"),
    ],
)
def test_loops_are_removed_unless_the_source_has_one(source, output, expected):
    is_word = [chr(code).isalpha() for code in range(128)]
    padded = [tf.constant([list(text.ljust(16, "p").encode())]) for text in (source, output)]
    found = Found(padded[1][None], tf.constant([[len(output)]]), tf.zeros((1, 1)), tf.constant([[False]]))
    found = without_loops(found, is_word, padded[0], tf.constant([len(source)]), is_word)
    assert bytes(found.ids[0, 0, : found.lengths[0, 0]].numpy().tolist()).decode() == expected


@pytest.mark.parametrize("source_width", [4, 12])
def test_each_side_has_its_own_words_and_each_sentence_its_own_excuse(source_width):
    source = tf.pad([[1, 1, 1, 0], [2, 2, 2, 0]], [[0, 0], [0, source_width - 4]])
    ids = tf.constant([[[2, 2, 2, 1, 0, 0], [2, 2, 2, 2, 2, 2]], [[1, 2, 2, 2, 2, 0], [1, 1, 1, 2, 0, 0]]])
    found = Found(ids, tf.constant([[4, 6], [5, 4]]), tf.zeros((2, 2)), tf.zeros((2, 2), tf.bool))
    found = without_loops(found, [False, False, True], source, tf.constant([3, 3]), [False, True, False])
    assert found.lengths.numpy().tolist() == [[4, 6], [2, 4]]
    assert found.ids[1, 0, :2].numpy().tolist() == [1, 2]


def test_gnmt_penalties_equal_their_equation(random_model):
    limits = SearchSettings(
        length_form="gnmt", length_penalty=0.6, coverage_penalty=0.3, length_ratio=1, length_margin=2
    )
    model, sources = random_model(12, seed=5), [[4, 7, 9, 3], [5, 6, 7, 8, 9, 10, 3]]
    inspector = Inspector(model, IDS, limits)
    for ids, score, _ in TensorFlowEngine(BeamSearch(model, IDS, limits)).search(sources, beam=3, n_best=3)[0]:
        (total,) = inspector.log_probabilities(sources[:1], [ids])
        coverage = np.log(np.minimum(inspector.attention(sources[0], ids).sum(axis=0), 1)).sum()
        assert score == pytest.approx(total / ((5 + len(ids) + 1) / 6) ** 0.6 + 0.3 * coverage, abs=1e-4)
    greedy, plain = (
        TensorFlowEngine(BeamSearch(model, IDS, each)).search(sources, beam=1)
        for each in (limits, SearchSettings(length_ratio=1, length_margin=2))
    )
    assert [found.ids for (found,) in greedy] == [found.ids for (found,) in plain]


def test_a_capstone_that_runs_out_of_positions_says_so():
    model = nmt_keras.models.capstone(9, 9, width=4, embedding=4, length=5)
    model.output_dense.bias.assign([0, 0, 50, 0, 0, 0, 0, 0, 0])
    search = BeamSearch(model, SpecialIds(start=0, end=0), model.default_search())
    ((found,),) = TensorFlowEngine(search).search([[3, 4, 0]], beam=1)
    assert found.ids == [2] * 5 and found.stopped


@pytest.mark.parametrize(("decoder", "beam"), [("attention", 1), ("attention", 3), ("attention", 12), ("ssru", 3)])
def test_fixed_shapes_change_no_result(random_model, decoder, beam):
    """Sentences of several lengths, so that some leave while the others' caches fill up and are pruned."""
    model, random = random_model(40, decoder=decoder), np.random.default_rng(0)
    sources = [random.integers(4, 40, length).tolist() for length in (9, 1, 4, 7, 2, 14, 3)]
    plain, planned = (
        list(itertools.chain(*TensorFlowEngine(search).search(sources, beam, beam)))
        for search in (BeamSearch(model, SpecialIds(), SearchSettings(), flag) for flag in (False, True))
    )
    assert max(len(found.ids) for found in plain) > 8
    assert [found.ids for found in planned] == [found.ids for found in plain]
    np.testing.assert_allclose([found.score for found in planned], [found.score for found in plain], atol=1e-4)
