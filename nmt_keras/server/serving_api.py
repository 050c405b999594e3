"""TensorFlow Serving's REST API, with the SavedModel's two signatures."""

import base64
from collections.abc import Callable
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from nmt_keras.engines.base import UNUSED_SCORE
from nmt_keras.errors import NmtError
from nmt_keras.server.messages import answer, json_object
from nmt_keras.server.served import ServedModel, named_model
from nmt_keras.text.driver import Translation

VERSION = "1"


class _Output(NamedTuple):
    dtype: str
    of: Callable[[list[Translation]], Any]
    padding: object = None  # for a list, which is as long as the beam is wide

    def cell(self, found: list[Translation], beam: int) -> Any:
        return self.of(found) if self.padding is None else self.of(found) + [self.padding] * (beam - len(found))


_STATUS = _Output("DT_STRING", lambda found: found[0].status)
SIGNATURES = {
    "serving_default": {
        "translation": _Output("DT_STRING", lambda found: found[0].text),
        "score": _Output("DT_FLOAT", lambda found: found[0].score),
        "status": _STATUS,
    },
    "n_best": {
        "translations": _Output("DT_STRING", lambda found: [each.text for each in found], ""),
        "scores": _Output("DT_FLOAT", lambda found: [each.score for each in found], UNUSED_SCORE),
        "count": _Output("DT_INT32", len),
        "status": _STATUS,
    },
}


async def model_status(request: Request) -> Response:
    _model(request)
    state = {"version": VERSION, "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
    return answer({"model_version_status": [state]})


async def metadata(request: Request) -> Response:
    beam = _model(request).config.search.beam

    def tensor(name: str, dtype: str, is_list: bool = False) -> dict[str, Any]:
        sizes = [{"size": str(size), "name": ""} for size in ((-1, beam) if is_list else (-1,))]
        return {"dtype": dtype, "tensor_shape": {"dim": sizes, "unknown_rank": False}, "name": f"{name}:0"}

    signatures = {
        signature: {
            "inputs": {"text": tensor("text", "DT_STRING")},
            "outputs": {name: tensor(name, each.dtype, each.padding is not None) for name, each in outputs.items()},
            "method_name": "tensorflow/serving/predict",
        }
        for signature, outputs in SIGNATURES.items()
    }
    spec = {"name": request.path_params["name"], "signature_name": "", "version": VERSION}
    return answer({"model_spec": spec, "metadata": {"signature_def": {"signature_def": signatures}}})


async def predict(request: Request) -> Response:
    model, body = _model(request), await json_object(request)
    signature, beam = body.get("signature_name", "") or "serving_default", model.config.search.beam
    if not isinstance(signature, str) or signature not in SIGNATURES:
        raise NmtError(f"Serving signature name not found in signature def. Use {' or '.join(SIGNATURES)}.")
    lists = await model.translate(request, _texts(body), beam if signature == "n_best" else 1)
    outputs = SIGNATURES[signature].items()
    if "instances" in body:
        return answer({"predictions": [{name: each.cell(found, beam) for name, each in outputs} for found in lists]})
    return answer({"outputs": {name: [each.cell(found, beam) for found in lists] for name, each in outputs}})


def _model(request: Request) -> ServedModel:
    model = named_model(request)
    if request.path_params.get("version", VERSION) != VERSION:
        raise HTTPException(404, f"Could not find that version of the model. `nmt serve` has only version {VERSION}.")
    return model


def _texts(body: dict[str, Any]) -> list[str]:
    if ("instances" in body) == ("inputs" in body):
        raise NmtError('Give either "instances" or "inputs", as in {"instances": ["A dog runs."]}.')
    rows = body["instances"] if "instances" in body else _unnamed(body["inputs"])
    if not isinstance(rows, list) or not rows:
        raise NmtError('Give a list of one or more texts, as in {"instances": ["A dog runs."]}.')
    return [_text(_unnamed(row) if "instances" in body else row, number) for number, row in enumerate(rows, start=1)]


def _unnamed(value: Any) -> Any:
    return value["text"] if isinstance(value, dict) and value.keys() == {"text"} else value


def _text(value: Any, number: int) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, dict) or value.keys() != {"b64"}:
        raise NmtError(f"Row {number} is not a string. The one input is called text.")
    try:
        return base64.b64decode(value["b64"], validate=True).decode("utf-8", "surrogateescape")
    except (ValueError, TypeError):
        raise NmtError(f"Row {number} is not valid base64.") from None


ROUTES = [
    route
    for model in ("/v1/models/{name}", "/v1/models/{name}/versions/{version}")
    for route in (
        Route(f"{model}:predict", predict, methods=["POST"]),
        Route(f"{model}/metadata", metadata),
        Route(model, model_status),
    )
]
