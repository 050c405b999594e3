"""Times one SavedModel, in whichever environment runs this file.

python benchmarks/savedmodel_timer.py SAVEDMODEL TEXT_FILE INTRA_THREADS INTER_THREADS

As in a server: one caller with one sentence at a time, and then one caller for each core with batches of 32.
OpenNMT-tf's takes pieces, so its file holds pieces, and tokenising costs it nothing.
"""

import importlib
import json
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import tensorflow as tf


def main(folder: str, text_file: str, intra: str, inter: str) -> None:
    tf.config.threading.set_intra_op_parallelism_threads(int(intra))
    tf.config.threading.set_inter_op_parallelism_threads(int(inter))
    importlib.import_module("tensorflow_text")  # its ops
    model = tf.saved_model.load(folder)
    serve, lines = model.signatures["serving_default"], Path(text_file).read_text("utf-8").splitlines()

    def request(texts: list[str]) -> dict[str, tf.Tensor]:
        if "text" in serve.structured_input_signature[1]:
            return {"text": tf.constant(texts)}
        tokens = tf.strings.split(texts)
        return {"tokens": tokens.to_tensor(), "length": tf.cast(tokens.row_lengths(), tf.int32)}

    def seconds(inputs: dict[str, Any]) -> float:
        started = time.perf_counter()
        serve(**inputs)
        return time.perf_counter() - started

    batches = [request(lines[start : start + 32]) for start in range(0, min(512, len(lines)), 32)]
    # oneDNN prepares a kernel for each new shape, which a server has soon done for good. Other sentences do it here.
    for texts in (*(lines[at : at + 32] for at in range(512, 768, 32)), *([line] for line in lines[-80:])):
        seconds(request(texts))
    single = statistics.fmean(seconds(request([line])) for line in lines[:60])
    started = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as callers:
        list(callers.map(seconds, batches))
    print(
        json.dumps({"bulk": min(512, len(lines)) / (time.perf_counter() - started), "single": 1 / single}), flush=True
    )
    os._exit(0)  # TensorFlow 2.12 can crash as it ends


if __name__ == "__main__":
    main(*sys.argv[1:])
