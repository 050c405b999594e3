"""Machine translation with Keras 3 and TensorFlow.

Names load when they are first used, so that translating never imports TensorFlow.
"""

import importlib
from typing import Any

_LIGHT = {
    "NmtError": "errors",
    "Scorer": "evaluation.metrics",
    "Tokenizer": "text.tokenizer",
    "Translator": "translator",
    "compare": "evaluation.command",
    "corpus": None,
    "evaluate": "evaluation.command",
    "import_model": "importers",
    "load": "translator",
    "train": "training.command",
}
_WITH_TENSORFLOW = {
    "TranslationLoss": "models.loss",
    "callbacks": None,
    "dataset": "training.data",
    "models": None,
    "placeholder_examples": "training.placeholder_examples",
}
_HOMES = _LIGHT | _WITH_TENSORFLOW  # None: the name is a module

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in _WITH_TENSORFLOW:
        importlib.import_module(f"{__name__}.runtime").load_tensorflow()
    module = importlib.import_module(f"{__name__}.{_HOMES[name] or name}")
    return getattr(module, name) if _HOMES[name] else module


def __dir__() -> list[str]:
    return __all__
