"""What every request passes first: limits on its size, its time and the queue, and logs without its text."""

import asyncio
import contextlib
import ipaddress
import traceback
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nmt_keras.console import say
from nmt_keras.server.messages import refusal
from nmt_keras.server.shutdown import ShutdownDeadline

UPLOAD_SECONDS = 30
LINGER_SECONDS = 2


class Guard:
    def __init__(
        self, app: ASGIApp, max_body: int, max_queue: int, hosts: Collection[str] | None, deadline: ShutdownDeadline
    ) -> None:
        self.app, self.max_body, self.max_queue, self.hosts = app, max_body, max_queue, hosts
        self._deadline = deadline
        self._open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == "/health":  # a busy server is still a healthy one
            return await self.app(scope, receive, send)
        more_to_come, has_response_started = True, False

        async def watched() -> Message:
            nonlocal more_to_come
            message = await receive()
            more_to_come = message.get("more_body", False)
            return message

        async def send_message(message: Message) -> None:
            nonlocal has_response_started
            has_response_started = True
            await send(message)

        try:
            self._admit(Headers(scope=scope))
            self._open += 1
            try:
                async with self._deadline.cancel_on_expiry():
                    await self.app(scope, await self._read(watched), send_message)
            finally:
                self._open -= 1
        except HTTPException as error:
            if has_response_started:  # the shutdown deadline interrupted a response that the client is not reading
                return
            response = refusal(error.status_code, error.detail, error.headers)
            await (_send_early(response, receive, send) if more_to_come else response(scope, receive, send))
        except ConnectionAbortedError:
            pass
        except Exception as error:  # its message might quote the user's text
            say(f"A request failed with {type(error).__name__}:\n{''.join(traceback.format_tb(error.__traceback__))}")
            await refusal(500, "The server failed. Its log says where.")(scope, receive, send)

    def _admit(self, headers: Headers) -> None:
        if self.hosts is not None and (name := _public_name(headers.get("host", ""))) and name not in self.hosts:
            # A web page could point its own name at this machine, and read what the model has learned.
            raise HTTPException(403, "This server answers to localhost only. Give other names with --allow-host.")
        self._check_size(int(headers.get("content-length", 0)))
        if self._open >= self.max_queue:
            raise HTTPException(503, f"The queue of {self.max_queue:,} requests is full.", {"Retry-After": "1"})

    def _check_size(self, size: int) -> None:
        if size > self.max_body:
            raise HTTPException(413, f"The body is over the limit of {self.max_body:,} bytes. Send less at a time.")

    async def _read(self, receive: Receive) -> Receive:
        """Take in the whole body, and return what gives it out again."""
        body, more = bytearray(), True
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                while more:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ConnectionAbortedError
                    body += message["body"]
                    more = message["more_body"]
                    self._check_size(len(body))
        except TimeoutError:
            raise HTTPException(408, f"The body did not arrive within {UPLOAD_SECONDS} seconds.") from None
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay


def _public_name(host: str) -> str | None:
    """The name in a Host header, if anyone could own it."""
    name = host.lower().partition(":")[0].rstrip(".")
    with contextlib.suppress(ValueError):
        ipaddress.ip_address(name)
        return None
    return name if "." in name and not name.endswith(".localhost") else None


async def _send_early(response: Response, receive: Receive, send: Send) -> None:
    """Answer at once, then discard the upload for a moment: a client that is cut off never reads its answer."""
    await send({"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
