"""JSON in and out."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from nmt_keras.errors import NmtError


def answer(content: object, status_code: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    headers = {"X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(msgspec.json.encode(content), status_code, headers, "application/json")


def refusal(status_code: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """TensorFlow Serving and LibreTranslate agree on this shape."""
    return answer({"error": message}, status_code, headers)


async def json_object(request: Request) -> dict[str, Any]:
    try:
        # Python's own parser lets invalid Unicode through, so that only its row need be refused.
        content = json.loads((await request.body()).decode("utf-8-sig", "surrogateescape"), strict=False)
    except (ValueError, RecursionError) as error:
        raise NmtError(f"The body is not valid JSON: {error}") from None
    if not isinstance(content, dict):
        raise NmtError("The body must be a JSON object.")
    return content
