import random

import pytest

from nmt_keras.corpus import cleaned_data, evaluation_data, training_data

SOUND = [(f"The train leaves from platform {n}.", f"Le train part du quai numéro {n}.") for n in range(20)]
ABSURD = ("Yes.", "La séance est ouverte à neuf heures, et le procès-verbal de la veille est adopté sans débat.")


def test_duplicates_are_counted_and_shown(capsys):
    assert cleaned_data([*SOUND, SOUND[3], SOUND[3]], "en", "fr") == SOUND
    assert f"dropped 2 pairs as duplicates, such as {SOUND[3][0]!r}" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(5))
def test_the_first_of_each_exact_pair_stays_in_its_place(seed):
    rng = random.Random(seed)
    pairs = [(rng.choice(["Hi.", "hi.", "Bye."]), rng.choice(["Salut.", "Salut !", "Ciao."])) for _ in range(30)]
    assert cleaned_data(pairs, "en", "fr") == sorted(set(pairs), key=pairs.index)


def test_an_absurd_ratio_is_counted_and_shown(capsys):
    assert cleaned_data([ABSURD, *SOUND, ABSURD[::-1]], "en", "fr") == SOUND
    assert "dropped 2 pairs with an absurd length ratio, such as 'Yes.'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("language", "pair"),
    [
        ("fr", ("Go.", "Allez-y tout de suite !")),
        ("ja", ("The grass is always greener on the other side of the fence.", "隣の芝は青い。")),
        ("zh", ("Please tell me where the nearest railway station is.", "请问最近的车站在哪？")),
    ],
)
def test_a_terse_side_is_not_absurd(language, pair):
    assert pair in cleaned_data([*SOUND, pair], "en", language)


def test_the_ratio_is_the_corpus_s_own():
    wordy = [("a" * n, "b" * 8 * n) for n in range(20, 40)]
    assert cleaned_data([*wordy, ("a" * 100, "b" * 100)], "en", "my") == wordy


@pytest.mark.parametrize("seed", range(5))
def test_both_directions_keep_the_same_pairs(seed):
    rng = random.Random(seed)
    pairs = [("a" * rng.randint(1, 100), "b" * rng.randint(1, 300)) for _ in range(100)]
    kept = cleaned_data(pairs, "en", "fr")
    assert 50 < len(kept) < len(set(pairs))
    assert [pair[::-1] for pair in cleaned_data([pair[::-1] for pair in pairs], "fr", "en")] == kept


def test_two_pairs_are_too_few_to_judge():
    pairs = [ABSURD, ABSURD[::-1]]
    assert cleaned_data(pairs, "en", "fr") == pairs


@pytest.mark.parametrize("labels", [("question", "answer"), ("text", "summary"), ("en", "en")])
def test_only_translations_are_judged_by_length(labels):
    assert cleaned_data([*SOUND, ABSURD, ABSURD], *labels) == [*SOUND, ABSURD]


def test_validation_and_test_sets_are_not_cleaned():
    dirty = [*SOUND[:10], SOUND[0], ABSURD]
    assert evaluation_data(dirty, "en", "fr") == dirty
    assert training_data([SOUND[10:]], "en", "fr", valid=dirty).valid == dirty
