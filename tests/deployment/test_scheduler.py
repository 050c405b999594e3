import asyncio
import functools
import random
import threading

import pytest

from nmt_keras.server import scheduler
from nmt_keras.server.scheduler import AGING_INTERVAL, MAX_JOBS_PER_SIZE_CLASS, Scheduler


@pytest.fixture(autouse=True)
def use_one_step_per_slice(monkeypatch):
    monkeypatch.setattr(scheduler, "TIME_SLICE_SECONDS", 0)


def record_steps(jobs):
    """Run `(size, step_count)` jobs, all submitted before the first step, and return each step's job index."""
    steps, all_submitted = [], threading.Event()

    def run_steps(job_index, step_count, on_step):
        assert all_submitted.wait(30)
        for _ in range(step_count):
            on_step()
            steps.append(job_index)
        return job_index

    async def run_jobs():
        run_job = Scheduler().run_job
        results = asyncio.gather(
            *(run_job(functools.partial(run_steps, index, count), size) for index, (size, count) in enumerate(jobs))
        )
        asyncio.get_running_loop().call_soon(all_submitted.set)
        return await asyncio.wait_for(results, 30)

    assert asyncio.run(run_jobs()) == list(range(len(jobs)))
    return steps


def find_last_step(steps, job_index):
    return len(steps) - 1 - steps[::-1].index(job_index)


@pytest.mark.parametrize("large_job_count", [1, 3, 10])
def test_scheduler_gives_most_slices_to_the_smallest_job(large_job_count):
    steps = record_steps([(860_000, 40)] * large_job_count + [(9_000, 21)])
    assert find_last_step(steps, large_job_count) < 21 + 4


def test_scheduler_alternates_jobs_of_one_size_class():
    assert record_steps([(860_000, 10), (800_000, 10), (900_000, 10)]) == [0, 1, 2] * 10


def test_scheduler_does_not_starve_a_large_job():
    steps = record_steps([(9_000, 200), (9_000, 200), (860_000, 5)])
    assert find_last_step(steps, 2) <= (5 + 1) * AGING_INTERVAL


def test_scheduler_limits_the_started_jobs_of_a_size_class():
    steps = record_steps([(860_000, 5)] * (MAX_JOBS_PER_SIZE_CLASS + 1))
    assert steps.index(MAX_JOBS_PER_SIZE_CLASS) > find_last_step(steps, 0)


@pytest.mark.parametrize("seed", range(5))
def test_scheduler_completes_every_job(seed):
    rng = random.Random(seed)
    jobs = [(rng.randrange(8_000, 100_000), rng.randrange(20)) for _ in range(30)]
    steps = record_steps(jobs)
    assert [steps.count(index) for index in range(len(jobs))] == [step_count for _, step_count in jobs]


def test_scheduler_runs_a_smaller_job_during_a_blocked_step():
    async def run_jobs():
        run_job, started, finished = Scheduler().run_job, threading.Event(), threading.Event()
        large_job = asyncio.create_task(run_job(lambda _: started.set() or finished.wait(30), 860_000))
        assert await asyncio.to_thread(started.wait, 30)
        await run_job(lambda _: finished.set(), 9_000)
        return await large_job

    assert asyncio.run(run_jobs())
