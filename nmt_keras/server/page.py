"""The page, and the two calls that only it needs."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from nmt_keras.errors import NmtError
from nmt_keras.server.messages import answer, json_object
from nmt_keras.server.served import models_of, named_model

FILES = {"/": "index.html", "/page.js": "page.js", "/page.css": "page.css"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}


async def file(request: Request) -> Response:
    return FileResponse(Path(__file__).parent / "static" / FILES[request.scope["path"]], headers=HEADERS)


async def models(request: Request) -> Response:
    return answer(
        [
            {"name": name, "source": model.config.source, "target": model.config.target, "aligns": model.aligns}
            for name, model in models_of(request).items()
        ]
    )


async def align(request: Request) -> Response:
    model, body = named_model(request), await json_object(request)
    text, translation = body.get("text"), body.get("translation")
    if not isinstance(text, str) or not isinstance(translation, str):
        raise NmtError('Give "text" and "translation", both strings.')
    alignment = await model.align(request, text, translation)
    return answer(alignment._asdict() | {"matrix": alignment.matrix.astype(float).round(3).tolist()})


ROUTES = [
    *(Route(path, file) for path in FILES),
    Route("/models", models),
    Route("/models/{name}/align", align, methods=["POST"]),
]
