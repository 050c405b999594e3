"""OPUS-MT (Tiedemann and Thottingal 2020): Marian's post-norm Transformer, as transformers stores it."""

import re
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from babel.core import get_global

from nmt_keras.config import TransformerSettings, changed
from nmt_keras.corpus.languages import is_major_language, language_of, matches
from nmt_keras.errors import NmtError
from nmt_keras.importers.checkpoint import CONFIG, Checkpoint
from nmt_keras.importers.family import Family
from nmt_keras.importers.pieces import read_pieces, renumbered
from nmt_keras.importers.tensors import Tensors
from nmt_keras.text.tokenizer import SpecialIds, Tokenizer

if TYPE_CHECKING:
    from nmt_keras.models import Transformer

ACTIVATIONS = {"relu": "relu", "swish": "silu", "silu": "silu", "gelu": "gelu"}
LANGUAGE_TOKEN = re.compile(">>(.+)<<")


class _Config(msgspec.Struct):
    """With the defaults that transformers gives."""

    vocab_size: int
    d_model: int
    encoder_layers: int
    decoder_layers: int
    encoder_attention_heads: int
    decoder_attention_heads: int
    encoder_ffn_dim: int
    decoder_ffn_dim: int
    pad_token_id: int
    decoder_start_token_id: int
    eos_token_id: int = 0
    activation_function: str = "gelu"
    scale_embedding: bool = False
    share_encoder_decoder_embeddings: bool = True
    tie_word_embeddings: bool = True


class _Languages(msgspec.Struct):
    source_lang: str | None = None
    target_lang: str | None = None


