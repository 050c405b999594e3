"""A model as the server holds it."""

import asyncio
import functools
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request

from nmt_keras.alignment import Alignment
from nmt_keras.config import has_attention
from nmt_keras.cores import usable_cores
from nmt_keras.errors import NmtError
from nmt_keras.folder import ModelFolder
from nmt_keras.server.batching import Batcher, Lists
from nmt_keras.server.disconnection import cancel_on_disconnect
from nmt_keras.server.stepwise import translate_stepwise
from nmt_keras.text import status
from nmt_keras.text.driver import Translation
from nmt_keras.translator import Translator

ALIGNED_TOKENS = 100  # on each side of a heat map
_ALIGNING = ThreadPoolExecutor(1)  # for all models: two threads must not load TensorFlow at once


class ServedModel:
    def __init__(self, path: str | Path) -> None:
        folder = ModelFolder(path, watch=False)  # a run that goes on training must not change the answers
        translator = Translator(folder, folder.tokenizer)
        translator.translate(["Warm up."])
        self.config = folder.config
        self.aligns = has_attention(self.config.model) or not folder.is_neural
        worker_count = usable_cores() if folder.is_neural else 1
        translate = functools.partial(translate_stepwise, translator.weights, worker_count=worker_count)
        self._batcher = Batcher(
            translate_batch=functools.partial(translate, is_preemptible=False),
            translate_long=functools.partial(translate, is_preemptible=True),
            workers=worker_count,
        )
        # A translator that has handed out its Keras model checks the weights at every call.
        self._aligner, self._has_aligned = Translator(folder, folder.tokenizer), False
        self._watched = ModelFolder(path)

    async def translate(self, request: Request, texts: Sequence[str], n_best: int = 1) -> Lists:
        """As in the SavedModel, a text that cannot be translated gets a status and no error."""
        statuses = list(map(status.input_status, texts))
        valid = [text for text, said in zip(texts, statuses, strict=True) if said == status.OK]
        async with cancel_on_disconnect(request.receive):
            found = iter(await self._batcher.translate(valid, n_best))
        return [next(found) if said == status.OK else [Translation("", 0.0, said)] for said in statuses]

    async def align(self, request: Request, text: str, translation: str) -> Alignment:
        if not self.aligns:
            raise NmtError("This model has no attention to show.")
        async with cancel_on_disconnect(request.receive):
            return await asyncio.get_running_loop().run_in_executor(_ALIGNING, self._align, text, translation)

    def _align(self, text: str, translation: str) -> Alignment:
        tokenizer = self._aligner.tokenizer
        for side, vocabulary in ((text, tokenizer.source), (translation, tokenizer.target)):
            if status.input_status(side) != status.OK or not 0 < len(vocabulary.encode(side)) <= ALIGNED_TOKENS:
                raise NmtError(f"Attention is shown for a sentence of 1 to {ALIGNED_TOKENS} tokens.")
        if not self._has_aligned and self._watched.has_new_weights():  # the first alignment reads them
            raise NmtError("The folder's weights are no longer those being served. Restart the server.")
        alignment = self._aligner.align(text, translation)
        self._has_aligned = True
        return alignment


def load_models(paths: Sequence[str | Path]) -> dict[str, ServedModel]:
    """Each under its folder's name: a link's own name, so that it can be pointed elsewhere."""
    names = [os.path.basename(os.path.abspath(path)) for path in paths]  # noqa: PTH100, PTH119
    if repeated := [name for name in names if names.count(name) > 1]:
        raise NmtError(
            f"Two model folders are called {repeated[0]!r}, and a model is served under that name. Rename one."
        )
    return {name: ServedModel(path) for name, path in zip(names, paths, strict=True)}


def models_of(request: Request) -> dict[str, ServedModel]:
    return request.app.state.models


def named_model(request: Request) -> ServedModel:
    name, models = request.path_params["name"], models_of(request)
    if name not in models:
        raise HTTPException(404, f"Could not find any versions of model {name!r}. There are: {', '.join(models)}.")
    return models[name]
