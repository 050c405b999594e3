"""The ASGI application, in process, over a stub engine."""

import asyncio
import json
import random
import threading
from pathlib import Path

import pytest

import nmt_keras
from nmt_keras.engines.base import Hypothesis
from nmt_keras.engines.litert import LiteRtEngine
from nmt_keras.server import served
from nmt_keras.server.app import application
from nmt_keras.server.shutdown import ShutdownDeadline
from nmt_keras.server.stepwise import split_into_steps, translate_stepwise

MODEL_DIRECTORY = Path(__file__).parents[1] / "robustness" / "format-1"
SENTENCE = "The cat sees the dog. "
PREDICT_PATH = "/v1/models/enfr:predict"
BODY_FACTORIES = {
    PREDICT_PATH: lambda texts: {"instances": texts},
    "/translate": lambda texts: {"q": texts, "source": "en", "target": "fr"},
}
TEXT_LISTS = {"one text": [SENTENCE * 4_000], "many texts": [SENTENCE] * 4_000, "one batch": [SENTENCE * 360]}


class Harness:
    """Its engine copies its input, and blocks until `release` is set."""

    def __init__(self, monkeypatch):
        monkeypatch.setattr(served, "usable_cores", lambda: 1)
        self.model, self.deadline = served.ServedModel(MODEL_DIRECTORY), ShutdownDeadline()
        self.app = application({"enfr": self.model}, 2 << 20, 256, self.deadline)
        self.started, self.release, self.source_counts = threading.Event(), threading.Event(), []
        monkeypatch.setattr(LiteRtEngine, "search", self.search)

    def search(self, sources, beam, n_best):
        self.source_counts.append(len(sources))
        self.started.set()
        assert self.release.wait(30)
        return [[Hypothesis(list(source), 0.0)] for source in sources]

    async def post(self, path, body, more_body=False):
        """Return the task, whose result is the sent messages, and a function that disconnects the client."""
        incoming, sent, is_waiting = asyncio.Queue(), [], asyncio.Event()
        incoming.put_nowait({"type": "http.request", "body": json.dumps(body).encode(), "more_body": more_body})
        scope = {"type": "http", "method": "POST", "path": path, "headers": [(b"content-type", b"application/json")]}

        async def receive():
            if incoming.empty():
                is_waiting.set()
            return await incoming.get()

        async def send(message):
            sent.append(message)

        async def call_app():
            await self.app(scope, receive, send)
            return sent

        task = asyncio.create_task(call_app())
        await is_waiting.wait()
        return task, lambda: incoming.put_nowait({"type": "http.disconnect"})

    async def wait_for_engine(self):
        assert await asyncio.to_thread(self.started.wait, 30)

    def join_threads(self):
        self.release.set()
        self.model._batcher._threads.shutdown()
        self.model._batcher._scheduler._executor.shutdown()


@pytest.fixture
def harness(monkeypatch):
    harness = Harness(monkeypatch)
    yield harness
    harness.release.set()


def run_with_timeout(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 30))


@pytest.mark.parametrize("path", BODY_FACTORIES)
@pytest.mark.parametrize("texts", TEXT_LISTS.values(), ids=TEXT_LISTS)
def test_disconnect_stops_a_running_request_after_its_current_batch(harness, path, texts):
    async def run_request():
        task, disconnect = await harness.post(path, BODY_FACTORIES[path](texts))
        await harness.wait_for_engine()
        disconnect()
        assert await task == []
        harness.join_threads()

    run_with_timeout(run_request())
    assert len(harness.source_counts) == 1 and harness.source_counts[0] < 360


@pytest.mark.parametrize("sentence_count", [2, 400], ids=["short", "long"])
def test_disconnect_removes_queued_requests(harness, sentence_count):
    async def run_requests():
        body = {"instances": [SENTENCE * sentence_count]}
        running_task, _ = await harness.post(PREDICT_PATH, body)
        await harness.wait_for_engine()
        for task, disconnect in [await harness.post(PREDICT_PATH, body) for _ in range(6)]:
            disconnect()
            assert await task == []
        harness.release.set()
        last_task, _ = await harness.post(PREDICT_PATH, body)
        assert [(await task)[0]["status"] for task in (running_task, last_task)] == [200, 200]
        harness.join_threads()

    run_with_timeout(run_requests())
    assert sum(harness.source_counts) == 2 * sentence_count


