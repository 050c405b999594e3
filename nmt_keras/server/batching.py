"""Joining concurrent requests into batches, one batch to a core."""

import asyncio
import collections
import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from nmt_keras.server.scheduler import Scheduler
from nmt_keras.text.driver import Translation

Lists = list[list[Translation]]
TranslateFunction = Callable[[list[str], int, Callable[[], None]], Lists]  # texts, n_best, on_step

BATCH_CHARACTERS = 8_000  # a longer request goes to the scheduler, and runs beside the batches
PATIENCE = 0.005  # seconds to wait for a batch as large as the last one


class _Job(NamedTuple):
    texts: list[str]
    n_best: int
    size: int
    result: asyncio.Future[Lists]


class Batcher:
    """Only `translate_batch` and `translate_long` run outside the event loop's thread."""

    def __init__(self, translate_batch: TranslateFunction, translate_long: TranslateFunction, workers: int) -> None:
        self._translate_batch, self._translate_long, self._workers = translate_batch, translate_long, workers
        self._threads = ThreadPoolExecutor(workers)
        self._scheduler = Scheduler()
        self._waiting: collections.deque[_Job] = collections.deque()
        self._running: dict[asyncio.Task[None], int] = {}  # how many jobs each batch has
        self._expected = 1
        self._timer: asyncio.TimerHandle | None = None

    async def translate(self, texts: list[str], n_best: int) -> Lists:
        """Cancelling this coroutine removes queued work, and stops running work at its next `on_step`."""
        if not texts:
            return []
        size = sum(len(text) + 10 for text in texts)  # an empty text is not free
        if size > BATCH_CHARACTERS:
            return await self._scheduler.run_job(functools.partial(self._translate_long, texts, n_best), size)
        job = _Job(texts, n_best, size, asyncio.Future())
        self._waiting.append(job)
        self._dispatch()
        try:
            return await job.result
        except asyncio.CancelledError:
            self._waiting = collections.deque(other for other in self._waiting if other is not job)
            raise

    def _dispatch(self, overdue: bool = False) -> None:
        if overdue:
            self._timer = None  # also when cancellations have emptied the queue
        while self._waiting and len(self._running) < self._workers:
            if len(self._waiting) < self._expected and not overdue:
                # The last batch's callers are probably about to come back. A lone caller never waits.
                self._timer = self._timer or asyncio.get_running_loop().call_later(PATIENCE, self._dispatch, True)
                return
            if self._timer:
                self._timer.cancel()
            self._timer = None
            jobs = self._next_batch()
            task = asyncio.create_task(self._run(jobs))
            self._running[task] = len(jobs)
            task.add_done_callback(self._finished)

    def _next_batch(self) -> list[_Job]:
        """The oldest job and others of its kind, up to an even share of all that there are."""
        share = -(-(len(self._waiting) + sum(self._running.values())) // self._workers)
        jobs = [self._waiting.popleft()]
        size, passed = jobs[0].size, []
        while self._waiting and len(jobs) < share:
            job = self._waiting.popleft()
            if job.n_best == jobs[0].n_best and size + job.size <= BATCH_CHARACTERS:
                jobs.append(job)
                size += job.size
            else:
                passed.append(job)
        self._waiting.extendleft(reversed(passed))
        return jobs

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._expected = self._running.pop(task)
        self._dispatch()

    async def _run(self, jobs: list[_Job]) -> None:
        jobs = [job for job in jobs if not job.result.done()]
        if not jobs:
            return

        def raise_if_cancelled() -> None:
            if all(job.result.cancelled() for job in jobs):
                raise ConnectionAbortedError

        texts, loop = [text for job in jobs for text in job.texts], asyncio.get_running_loop()
        try:
            arguments = texts, jobs[0].n_best, raise_if_cancelled
            found = iter(await loop.run_in_executor(self._threads, self._translate_batch, *arguments))
        except Exception as error:
            for job in jobs:
                if len(jobs) > 1:  # only the one at fault should fail
                    await self._run([job])
                elif not job.result.cancelled():
                    job.result.set_exception(error)
            return
        for job in jobs:
            own = [next(found) for _ in job.texts]
            if not job.result.cancelled():
                job.result.set_result(own)
