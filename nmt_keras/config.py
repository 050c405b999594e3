"""Typed, frozen settings that refuse unknown keys. docs/settings.md describes each one."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from nmt_keras.errors import NmtError
from nmt_keras.sections import Count, Positive, Section, Share
from nmt_keras.statistical.settings import DictionarySettings, StatisticalSettings

MAX_BEAM = 64
MAX_TOKENS = 2048  # that a model reads or learns to write at once
FARTHEST = 128  # under relative positions, keys that are further away count as this far
RMS_EPSILON = 1e-6


class TransformerSettings(Section, frozen=True, tag_field="kind", tag="transformer"):
    width: Count = 128
    heads: Count = 4
    feed_forward: Count = 256
    encoder_layers: Count = 4
    decoder_layers: Count = 4
    decoder: Literal["attention", "ssru"] = "attention"  # how it reads what it has written
    norm: Literal["pre", "post", "rms"] = "pre"  # rms is T5's kind of pre-norm
    positions: Literal["sine", "relative"] = "sine"
    activation: Literal["relu", "silu", "gelu"] = "relu"
    logit_bias: bool = False
    dropout: Share = 0.1

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise NmtError(f"width {self.width} must be a multiple of heads ({self.heads})")
        if self.positions == "relative" and self.decoder == "ssru":
            raise NmtError("relative positions need self-attention in the decoder")


class RecurrentSettings(Section, frozen=True, tag_field="kind", tag="recurrent"):
    cell: Literal["rnn", "gru", "lstm"] = "gru"
    embedding: Count = 128
    width: Count = 256
    encoder_layers: Count = 1
    decoder_layers: Count = 1
    residual: bool = False
    bidirectional: bool = False
    reverse_source: bool = False
    shared: bool = False
    feed_summary: bool = False
    attention: Literal["none", "additive", "dot", "general", "concat"] = "none"
    attend_after: Annotated[int, Meta(ge=0)] = 64  # decoder layers; any larger number means the top
    input_feeding: bool = False
    dropout: Share = 0.1

    def __post_init__(self) -> None:
        if self.bidirectional and self.width % 2:
            raise NmtError(f"width {self.width} must be even, for a bidirectional encoder")
        wider = self.feed_summary or self.input_feeding
        wider |= self.attention != "none" and self.attend_after < self.decoder_layers
        if self.shared and (wider or self.bidirectional or self.encoder_layers != self.decoder_layers):
            raise NmtError("shared weights need two equal, one-way stacks, with nothing but words fed to the decoder")


class CapstoneSettings(Section, frozen=True, tag_field="kind", tag="capstone"):
    input: Literal["ids", "one_hot", "embedding"] = "embedding"
    embedding: Count = 128
    width: Count = 128
    bidirectional: bool = False
    encoder_decoder: bool = False
    length: Count | None = None  # None: that of the corpus's longest sentence
    dropout: Share = 0.1


NeuralSettings = TransformerSettings | RecurrentSettings | CapstoneSettings
ModelSettings = NeuralSettings | DictionarySettings | StatisticalSettings


def has_attention(model: ModelSettings) -> bool:
    return isinstance(model, TransformerSettings) or getattr(model, "attention", "none") != "none"


class TokenizerSettings(Section, frozen=True):
    size: Count | None = None  # None: sized to the corpus
    strip_punctuation: bool = False  # for the word-level models


class EmbeddingSettings(Section, frozen=True):
    vectors: str = ""  # a word2vec file, or "skipgram"
    frozen: bool = False


class TrainingSettings(Section, frozen=True):
    batch_tokens: Count = 2048
    device_tokens: Count = 8192
    optimizer: Literal["muon", "adamw"] = "muon"
    learning_rate: Positive = 0.0044
    weight_decay: Annotated[float, Meta(ge=0)] = 0.2
    label_smoothing: Share = 0.1
    consistency: Annotated[float, Meta(ge=0)] = 0.0
    both_ways: Share = 0.0
    warmup: Share = 0.08
    placeholder_share: Share = 0.04
    replay_weight: Annotated[float, Meta(ge=0)] = 0.0  # fine-tuning sets its own default
    replay_text: str = ""
    precision: Literal["auto", "float32", "bfloat16_products", "mixed_bfloat16", "mixed_float16"] = "auto"


class SearchSettings(Section, frozen=True):
    beam: Annotated[int, Meta(ge=1, le=MAX_BEAM)] = 4
    length_penalty: Annotated[float, Meta(ge=0)] = 1.0
    length_form: Literal["plain", "gnmt"] = "plain"
    coverage_penalty: Annotated[float, Meta(ge=0)] = 0.0
    length_ratio: Positive = 2.0
    length_margin: Count = 10
    max_source_tokens: Annotated[int, Meta(ge=8, le=MAX_TOKENS)] = 64
    remove_loops: bool = True
    allow_unknown: bool = False


# A question must not be cut in two, its length says nothing of its answer's, and an answer may repeat itself.
OTHER_TASK_SEARCH = {"length_ratio": 0.01, "length_margin": 256, "max_source_tokens": MAX_TOKENS, "remove_loops": False}


class TextSettings(Section, frozen=True):
    rules: bool = True


class Settings(Section, frozen=True):
    """Everything that `train` can be told. A preset is one of these."""

    model: ModelSettings = TransformerSettings()
    embeddings: EmbeddingSettings = EmbeddingSettings()
    tokenizer: TokenizerSettings = TokenizerSettings()
    training: TrainingSettings = TrainingSettings()
    search: SearchSettings = SearchSettings()
    text: TextSettings = TextSettings()

    def __post_init__(self) -> None:
        model = self.model
        unused = []
        if not isinstance(model, NeuralSettings):
            sections = {"embeddings.*": self.embeddings, "training.*": self.training}
            unused += [name for name, section in sections.items() if section != type(section)()]
        if self.tokenizer.strip_punctuation and not isinstance(model, CapstoneSettings):
            unused.append("tokenizer.strip_punctuation")
        if self.training.both_ways and not isinstance(model, TransformerSettings):
            unused.append("training.both_ways")
        if self.training.precision == "bfloat16_products" and isinstance(model, CapstoneSettings):
            unused.append("training.precision bfloat16_products")
        if self.search.coverage_penalty and not has_attention(model):
            unused.append("search.coverage_penalty")
        if unused:
            raise NmtError(f"this kind of model has no use for {' or '.join(unused)}")


def changed[S: Section](settings: S, changes: Mapping[str, Any]) -> S:
    """A copy with changes, given as {"model.width": 256} or {"model": {"width": 256}}."""
    values = msgspec.to_builtins(settings)
    for key, value in flattened(changes).items():
        known = flattened(values)
        if key == "model.kind" and value != known.get(key):
            raise NmtError(f"The kind of model comes from the preset. Name a --preset of the kind {value!r}.")
        if key not in known:
            raise NmtError(f"There is no setting {key!r}. The settings are: {', '.join(known)}.")
        *sections, name = key.split(".")
        table = values
        for section in sections:
            table = table[section]
        table[name] = value
    try:
        return msgspec.convert(values, type(settings), strict=False)
    except msgspec.ValidationError as error:
        raise NmtError(f"A setting is not valid: {str(error).replace('$.', '')}.") from None


def flattened(tables: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tables.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{name}": inner for name, inner in flattened(value).items()}
        else:
            flat[key] = value
    return flat
