"""Cancellation of a request's work when its client disconnects."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from starlette.types import Receive


@contextlib.asynccontextmanager
async def cancel_on_disconnect(receive: Receive) -> AsyncIterator[None]:
    """Cancel the block and raise `ConnectionAbortedError` on a disconnect. The body must have been read."""

    async def wait_for_disconnect() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        cancel_scope.reschedule(0)

    try:
        async with asyncio.timeout(None) as cancel_scope:
            listener = asyncio.create_task(wait_for_disconnect())
            try:
                yield
            finally:
                listener.cancel()
    except TimeoutError:
        if cancel_scope.expired():
            raise ConnectionAbortedError from None
        raise
