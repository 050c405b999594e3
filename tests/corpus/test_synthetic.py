import re

import pytest

from nmt_keras.corpus import evaluation_data, training_data
from nmt_keras.corpus.synthetic import generate


@pytest.fixture(scope="module")
def pairs():
    return generate(20_000, seed=3)


def test_sentences_are_distinct_and_repeatable(pairs):
    assert len({pair.source for pair in pairs}) == len({pair.target for pair in pairs}) == 20_000
    assert generate(50, seed=3) == pairs[:50] != generate(50, seed=4)


def test_the_english_is_short_and_has_a_small_vocabulary(pairs):
    assert all(re.fullmatch(r"[A-Z]\S*( \S+){4,13}[.?]", pair.source) for pair in pairs)
    assert 150 <= len({word for pair in pairs for word in re.findall(r"\w+", pair.source.lower())}) <= 250


@pytest.mark.parametrize(
    ("english", "french"),
    [
        ("the white cars", "les voitures blanches"),
        ("the small houses", "les petites maisons"),
        ("gray horses", "chevaux gris"),
        ("beautiful boats", "beaux bateaux"),
        ("old man", "vieil homme"),
        ("this bird", "cet oiseau"),
        ("my plate", "mon assiette"),
        ("the bee", "l'abeille"),
        ("i like", "j'aime"),
        ("we never forget", "nous n'oublions jamais"),
        ("not find a", "pas (de |d')"),
        ("does she", "est-ce qu'elle"),
        ("women are not happy", "ne sont pas heureuses"),
        ("italy is dry", "l'italie est sèche"),
    ],
)
def test_the_french_is_grammatical(pairs, english, french):
    pattern = re.compile(rf"\b{english}\b", re.IGNORECASE)
    targets = [pair.target.lower() for pair in pairs if pattern.search(pair.source)]
    assert targets
    assert [target for target in targets if not re.search(french, target)] == []


@pytest.mark.parametrize("languages", [("en", "fr"), ("fr", "en")])
def test_the_splits_share_no_source(languages):
    parts = [*training_data(["synthetic"], *languages), evaluation_data("synthetic", *languages)]
    assert list(map(len, parts)) == [12_000, 300, 500]
    assert len({pair.source for part in parts for pair in part}) == 12_800
    assert any("Est-ce" in pair[languages.index("fr")] for pair in parts[2])
