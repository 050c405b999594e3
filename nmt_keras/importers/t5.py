"""T5 (Raffel et al. 2020): RMS norms, relative positions, no biases, and a task named before the source."""

import re
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from nmt_keras.config import FARTHEST, RMS_EPSILON, TransformerSettings, changed
from nmt_keras.corpus.languages import language_of
from nmt_keras.errors import NmtError
from nmt_keras.importers.checkpoint import CONFIG, Checkpoint
from nmt_keras.importers.family import Family
from nmt_keras.importers.pieces import Kind, read_pieces, vocabulary_of
from nmt_keras.importers.tensors import Tensors
from nmt_keras.text.tokenizer import SpecialIds, Tokenizer

if TYPE_CHECKING:
    from nmt_keras.models import Transformer

TASK = re.compile(r"translation_(\w+)_to_(\w+)")
# For a config.json that lists no tasks.
USUAL_PREFIXES = {
    ("en", code): f"translate English to {name}:"
    for code, name in (("de", "German"), ("fr", "French"), ("ro", "Romanian"))
}


class _Task(msgspec.Struct):
    prefix: str = ""


class _Config(msgspec.Struct):
    """With the defaults that transformers gives."""

    vocab_size: int
    d_model: int
    d_kv: int
    d_ff: int
    num_heads: int
    num_layers: int
    num_decoder_layers: int | None = None
    relative_attention_num_buckets: int = 32
    relative_attention_max_distance: int = 128
    layer_norm_epsilon: float = 1e-6
    feed_forward_proj: str = "relu"
    tie_word_embeddings: bool = True
    scale_decoder_outputs: bool = True
    pad_token_id: int = 0
    eos_token_id: int = 1
    decoder_start_token_id: int | None = None
    task_specific_params: dict[str, _Task] | None = None


class T5(Family):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.config = checkpoint.json(CONFIG, _Config)

    def settings(self) -> TransformerSettings:
        config = self.config
        self.refuse(
            {
                f"{config.feed_forward_proj} layers, as in T5 1.1 and Flan-T5": config.feed_forward_proj != "relu",
                "untied embeddings": not (config.tie_word_embeddings and config.scale_decoder_outputs),
                "heads that do not add up to its width": config.d_kv * config.num_heads != config.d_model,
                "an unusual layer_norm_epsilon": config.layer_norm_epsilon != RMS_EPSILON,
                f"relative positions beyond {FARTHEST}": config.relative_attention_max_distance > FARTHEST,
            }
        )
        shape = {
            "width": config.d_model,
            "heads": config.num_heads,
            "feed_forward": config.d_ff,
            "encoder_layers": config.num_layers,
            "decoder_layers": config.num_decoder_layers or config.num_layers,
        }
        return changed(TransformerSettings(norm="rms", positions="relative"), shape)

    def tokenizer(self, source: str, target: str) -> Tokenizer:
        config, pieces = self.config, read_pieces(self.checkpoint, "spiece.model")
        prefixes = {
            (language_of(found[1]), language_of(found[2])): task.prefix
            for name, task in (config.task_specific_params or {}).items()
            if (found := TASK.fullmatch(name))
        } or USUAL_PREFIXES
        if (prefix := prefixes.get((language_of(source), language_of(target)))) is None:
            known = ", ".join(map(" to ".join, prefixes))
            raise NmtError(f"{self.checkpoint.name} translates {known}. Give one of those as --from and --to.")
        if len(pieces.pieces) > config.vocab_size:
            raise NmtError(f"The spiece.model of {self.checkpoint.name} does not fit its config.json.")
        vocabulary, unknown = vocabulary_of(pieces), [piece.type for piece in pieces.pieces].index(Kind.UNKNOWN)
        start = config.pad_token_id if config.decoder_start_token_id is None else config.decoder_start_token_id
        ids = SpecialIds(config.pad_token_id, unknown, start, config.eos_token_id, tuple(vocabulary.encode(prefix)))
        return Tokenizer(vocabulary, vocabulary, ids)

    def fill(self, model: "Transformer", tensors: Tensors) -> None:
        config, width = self.config, self.config.d_model

        def dense(layer: Any, *names: str) -> None:
            """Side by side. T5 does not divide its scores by sqrt(d), so its queries grow by that much here."""
            inputs, outputs = layer.kernel.shape
            kernels = {name: tensors.get((outputs // len(names), inputs), f"{name}.weight").T for name in names}
            layer.kernel.assign(np.hstack([kernels[name] * config.d_kv ** (name.endswith(".q") / 2) for name in names]))

        def norm(layer: Any, name: str) -> None:
            layer.gain.assign(tensors.get((width,), f"{name}.weight"))

        for side, blocks in (("encoder", model.encoder), ("decoder", model.decoder)):
            self.check_depth(tensors, f"{side}.block.{len(blocks)}.layer.0.layer_norm.weight")
            for depth, block in enumerate(blocks):
                own, *others, feed = (f"{side}.block.{depth}.layer.{n}" for n in range(2 + (side == "decoder")))
                dense(block.self_attention.inputs_dense, *(f"{own}.SelfAttention.{part}" for part in "qkv"))
                dense(block.self_attention.output_dense, f"{own}.SelfAttention.o")
                norm(block.self_norm, f"{own}.layer_norm")
                for cross in others:
                    dense(block.cross_attention.inputs_dense, f"{cross}.EncDecAttention.q")
                    dense(block.cross_attention.memory_dense, *(f"{cross}.EncDecAttention.{part}" for part in "kv"))
                    dense(block.cross_attention.output_dense, f"{cross}.EncDecAttention.o")
                    norm(block.cross_norm, f"{cross}.layer_norm")
                dense(block.widen, f"{feed}.DenseReluDense.wi")
                dense(block.narrow, f"{feed}.DenseReluDense.wo")
                norm(block.feed_norm, f"{feed}.layer_norm")
            norm(getattr(model, f"{side}_norm"), f"{side}.final_layer_norm")
            name = f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
            by_bucket = tensors.get((config.relative_attention_num_buckets, config.num_heads), name)
            getattr(model, f"{side}_distances").table.assign(by_bucket[self._buckets(both_ways=side == "encoder")])

        # T5 divides its logits by sqrt(width), and we multiply embeddings by it. The rows that are left out are the
        # gaps of its pretraining task, which no translation should have.
        table = self.tied_table(tensors, (config.vocab_size, width))
        model.embedding.table.assign(table[: model.vocabulary_size] / width**0.5)

    def _buckets(self, both_ways: bool) -> np.ndarray:
        """For each offset. Half of the buckets hold one distance each, and the others grow with its logarithm."""
        offsets = np.arange(-FARTHEST, FARTHEST + 1)
        count = self.config.relative_attention_num_buckets // (1 + both_ways)
        distances, exact = np.abs(offsets), count // 2
        way = np.log(np.maximum(distances, exact) / exact) / np.log(self.config.relative_attention_max_distance / exact)
        far = np.minimum(exact + (way * (count - exact) + 1e-6).astype(int), count - 1)
        return np.where(distances < exact, distances, far) + count * both_ways * (offsets > 0)
