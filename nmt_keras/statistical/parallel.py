"""One function over many sentences, on all cores where that is safe."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from nmt_keras.cores import usable_cores

SENTENCES_PER_WORKER = 24  # fewer do not repay starting it
_work: Callable[[str], Any]  # set in workers only


def map_sentences[Result](function: Callable[[str], Result], sentences: Sequence[str]) -> list[Result]:
    workers = min(_cores(), len(sentences) // SENTENCES_PER_WORKER)
    if workers < 2:
        return [function(sentence) for sentence in sentences]
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (function,))
    try:
        return list(pool.map(_call, sentences, chunksize=8))
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    """Forked workers share the tables without copying, but forking is safe only on Linux and with one thread."""
    if sys.platform != "linux" or threading.active_count() > 1 or multiprocessing.current_process().daemon:
        return 1
    return usable_cores()


def _start_worker(function: Callable[[str], Any]) -> None:
    global _work
    _work = function
    gc.freeze()  # the collector would touch, and so copy, all of the parent's memory
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(sentence: str) -> Any:
    return _work(sentence)
