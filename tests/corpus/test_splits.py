import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras.corpus import evaluation_data, read, training_data
from nmt_keras.errors import NmtError


def numbered(count):
    return [(f"sentence {number}", f"phrase {number}") for number in range(count)]


@pytest.mark.parametrize(("count", "held_out"), [(2, 1), (20, 1), (400, 20), (21_000, 1000)])
def test_about_a_twentieth_is_held_out(count, held_out):
    split = training_data([numbered(count)], "en", "fr")
    assert (len(split.train), len(split.valid)) == (count - held_out, held_out)


def test_the_held_out_pairs_are_shuffled_by_the_seed_alone():
    pairs = numbered(1000)
    valid = training_data([pairs], "en", "fr", seed=1).valid
    assert valid == training_data([pairs[::-1]], "en", "fr", seed=1).valid
    assert valid != training_data([pairs], "en", "fr", seed=2).valid
    assert {pairs.index(pair) // 250 for pair in valid} == {0, 1, 2, 3}


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.from_regex("[abAB] ?[abAB]", fullmatch=True), st.sampled_from("xyz"))),
    st.integers(),
)
def test_no_distinct_pair_is_lost_and_no_source_is_on_both_sides(pairs, seed):
    corpora = [[*pairs, ("ab", "x")], [("ba", "y"), *pairs]]
    split = training_data(corpora, "en", "fr", seed=seed)
    train, valid = ({source.lower().replace(" ", "") for source, _ in side} for side in split)
    assert train and valid and not train & valid
    assert set(split.train + split.valid) == set(corpora[0] + corpora[1])


def test_training_pairs_that_repeat_a_validation_source_are_removed(capsys):
    split = training_data([[("GO  on", "Continue"), ("Run", "Cours")]], "en", "fr", valid=[("Go on", "Va")])
    assert split == ([("Run", "Cours")], [("Go on", "Va")])
    output = capsys.readouterr()
    assert "dropped 1 pair with a source that is in the validation set" in output.err
    assert "  en: Run\n  fr: Cours\n" in output.err
    assert output.out == ""


def test_a_split_with_an_empty_part_is_refused():
    with pytest.raises(NmtError, match="leaves nothing to train on"):
        training_data([numbered(3)], "en", "fr", valid=numbered(3))
    with pytest.raises(NmtError, match="only one source sentence"):
        training_data([[("Go", "Va"), ("go", "Allez")]], "en", "fr")


def test_a_named_corpus_brings_its_own_validation_split():
    split = training_data(["synthetic", numbered(100)], "en", "fr")
    assert split.valid[:300] == read("synthetic:valid", "en", "fr")
    assert (len(split.train), len(split.valid)) == (12_095, 305)


def test_evaluation_keeps_duplicates_and_shows_a_sample(capsys):
    assert evaluation_data([("Go", "Va"), ("Go", "Va"), ("", "Rien")], "en", "fr") == [("Go", "Va")] * 2
    assert "  en: Go\n  fr: Va\n" in capsys.readouterr().err
