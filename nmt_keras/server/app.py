"""The parts put together, and run until a signal comes."""

import ipaddress
import logging
import signal
import socket
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from nmt_keras.console import say
from nmt_keras.errors import NmtError
from nmt_keras.server import libretranslate_api, page, serving_api
from nmt_keras.server.guard import Guard
from nmt_keras.server.messages import answer, refusal
from nmt_keras.server.served import ServedModel, load_models
from nmt_keras.server.shutdown import GracefulServer, ShutdownDeadline


def application(
    models: Mapping[str, ServedModel],
    max_body: int,
    max_queue: int,
    deadline: ShutdownDeadline,
    hosts: Collection[str] | None = None,
    origins: Sequence[str] = (),
) -> Starlette:
    cors = Middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"])
    app = Starlette(
        routes=[*serving_api.ROUTES, *libretranslate_api.ROUTES, *page.ROUTES, Route("/health", _health)],
        middleware=[
            *([cors] if origins else []),
            Middleware(Guard, max_body=max_body, max_queue=max_queue, hosts=hosts, deadline=deadline),
        ],
        exception_handlers={NmtError: _bad_request, HTTPException: _refused},
    )
    app.state.models = models
    return app


def serve(
    paths: Sequence[str | Path],
    host: str,
    port: int,
    max_body: int,
    max_queue: int,
    allowed_hosts: Sequence[str],
    origins: Sequence[str],
) -> None:
    with _listening(host, port) as listener:
        address, port, *_ = listener.getsockname()
        is_local = ipaddress.ip_address(address).is_loopback
        hosts = {name.lower() for name in (host, *allowed_hosts)} if is_local or allowed_hosts else None
        models = load_models(paths)
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes what it cannot parse
        deadline = ShutdownDeadline()
        app = application(models, max_body, max_queue, deadline, hosts, origins)
        config = uvicorn.Config(app, lifespan="off", ws="none", access_log=False, log_level="error")
        server = GracefulServer(config, deadline)
        # Uvicorn installs these handlers only while its event loop runs.
        for ending in (signal.SIGTERM, signal.SIGINT):
            signal.signal(ending, server.handle_exit)
        say(f"Serving {', '.join(models)} at http://{f'[{address}]' if ':' in address else address}:{port}")
        if not is_local:
            say("Anyone who can reach that address can use it: the server has no authentication and no TLS.")
        server.run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise NmtError(f"Cannot listen on {host}, port {port}: {error.strerror}. Change --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms between its parts
    return listener


async def _health(request: Request) -> Response:
    return answer({"status": "ok"})


async def _bad_request(request: Request, error: Exception) -> Response:
    return refusal(400, str(error))


async def _refused(request: Request, error: Any) -> Response:
    return refusal(error.status_code, error.detail, error.headers)