class Marian(Family):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.config = checkpoint.json(CONFIG, _Config)

    def settings(self) -> TransformerSettings:
        config = self.config
        encoder = config.encoder_attention_heads, config.encoder_ffn_dim
        self.refuse(
            {
                "a vocabulary for each side": not config.share_encoder_decoder_embeddings,
                "untied embeddings": not config.tie_word_embeddings,
                f"the activation {config.activation_function!r}": config.activation_function not in ACTIVATIONS,
                "stacks of two shapes": encoder != (config.decoder_attention_heads, config.decoder_ffn_dim),
            }
        )
        shape = {
            "width": config.d_model,
            "heads": config.encoder_attention_heads,
            "feed_forward": config.encoder_ffn_dim,
            "encoder_layers": config.encoder_layers,
            "decoder_layers": config.decoder_layers,
            "activation": ACTIVATIONS[config.activation_function],
        }
        return changed(TransformerSettings(norm="post", logit_bias=True), shape)

    def tokenizer(self, source: str, target: str) -> Tokenizer:
        config, numbers = self.config, self.checkpoint.json("vocab.json", dict[str, int])
        special = config.pad_token_id, numbers.get("<unk>", -1), config.decoder_start_token_id, config.eos_token_id
        if not all(0 <= number < config.vocab_size for number in (*special, *numbers.values())):
            raise NmtError(f"The vocab.json of {self.checkpoint.name} lacks <unk>, or does not fit its config.json.")
        tokens = {found[1]: number for piece, number in numbers.items() if (found := LANGUAGE_TOKEN.fullmatch(piece))}
        self._check_languages(source, None if tokens else target)
        ids = SpecialIds(*special, source_prefix=self._prefix(target, tokens) if tokens else ())
        pieces = {number: piece for piece, number in numbers.items()}
        controls = {ids.pad, ids.start, ids.end, *tokens.values()}
        reader, writer = (
            renumbered(read_pieces(self.checkpoint, file), pieces, config.vocab_size, controls, is_output)
            for file, is_output in (("source.spm", False), ("target.spm", True))
        )
        return Tokenizer(reader, writer, ids)

    def _check_languages(self, source: str, target: str | None) -> None:
        """Where the checkpoint names single languages, and not a group such as ROMANCE."""
        file = "tokenizer_config.json"
        stated = self.checkpoint.json(file, _Languages) if self.checkpoint.has(file) else _Languages()
        for asked, own in ((source, stated.source_lang), (target, stated.target_lang)):
            if asked and own and is_major_language(own) and language_of(own) != language_of(asked):
                raise NmtError(
                    f"{self.checkpoint.name} translates {stated.source_lang} to {stated.target_lang}. "
                    "Give those as --from and --to."
                )

    def _prefix(self, target: str, tokens: dict[str, int]) -> tuple[int]:
        labels = sorted(tokens)
        likely = get_global("likely_subtags").get(target.replace("-", "_"), "") if "-" in target else ""
        by_script = likely.rpartition("_")[0]  # zh-TW is written in zh_Hant
        found = matches(by_script, labels) if by_script else []
        fitting = [target] if target in tokens else [labels[index] for index in found or matches(target, labels)]
        if len(fitting) != 1:
            raise NmtError(
                f"{self.checkpoint.name} has {len(fitting) or 'no'} target languages that fit {target}. "
                f"Choose --to among {', '.join(fitting or labels)}."
            )
        return (tokens[fitting[0]],)

    def fill(self, model: "Transformer", tensors: Tensors) -> None:
        width, inner, size = self.config.d_model, self.config.encoder_ffn_dim, self.config.vocab_size
        # Marian's positions have all sines and then all cosines. Ours alternate, so the features are renumbered.
        order = np.argsort(np.argsort(np.arange(width) % 2, kind="stable"))

        def read(layer: Any, *names: str, outputs: int = width) -> None:
            """Products that take the features, side by side."""
            kernels = [tensors.get((outputs, width), f"{name}.weight").T[order] for name in names]
            biases = [tensors.get((outputs,), f"{name}.bias") for name in names]
            layer.set_weights([np.hstack(kernels), np.hstack(biases)])

        def write(layer: Any, name: str, inputs: int = width) -> None:
            """A product that gives the features."""
            kernel, bias = tensors.get((width, inputs), f"{name}.weight"), tensors.get((width,), f"{name}.bias")
            layer.set_weights([kernel[order].T, bias[order]])

        def norm(layer: Any, name: str) -> None:
            layer.set_weights([tensors.get((width,), f"{name}.{part}")[order] for part in ("weight", "bias")])

        for side, blocks in (("encoder", model.encoder), ("decoder", model.decoder)):
            self.check_depth(tensors, f"{side}.layers.{len(blocks)}.fc1.weight")
            for depth, block in enumerate(blocks):
                at = f"{side}.layers.{depth}"
                read(block.self_attention.inputs_dense, *(f"{at}.self_attn.{part}_proj" for part in "qkv"))
                write(block.self_attention.output_dense, f"{at}.self_attn.out_proj")
                norm(block.self_norm, f"{at}.self_attn_layer_norm")
                if side == "decoder":
                    read(block.cross_attention.inputs_dense, f"{at}.encoder_attn.q_proj")
                    read(block.cross_attention.memory_dense, *(f"{at}.encoder_attn.{part}_proj" for part in "kv"))
                    write(block.cross_attention.output_dense, f"{at}.encoder_attn.out_proj")
                    norm(block.cross_norm, f"{at}.encoder_attn_layer_norm")
                read(block.widen, f"{at}.fc1", outputs=inner)
                write(block.narrow, f"{at}.fc2", inputs=inner)
                norm(block.feed_norm, f"{at}.final_layer_norm")

        # We always scale embeddings up. If Marian does not, the table shrinks, and the last norm makes up for that.
        scale = 1.0 if self.config.scale_embedding else width**0.5
        model.embedding.table.assign(self.tied_table(tensors, (size, width))[:, order] / scale)
        model.embedding.bias.assign(tensors.get((1, size), "final_logits_bias")[0])
        last = model.decoder[-1].feed_norm
        last.set_weights([scale * weight for weight in last.get_weights()])
