"""Time slicing of long requests, each of which runs in its own thread."""

import asyncio
import collections
import dataclasses
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

TIME_SLICE_SECONDS = 0.05
AGING_INTERVAL = 8  # every nth time slice goes to the job that has waited longest, so that none starves
MAX_JOBS_PER_SIZE_CLASS = 4  # bounds memory: a started job holds all of its sentences
_MAX_SIZE_CLASSES = 64


@dataclasses.dataclass(eq=False)
class _Job:
    size_class: int
    is_cancelled: bool = False
    slice_end_time: float = 0.0


class Scheduler:
    """Runs one job at a time: the smallest size class (a power of two) first, and round robin within a class."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(MAX_JOBS_PER_SIZE_CLASS * _MAX_SIZE_CLASSES)  # threads start on demand
        self._semaphores: dict[int, asyncio.Semaphore] = collections.defaultdict(
            lambda: asyncio.Semaphore(MAX_JOBS_PER_SIZE_CLASS)
        )
        self._condition = threading.Condition()  # guards the attributes below
        self._jobs: list[_Job] = []  # least recently run first
        self._current_job: _Job | None = None
        self._slice_count = 0

    async def run_job[Result](self, function: Callable[[Callable[[], None]], Result], size: int) -> Result:
        """Return `function(on_step)`, which must call `on_step` between short steps of its work.

        `on_step` blocks while another job is scheduled, and raises once this coroutine has been cancelled.
        """
        job = _Job(size.bit_length())

        def run_function() -> Result:
            self._wait_for_slice(job)
            return function(lambda: self._finish_step(job))

        async with self._semaphores[job.size_class]:
            self._add_job(job)
            try:
                return await asyncio.get_running_loop().run_in_executor(self._executor, run_function)
            finally:
                self._remove_job(job)

    def _add_job(self, job: _Job) -> None:
        with self._condition:
            self._jobs.append(job)
            # A smaller job overlaps the current step, which can take seconds (splitting 1 MB into sentences).
            if self._current_job is None or job.size_class < self._current_job.size_class:
                self._current_job = job

    def _remove_job(self, job: _Job) -> None:
        with self._condition:
            job.is_cancelled = True
            self._jobs.remove(job)
            if job is self._current_job:
                self._select_next_job()
            self._condition.notify_all()

    def _finish_step(self, job: _Job) -> None:
        if job is self._current_job and time.monotonic() < job.slice_end_time:
            return
        with self._condition:
            if not job.is_cancelled:
                self._jobs.remove(job)
                self._jobs.append(job)
            if job is self._current_job:
                self._select_next_job()
                self._condition.notify_all()
            self._wait_for_slice(job)

    def _select_next_job(self) -> None:
        self._slice_count += 1
        candidates = self._jobs if self._slice_count % AGING_INTERVAL else self._jobs[:1]
        self._current_job = min(candidates, key=lambda job: job.size_class, default=None)

    def _wait_for_slice(self, job: _Job) -> None:
        with self._condition:
            self._condition.wait_for(lambda: job.is_cancelled or job is self._current_job)
        if job.is_cancelled:
            raise CancelledError
        job.slice_end_time = time.monotonic() + TIME_SLICE_SECONDS
