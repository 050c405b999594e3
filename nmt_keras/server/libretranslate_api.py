"""LibreTranslate's /translate and /languages, which editors and plug-ins speak."""

import urllib.parse
from typing import Annotated, Any, Literal

import msgspec
from babel import Locale
from python_multipart.exceptions import FormParserError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from nmt_keras.corpus.languages import language_of, matches, normalized
from nmt_keras.errors import NmtError
from nmt_keras.server.messages import answer, json_object
from nmt_keras.server.served import ServedModel, models_of
from nmt_keras.text import status

Label = Annotated[str, msgspec.Meta(min_length=1, max_length=100)]


class _Asked(msgspec.Struct):
    """Other fields, such as api_key, are ignored."""

    q: str | list[str]
    source: Label
    target: Label
    format: Literal["text", "html", "", None] = None  # the rules for real text keep tags in either
    alternatives: Annotated[int, msgspec.Meta(ge=0)] = 0


async def translate(request: Request) -> Response:
    try:
        asked = msgspec.convert(await _fields(request), _Asked, strict=False)
    except (msgspec.ValidationError, UnicodeError, FormParserError) as error:
        raise NmtError(f"Invalid request: {error}") from None
    model = _model(list(models_of(request).values()), asked)
    texts = [asked.q] if isinstance(asked.q, str) else asked.q
    for number, text in enumerate(texts, start=1):
        if (fault := status.input_status(text)) != status.OK:
            raise NmtError(f"Invalid request: text {number} is {fault}.")
    lists = await model.translate(request, texts, min(asked.alternatives + 1, model.config.search.beam))
    columns: dict[str, list[Any]] = {"translatedText": [found[0].text for found in lists]}
    if asked.alternatives:
        columns["alternatives"] = [[each.text for each in found[1:]] for found in lists]
    if asked.source == "auto":  # nothing was detected: it is the only language that it could be
        columns["detectedLanguage"] = [{"confidence": 0, "language": _code(model.config.source)}] * len(texts)
    return answer({name: cells[0] if isinstance(asked.q, str) else cells for name, cells in columns.items()})


async def languages(request: Request) -> Response:
    targets: dict[str, set[str]] = {}
    for model in models_of(request).values():
        source, target = _code(model.config.source), _code(model.config.target)
        targets.setdefault(source, set()).add(target)
        targets.setdefault(target, set())
    names = Locale("en").languages
    return answer(
        [
            {"code": code, "name": names.get(language_of(code), code), "targets": sorted(to)}
            for code, to in targets.items()
        ]
    )


def _code(label: str) -> str:
    """As LibreTranslate writes them: pt-BR, zh-Hans."""
    language, *variant = normalized(label).split("-")
    return "-".join([language, *(part.title() if len(part) == 4 else part.upper() for part in variant)])


async def _fields(request: Request) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").lower()
    if "json" in kind:
        return await json_object(request)
    if kind.startswith("multipart/"):
        async with request.form(max_files=0, max_part_size=len(await request.body())) as form:
            return dict(form)
    # Starlette would read unescaped UTF-8, as `curl -d` sends it, as Latin-1.
    form_text = (request.scope["query_string"] + b"&" + await request.body()).decode()
    return dict(urllib.parse.parse_qsl(form_text, keep_blank_values=True, errors="strict"))


def _model(models: list[ServedModel], asked: _Asked) -> ServedModel:
    """The first that fits."""
    pairs = ", ".join(f"{model.config.source} to {model.config.target}" for model in models)
    fitting = [models[at] for at in matches(asked.target, [model.config.target for model in models])]
    if asked.source != "auto":
        from_source = [model for model in models if matches(asked.source, [model.config.source])]
        fitting = [from_source[at] for at in matches(asked.target, [model.config.target for model in from_source])]
        fitting = [fitting[at] for at in matches(asked.source, [model.config.source for model in fitting])]
    elif len({language_of(model.config.source) for model in fitting}) > 1:
        raise NmtError(f"This server detects no language. Name the source; it translates {pairs}.")
    if not fitting:
        raise NmtError(f"{asked.source!r} to {asked.target!r} is not supported. This server translates {pairs}.")
    return fitting[0]


ROUTES = [Route("/translate", translate, methods=["POST"]), Route("/languages", languages, methods=["GET", "POST"])]
