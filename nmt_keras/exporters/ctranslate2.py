"""The same weights, for the CTranslate2 engine."""

from pathlib import Path
from typing import Any

import numpy as np

from nmt_keras.config import SearchSettings
from nmt_keras.errors import NmtError
from nmt_keras.models import Transformer, TranslationModel
from nmt_keras.models.attention import Attention
from nmt_keras.models.blocks import Block
from nmt_keras.models.normalization import EPSILON, Norm
from nmt_keras.text.tokenizer import Tokenizer

POSITIONS = 1_024  # CTranslate2's default limit on a source


def write_ctranslate2(
    folder: Path, model: TranslationModel, tokenizer: Tokenizer, search: SearchSettings, int8: bool
) -> None:
    if not isinstance(model, Transformer):
        raise NmtError("CTranslate2 runs Transformers only. Export this model to savedmodel or tflite.")
    if model.settings.decoder == "ssru":
        raise NmtError(
            "CTranslate2 has no SSRU. Export to savedmodel or tflite, or train with model.decoder=attention."
        )
    if model.settings.norm == "rms" or model.settings.positions == "relative" or len(tokenizer.ids.source_prefix) > 1:
        raise NmtError(
            "CTranslate2 cannot hold this model's task prefix, or T5's norms and positions as they are kept here. "
            "Export to savedmodel or tflite."
        )
    try:
        from ctranslate2.specs import Activation, TransformerSpec
    except ImportError:
        raise NmtError("This format needs the `ctranslate2` extra: pip install ctranslate2") from None

    shape = model.settings
    activation = {"relu": Activation.RELU, "silu": Activation.SWISH, "gelu": Activation.GELU}[shape.activation]
    spec = TransformerSpec.from_config(
        (shape.encoder_layers, shape.decoder_layers), shape.heads, pre_norm=shape.norm == "pre", activation=activation
    )
    if shape.logit_bias:
        spec.decoder.projection.bias = model.embedding.bias.numpy()
    table = model.embedding.table.numpy()
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight = table
    # Its own sines are laid out differently.
    sines = np.asarray(model.embedding.position_vectors(np.arange(max(POSITIONS, search.max_source_tokens))))
    spec.encoder.position_encodings.encodings = spec.decoder.position_encodings.encodings = sines
    for layer, block in zip([*spec.encoder.layer, *spec.decoder.layer], [*model.encoder, *model.decoder], strict=True):
        _set_block(layer, block)
    if shape.norm == "pre":
        _set_norm(spec.encoder.layer_norm, model.encoder_norm)
        _set_norm(spec.decoder.layer_norm, model.decoder_norm)

    pieces = tokenizer.target.pieces(range(tokenizer.size))
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.config.bos_token = spec.config.decoder_start_token = pieces[tokenizer.ids.start]
    spec.config.eos_token, spec.config.unk_token = pieces[tokenizer.ids.end], pieces[tokenizer.ids.unknown]
    spec.config.add_source_eos = True
    for language in tokenizer.ids.source_prefix:
        spec.config.add_source_bos, spec.config.bos_token = True, pieces[language]
    spec.config.layer_norm_epsilon = EPSILON
    spec.validate()
    spec.optimize(quantization="int8" if int8 else None)
    spec.save(str(folder))
    tokenizer.save(folder)


def _set_block(spec: Any, block: Block) -> None:
    _set_attention(spec.self_attention, block.self_attention, block.self_norm)
    if hasattr(block, "cross_attention"):
        _set_attention(spec.attention, block.cross_attention, block.cross_norm)
    _set_dense(spec.ffn.linear_0, block.widen)
    _set_dense(spec.ffn.linear_1, block.narrow)
    _set_norm(spec.ffn.layer_norm, block.feed_norm)


def _set_attention(spec: Any, attention: Attention, norm: Norm) -> None:
    layers = filter(None, (attention.inputs_dense, attention.memory_dense, attention.output_dense))
    for linear, dense in zip(spec.linear, layers, strict=True):
        _set_dense(linear, dense)
    _set_norm(spec.layer_norm, norm)


def _set_dense(spec: Any, dense: Any) -> None:
    spec.weight, spec.bias = dense.kernel.numpy().T, dense.bias.numpy()


def _set_norm(spec: Any, norm: Norm) -> None:
    spec.gamma = norm.gain.numpy() if norm.affine else np.ones(norm.width, np.float32)
    spec.beta = norm.shift.numpy() if norm.affine else np.zeros(norm.width, np.float32)
