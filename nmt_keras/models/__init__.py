"""Keras functional models. Importing this lets `keras.models.load_model` open them."""

from nmt_keras.config import CapstoneSettings, ModelSettings, RecurrentSettings, TransformerSettings
from nmt_keras.errors import NmtError
from nmt_keras.models.capstone_model import Capstone, capstone
from nmt_keras.models.contract import Step, TranslationModel
from nmt_keras.models.loss import TranslationLoss
from nmt_keras.models.recurrent_model import Recurrent, recurrent
from nmt_keras.models.transformer_model import Transformer, transformer
from nmt_keras.text.tokenizer import Tokenizer

__all__ = [
    "Capstone",
    "Recurrent",
    "Step",
    "Transformer",
    "TranslationLoss",
    "TranslationModel",
    "build",
    "capstone",
    "recurrent",
    "transformer",
]


def build(settings: ModelSettings, tokenizer: Tokenizer, dtype: str | None = None) -> TranslationModel:
    """The model that a preset's `model` section describes."""
    match settings:
        case TransformerSettings():
            return Transformer(tokenizer.size, settings, dtype)
        case RecurrentSettings():
            return Recurrent(tokenizer.size, settings, dtype)
        case CapstoneSettings():
            return Capstone(tokenizer.size, settings, dtype, source_size=tokenizer.source.size)
    raise NmtError("This system is not a neural network, so it has no Keras model.")
