"""Scores, alignments, samples and exhaustive search."""

import itertools
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import nmt_keras
from nmt_keras import NmtError
from nmt_keras.config import SearchSettings
from nmt_keras.text.marks import PLACEHOLDERS


def test_the_scorer_agrees_with_the_search(float_translator, sources):
    found = [best for (best,) in float_translator.translate_n_best(sources[:8], 1)]
    totals = float_translator.score(sources[:8], [text for text, *_ in found])
    lengths = [len(float_translator.tokenizer.encode(text)) + 1 for text, *_ in found]
    np.testing.assert_allclose(np.divide(totals, lengths), [score for _, score, _ in found], atol=1e-4)
    assert float_translator.score(sources[:1], [found[1].text])[0] < totals[0] - 5


def test_scores_and_alignments_see_text_as_translating_does(float_translator):
    def places_the_span(text):
        """Where it does not, the text is translated in parts, and has their mean score."""
        return [token for token in float_translator.align(text)[1] if token in PLACEHOLDERS] == [PLACEHOLDERS[0]]

    starts = ("the cat likes", "the dog sees", "the cat sees", "my dog likes", "the man likes")
    text = next(filter(places_the_span, (f"{start} https://example.org/a." for start in starts)))
    ((translation, score, _),) = float_translator.translate_n_best([text], 1)[0]
    target_tokens = float_translator.align(text)[1]
    assert float_translator.score([text], [translation])[0] / len(target_tokens) == pytest.approx(score, abs=1e-4)


def test_length_normalisation_can_be_turned_off(run, sources):
    plain = nmt_keras.load(run, "tensorflow", length_penalty=0)
    ((text, score, _),) = plain.translate_n_best(sources[:1], 1)[0]
    assert score == pytest.approx(plain.score(sources[:1], [text])[0], abs=1e-4)


def test_an_alignment_is_a_distribution_for_each_target_token(float_translator, sources):
    source_tokens, target_tokens, matrix = float_translator.align(sources[0])
    assert "".join(source_tokens[:-1]).replace("▁", " ").strip() == sources[0]
    assert "".join(target_tokens[:-1]).replace("▁", " ").strip() == float_translator.translate(sources[:1])[0]
    assert matrix.shape == (len(target_tokens), len(source_tokens))
    np.testing.assert_allclose(matrix.sum(axis=1), 1, atol=1e-5)


def test_samples_follow_the_seed_and_the_temperature(float_translator, sources):
    texts = sources[:20]
    first, again, other = (float_translator.sample(texts, 1.5, seed) for seed in (1, 1, 2))
    assert first == again != other
    assert float_translator.sample(texts, 1e-4) == float_translator.translate(texts, beam=1)


def test_samples_come_as_often_as_the_model_expects(random_model, logits_of, tokenizer):
    model, ids, draws = random_model(tokenizer.size), tokenizer.ids, 600
    search = SearchSettings(length_ratio=0.01, length_margin=1)
    translator = nmt_keras.Translator(model, tokenizer, search=search)
    source = tokenizer.framed(tokenizer.encode("The cat."))
    drawn = translator.weights.inspector.samples([source] * draws, 0.25, np.random.default_rng(0))
    (commonest, count), *_ = Counter(one.ids[0] for (one,) in drawn).most_common()
    chances = np.exp(logits_of(model, source, [ids.start])[0] / 0.25)
    chances[[ids.pad, ids.start, ids.unknown, ids.end]] = 0
    assert 0.15 < count / draws < 0.85
    assert count / draws == pytest.approx(chances[commonest] / chances.sum(), abs=0.05)


def test_exhaustive_search_ranks_every_translation_and_has_a_limit(float_translator):
    found = float_translator.exhaustive("The cat.", longest=3, words="Le chat.")
    count = len(set(float_translator.tokenizer.encode("Le chat.")))
    assert len(found) == count + count**2 + count**3
    assert [score for _, score, _ in found] == sorted((score for _, score, _ in found), reverse=True)
    with pytest.raises(NmtError, match="limit"):
        float_translator.exhaustive("The cat.", longest=5)


@pytest.mark.slow
def test_the_shell_samples_and_turns_normalisation_off(nmt, run, sources):
    drawn = [nmt("translate", *sources[:5], "--model", run, "--sample", 2, "--seed", 3).stdout for _ in range(2)]
    assert drawn[0] == drawn[1] != nmt("translate", *sources[:5], "--model", run).stdout
    rows = (
        nmt("translate", sources[0], "--model", run, "--n-best", 1, *extra) for extra in ([], ["--length-penalty", 0])
    )
    normalised, plain = (float(row.stdout.split("\t")[1]) for row in rows)
    assert plain < 3 * normalised


@pytest.mark.slow
def test_a_single_decoder_layer_translates_under_onednn(tokenizer, tmp_path):
    """TensorFlow turns oneDNN on by itself only on some processors."""
    tokenizer.save(tmp_path)
    code = (
        "import nmt_keras as n; tokenizer = n.Tokenizer.load('.');"
        "model = n.models.transformer(tokenizer.size, encoder_layers=1, decoder_layers=1);"
        "assert len(n.Translator(model, tokenizer).translate(['A cat.', 'A dog.'])) == 2"
    )
    subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"TF_ENABLE_ONEDNN_OPTS": "1"}, check=True
    )


def test_the_beam_tree_is_that_of_the_search(float_translator, sources):
    tree = float_translator.beam_tree(sources[0], beam=3)
    assert "".join(tree.winner).replace("▁", " ").strip() == float_translator.translate(sources[:1], beam=3)[0]
    assert tree.winner in tree.steps[len(tree.winner) - 1]
    for earlier, later in itertools.pairwise(tree.steps):
        assert len(later) == 3 and list(later.values()) == sorted(later.values(), reverse=True)
        assert all(total <= earlier[tokens[:-1]] for tokens, total in later.items())
    assert tree.winner[-1] in tree._repr_svg_()
