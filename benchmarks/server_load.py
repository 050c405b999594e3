"""`nmt serve` under load on loopback, against translating the same sentences offline.

python benchmarks/server_load.py runs/m30k multi30k-tok

32 clients each send one sentence and wait for its answer, for 60 seconds. Every tenth request is malformed. The
clients share the cores with the server.
"""

import argparse
import asyncio
import collections
import itertools
import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
from subject import Subject, speed

MALFORMED = (b'{"instances": ["a"', b'{"instances": [7]}', b"\xff\xfe", b'{"texts": ["a"]}', b"")


class Load:
    def __init__(self, port: int, name: str, sources: list[str], expected: list[str]) -> None:
        self.port, self.name, self.expected = port, name, expected
        self.bodies = [json.dumps({"instances": [text]}).encode() for text in sources]
        self.requests, self.rows = itertools.count(), itertools.cycle(range(len(sources)))
        self.seconds: list[float] = []
        self.outcomes: collections.Counter[str] = collections.Counter()

    async def client(self, until: float) -> None:
        """HTTP by hand: a client library would take a large share of the cores."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        head = f"POST /v1/models/{self.name}:predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n".encode()
        while (started := time.perf_counter()) < until:
            number = next(self.requests)
            row = None if number % 10 == 9 else next(self.rows)
            body = MALFORMED[number // 10 % len(MALFORMED)] if row is None else self.bodies[row]
            writer.write(head % len(body) + body)
            headers = await reader.readuntil(b"\r\n\r\n")
            answer = json.loads(await reader.readexactly(int(re.findall(rb"content-length: (\d+)", headers)[0])))
            self.outcomes[self.outcome(row, int(headers[9:12]), answer)] += 1
            if row is not None:
                self.seconds.append(time.perf_counter() - started)
        writer.close()

    def outcome(self, row: int | None, code: int, answer: dict) -> str:
        if row is None:
            return "refused" if code == 400 and "error" in answer else "wrong"
        if code != 200:
            return "lost"
        text = answer["predictions"][0]["translation"]
        if text == self.expected[row]:
            return "as offline"
        return "wrong" if text in self.expected else "rounded otherwise"

    async def run(self, clients: int, seconds: float, server: psutil.Process) -> list[int]:
        """The server's memory in MB, after each sixth of the time."""
        everyone = asyncio.gather(*(self.client(time.perf_counter() + seconds) for _ in range(clients)))
        memory = []
        for _ in range(6):
            await asyncio.sleep(seconds / 6)
            memory.append(server.memory_info().rss >> 20)
        await asyncio.wait_for(everyone, 30)
        return memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    subject = Subject(options.model, options.corpus, rounds=2)
    translate, sources = subject.translator.translate, subject.sources
    expected = translate(sources)
    offline = [speed(translate, [sources]) for _ in range(subject.rounds)]

    command = [sys.executable, "-m", "nmt_keras", "serve", "--model", options.model, "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            load = Load(int(server.stderr.readline().rpartition(":")[2]), Path(options.model).name, sources, expected)
            started = time.perf_counter()
            memory = asyncio.run(load.run(options.clients, options.seconds, psutil.Process(server.pid)))
            rate = len(load.seconds) / (time.perf_counter() - started)
        finally:
            server.terminate()
    best = statistics.median([*offline, *(speed(translate, [sources]) for _ in range(subject.rounds))])
    centiles = statistics.quantiles(load.seconds, n=100)
    print(f"Sentences a second: {rate:,.0f} served, {best:,.0f} offline ({rate / best:.0%})")
    print(f"p50 {centiles[49] * 1000:.0f} ms, p99 {centiles[98] * 1000:.0f} ms")
    print(f"Memory in MB: {memory}\nRequests: {dict(load.outcomes)}")
    checks = {
        "a request was lost or wrongly answered": load.outcomes["lost"] + load.outcomes["wrong"] == 0,
        "over 0.5% differ from offline": load.outcomes["rounded otherwise"] <= 0.005 * len(load.seconds),
        "memory grew by over 5% in the second half": memory[-1] <= 1.05 * memory[2],
        "under 70% of the offline speed": rate >= 0.7 * best,
    }
    if faults := [fault for fault, passed in checks.items() if not passed]:
        sys.exit(f"Failed: {'; '.join(faults)}.")


if __name__ == "__main__":
    main()
