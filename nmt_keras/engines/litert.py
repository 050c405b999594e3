"""The .tflite on every core: one single-threaded interpreter to a thread."""

import queue
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from ai_edge_litert.interpreter import Interpreter, SignatureRunner

from nmt_keras.console import native_logs_hidden
from nmt_keras.cores import usable_cores
from nmt_keras.engines.base import Arrays, Batch, Engine


class LiteRtEngine(Engine):
    def __init__(self, content: bytes) -> None:
        self.workers = usable_cores()
        # A small model gains from a batch that stays in the cache, and a large one from reading its weights seldom.
        self.batch_tokens = 500 + len(content) // 20_000
        # Once glibc has freed a block this large, it keeps smaller ones, and growing caches fault in no new pages.
        np.empty(30 << 20, np.uint8)
        self._content = content
        self._idle: queue.SimpleQueue[SignatureRunner] = queue.SimpleQueue()
        with native_logs_hidden():  # the first interpreter announces its delegate
            self._idle.put(self._new_runner())
        self._busy: set[SignatureRunner] = set()
        self._cores = threading.Semaphore(self.workers)  # however many threads call, no more interpreters than cores

    @property
    def idle_workers(self) -> int:
        """Dividing a batch pays only while other threads' calls leave a core free."""
        return max(1, self.workers - len(self._busy))

    def _new_runner(self) -> SignatureRunner:
        interpreter = Interpreter(model_content=self._content, num_threads=1)
        interpreter.allocate_tensors()
        return interpreter.get_signature_runner()

    def run(self, batches: Sequence[Batch]) -> Iterable[Arrays]:
        if len(batches) <= 1:
            return [self._run_one(batch) for batch in batches]
        with ThreadPoolExecutor(self.workers) as pool:
            return list(pool.map(self._run_one, batches))

    def _run_one(self, batch: Batch) -> Arrays:
        with self._cores:
            try:
                runner = self._idle.get_nowait()
            except queue.Empty:
                runner = self._new_runner()
            self._busy.add(runner)
            try:
                found = runner(**{name: np.asarray(value, np.int32) for name, value in batch._asdict().items()})
            finally:
                self._busy.remove(runner)
            self._idle.put(runner)
        return found["ids"], found["lengths"], found["scores"], found["stopped"]
