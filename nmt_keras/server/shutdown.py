"""Graceful shutdown on SIGTERM or SIGINT, with a deadline."""

import asyncio
import contextlib
import os
import signal
import socket
import threading
from collections.abc import AsyncIterator
from types import FrameType
from typing import override

import uvicorn
from starlette.exceptions import HTTPException

GRACE_PERIOD_SECONDS = 5  # then open requests get 503
EXIT_TIMEOUT_SECONDS = 8  # below the 10 s after which `docker stop` sends SIGKILL


class ShutdownDeadline:
    """The time, unset until a signal arrives, at which open requests are cancelled."""

    def __init__(self) -> None:
        self._time: float | None = None
        self._timeouts: set[asyncio.Timeout] = set()

    def schedule_expiry(self, seconds: float) -> None:
        self._time = asyncio.get_running_loop().time() + seconds
        for timeout in self._timeouts:
            timeout.reschedule(self._time)

    @contextlib.asynccontextmanager
    async def cancel_on_expiry(self) -> AsyncIterator[None]:
        """Cancel the block at the deadline, and raise `HTTPException` with status 503."""
        try:
            async with asyncio.timeout_at(self._time) as timeout:
                self._timeouts.add(timeout)
                try:
                    yield
                finally:
                    self._timeouts.remove(timeout)
        except TimeoutError:
            if not timeout.expired():
                raise
            message = "The server is shutting down and cancelled this request. Retry after it has restarted."
            raise HTTPException(503, message, {"Retry-After": "1"}) from None


class GracefulServer(uvicorn.Server):
    """Exits with status 0 within `EXIT_TIMEOUT_SECONDS` of a signal, or immediately on a second SIGINT."""

    def __init__(self, config: uvicorn.Config, deadline: ShutdownDeadline) -> None:
        super().__init__(config)
        self._deadline = deadline

    @override
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if not self.should_exit:
            self.should_exit = True
            # A normal exit waits for threads in native code, and for clients that do not read their response.
            timer = threading.Timer(EXIT_TIMEOUT_SECONDS, os._exit, [0])
            timer.daemon = True
            timer.start()
        elif sig == signal.SIGINT:
            os._exit(0)

    @override
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._deadline.schedule_expiry(GRACE_PERIOD_SECONDS)
        await super().shutdown(sockets)
