import asyncio
import random
import threading

import pytest

from nmt_keras.server import batching
from nmt_keras.server.batching import Batcher


def gathered(translate, calls, workers=2):
    async def everyone():
        batcher = Batcher(translate, translate, workers)
        calling = (batcher.translate(texts, n_best) for texts, n_best in calls)
        return await asyncio.wait_for(asyncio.gather(*calling, return_exceptions=True), 30)

    return asyncio.run(everyone())


@pytest.mark.parametrize("seed", range(5))
def test_each_caller_gets_its_own_rows_in_order_from_shared_batches(seed):
    draws, batches = random.Random(seed), []
    calls = [
        (
            [f"{call} {row} {'x' * draws.randrange(300)}" for row in range(draws.choice([0, 1, 1, 3, 90]))],
            draws.choice([1, 4]),
        )
        for call in range(60)
    ]

    def translate(texts, n_best, on_step):
        batches.append(texts)
        return [[text.upper()] * n_best for text in texts]

    assert gathered(translate, calls) == [[[text.upper()] * n_best for text in texts] for texts, n_best in calls]
    assert any(len({text.split()[0] for text in batch}) > 3 for batch in batches)
    shared_batches = [batch for batch in batches if len({text.split()[0] for text in batch}) > 1]
    assert max(sum(map(len, batch)) for batch in shared_batches) <= batching.BATCH_CHARACTERS


def test_a_failure_reaches_only_its_own_caller():
    results = gathered(lambda texts, *_: [[1 / int(text)] for text in texts], [([text], 1) for text in "12041"], 1)
    assert isinstance(results.pop(2), ZeroDivisionError) and results == [[[1]], [[0.5]], [[0.25]], [[1]]]


def test_batcher_completes_the_other_jobs_of_a_failed_batch_when_one_is_cancelled():
    async def run_requests():
        loop, is_cancelled = asyncio.get_running_loop(), threading.Event()

        def translate(texts, n_best, on_step):
            if len(texts) > 1:
                raise ValueError
            if texts == ["cancelled"]:
                loop.call_soon_threadsafe(lambda: (tasks[1].cancel(), is_cancelled.set()))
                assert is_cancelled.wait(30)
            on_step()
            return texts

        batcher = Batcher(translate, translate, 1)
        tasks = [asyncio.create_task(batcher.translate([text], 1)) for text in ("first", "cancelled", "last")]
        return await asyncio.wait_for(tasks[2], 30), tasks[1].cancelled()

    assert asyncio.run(run_requests()) == (["last"], True)


@pytest.mark.parametrize("long_texts", [["long " * 9000], ["long " * 100] * 200], ids=["one text", "many texts"])
def test_batcher_runs_a_short_request_while_long_requests_are_blocked(long_texts):
    short_is_done = threading.Event()

    def translate(texts, *_):
        if texts == ["short"]:
            short_is_done.set()
        return [short_is_done.wait(10)]

    assert gathered(translate, [*[(long_texts, 1)] * 3, (["short"], 1)], 1) == [[True]] * 4
