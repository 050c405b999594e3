import asyncio
import json

from nmt_keras.server import guard
from nmt_keras.server.shutdown import ShutdownDeadline


def answered(app, receive):
    sent = []

    async def send(message):
        sent.append(message)

    middleware = guard.Guard(app, 100, 1, None, ShutdownDeadline())
    asyncio.run(middleware({"type": "http", "path": "/", "headers": []}, receive, send))
    return sent[0]["status"], json.loads(sent[1]["body"])["error"]


def test_a_failure_is_logged_without_its_text(capsys):
    async def app(scope, receive, send):
        raise KeyError((await receive())["body"])

    async def receive():
        return {"type": "http.request", "body": b"secret", "more_body": False}

    code, message = answered(app, receive)
    log = capsys.readouterr().err
    assert code == 500 and "KeyError" in log and "secret" not in log + message


def test_a_body_that_never_comes_gets_408(monkeypatch):
    monkeypatch.setattr(guard, "UPLOAD_SECONDS", 0)
    monkeypatch.setattr(guard, "LINGER_SECONDS", 0)
    assert answered(None, asyncio.Future)[0] == 408