def test_disconnect_removes_a_queued_alignment(harness, monkeypatch):
    monkeypatch.setattr(harness.model, "_align", lambda text, _: harness.search([text], 1, 1))

    async def run_requests():
        body = {"text": "cat", "translation": "chat"}
        requests = [await harness.post("/models/enfr/align", body) for _ in range(2)]
        await harness.wait_for_engine()
        for task, disconnect in requests:
            disconnect()
            assert await task == []

    run_with_timeout(run_requests())
    harness.release.set()
    served._ALIGNING.submit(int).result(30)
    assert harness.source_counts == [1]


def test_a_9_kb_request_finishes_long_before_a_connected_larger_one(harness):
    async def run_requests():
        large_task, _ = await harness.post(PREDICT_PATH, {"instances": [SENTENCE * 10_000]})
        await harness.wait_for_engine()
        small_task, _ = await harness.post(PREDICT_PATH, {"instances": [SENTENCE * 410]})
        harness.release.set()
        finished = [task async for task in asyncio.as_completed([large_task, small_task])]
        assert finished == [small_task, large_task]
        assert [task.result()[0]["status"] for task in finished] == [200, 200]

    run_with_timeout(run_requests())


def test_shutdown_deadline_returns_503_to_running_queued_and_uploading_requests(harness):
    async def run_requests():
        bodies = [{"instances": texts} for texts in [*TEXT_LISTS.values()] * 2]
        requests = [await harness.post(PREDICT_PATH, body) for body in bodies]
        requests.append(await harness.post(PREDICT_PATH, {}, more_body=True))
        harness.deadline.schedule_expiry(0)
        return [await task for task, _ in requests]

    for start, body, *_ in run_with_timeout(run_requests()):
        assert start["status"] == 503 and "shutting down" in json.loads(body["body"])["error"]


@pytest.mark.parametrize("n_best", [1, 3])
def test_translate_stepwise_equals_offline_translation(n_best):
    rng, translator = random.Random(0), nmt_keras.load(MODEL_DIRECTORY)
    words = ["the", "cat", "dog", "sees", "red", "42", "<b>", "https://example.org"]
    sentences = [" ".join(rng.choices(words, k=rng.randrange(1, 9))).capitalize() + "." for _ in range(40)]
    texts = [" ".join(sentences), "", *sentences[:5], " ".join(rng.choices(words, k=90))]
    actual = translate_stepwise(translator.weights, texts, n_best, lambda: None, worker_count=2, is_preemptible=True)
    assert actual == [
        [(text, pytest.approx(score, abs=1e-4), status) for text, score, status in translations]
        for translations in translator.translate_n_best(texts, n_best)
    ]


@pytest.mark.parametrize("text", [SENTENCE * 100, "cat " * 5_000], ids=["sentences", "one sentence"])
def test_translate_stepwise_can_be_cancelled_before_the_first_search(harness, text):
    remaining_steps = [None] * 10
    harness.release.set()
    with pytest.raises(IndexError):
        weights = nmt_keras.load(MODEL_DIRECTORY).weights
        translate_stepwise(weights, [text], 1, remaining_steps.pop, worker_count=1, is_preemptible=True)
    assert harness.source_counts == []


@pytest.mark.parametrize("seed", range(5))
def test_split_into_steps_covers_each_source_once_within_the_token_limit(seed):
    rng = random.Random(seed)
    lengths = [rng.randrange(1, 150) for _ in range(rng.randrange(1, 300))]
    steps = list(split_into_steps(lengths, 100, 2))
    assert sorted(index for step in steps for index in step) == list(range(len(lengths)))
    assert all(len(step) <= 2 or sum(lengths[index] for index in step) <= 200 for step in steps)
