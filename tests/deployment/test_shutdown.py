"""Signals to a real server process, whose engine never returns."""

import http.client
import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from nmt_keras.server import shutdown

MODEL_DIRECTORY = Path(__file__).parents[1] / "robustness" / "format-1"
SERVER_SCRIPT = """
import sys, threading
from nmt_keras.server import app, served, shutdown

def block_forever(*arguments, **options):
    print("Translating", flush=True)
    threading.Event().wait()

served.translate_stepwise = block_forever
shutdown.GRACE_PERIOD_SECONDS, shutdown.EXIT_TIMEOUT_SECONDS = 0, float(sys.argv[2])
app.serve([sys.argv[1]], "127.0.0.1", 0, 2 << 20, 256, [], [])
"""
BODY = json.dumps({"q": "A dog runs. " * 1_000, "source": "en", "target": "fr"})


@pytest.fixture
def start_blocked_server():
    processes = []

    def start_server(exit_timeout):
        """Return the process, a connection whose request is running, and one that has stalled mid-body."""
        command = [sys.executable, "-c", SERVER_SCRIPT, MODEL_DIRECTORY, str(exit_timeout)]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        processes.append(process)
        port = int(next(line for line in process.stdout if line.startswith("Serving")).rpartition(":")[2])
        running, stalled = (http.client.HTTPConnection("127.0.0.1", port, timeout=30) for _ in range(2))
        running.request("POST", "/translate", BODY, {"Content-Type": "application/json"})
        assert process.stdout.readline() == "Translating\n"
        stalled.request("POST", "/translate", "{", {"Content-Length": "100", "Expect": "100-continue"})
        assert stalled.sock.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 100"
        return process, running, stalled

    yield start_server
    for process in processes:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
def test_signal_returns_503_and_exits_despite_a_blocked_engine(start_blocked_server, signal_number):
    process, *connections = start_blocked_server(exit_timeout=3)
    process.send_signal(signal_number)
    for connection in connections:
        with connection.getresponse() as response:
            assert response.status == 503 and "shutting down" in json.load(response)["error"]
        connection.close()
    assert (process.wait(30), process.stdout.read()) == (0, "")


def test_second_sigint_exits_before_the_timeout(start_blocked_server):
    process, running, stalled = start_blocked_server(exit_timeout=3_600)
    process.send_signal(signal.SIGINT)
    with running.getresponse() as response:
        assert response.status == 503
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    stalled.close()


def test_shutdown_timeouts_fit_in_the_documented_ten_seconds():
    assert shutdown.GRACE_PERIOD_SECONDS < shutdown.EXIT_TIMEOUT_SECONDS < 10
