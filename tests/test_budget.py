import time

import pytest

from nmt_keras import NmtError
from nmt_keras.presets import names, preset
from nmt_keras.presets.choice import choose
from nmt_keras.training.budget import Budget, Progress


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


def fractions(progress, clock, step_seconds):
    seen = []
    while progress.fraction < 1:
        clock[0] += step_seconds
        progress.advance()
        seen.append(progress.fraction)
    return seen


def test_minutes_cover_start_up_and_what_is_reserved(clock):
    progress = Progress(Budget(minutes=2), steps_per_epoch=1_000, started=0)
    clock[0], progress.reserved_seconds = 30, 10
    seen = fractions(progress, clock, 0.5)
    assert clock[0] == pytest.approx(110, abs=0.5)
    assert seen[0] < 0.01 and seen[len(seen) // 2] == pytest.approx(0.5, abs=0.01)


def test_epochs_ignore_the_clock(clock):
    fast, slow = (fractions(Progress(Budget(epochs=3), 7, 0), clock, seconds) for seconds in (0.01, 900))
    assert fast == slow and len(fast) == 21


def test_a_small_corpus_does_not_use_up_a_long_budget(clock):
    fractions(Progress(Budget(minutes=60), steps_per_epoch=2, started=0), clock, 0.1)
    assert clock[0] < 120


@pytest.mark.parametrize(
    "budget", [{"minutes": 1, "epochs": 1}, {"minutes": 0}, {"epochs": -1}, {"minutes": float("nan")}]
)
def test_impossible_budgets_are_refused(budget):
    with pytest.raises(NmtError):
        Budget(**budget)


def test_size_and_regularisation_follow_corpus_and_budget():
    few, many = ([("", "x" * 400)] * count for count in (300, 500_000))
    name, often = choose(few, Budget(minutes=60), gpu=True)
    assert name == "tiny"
    name, once = choose(many, Budget(minutes=5), gpu=False)
    assert name == "tiny" and once.model.dropout < often.model.dropout
    assert choose(many, Budget(minutes=30), gpu=True)[0] == "small"
    assert choose(many, Budget(minutes=600), gpu=True)[0] == "base"


def test_twins_are_for_a_transformer_that_reads_a_real_corpus_many_times():
    def has_twins(pairs, epochs, name=None):
        return choose([("", "x" * 400)] * pairs, Budget(epochs=epochs), False, name)[1].training.consistency > 0

    assert has_twins(5_000, 100)
    assert not (has_twins(5_000, 20) or has_twins(50, 100) or has_twins(5_000, 100, "gnmt"))


def test_a_named_preset_keeps_its_shape():
    for name in ("tiny", "small", "base"):
        assert name in names()
        chosen = choose([("", "x" * 400)] * 500_000, Budget(minutes=1), False, name)[1].model
        assert (chosen.width, chosen.decoder_layers) == (
            preset(name).model.width,
            preset(name).model.decoder_layers,
        )
