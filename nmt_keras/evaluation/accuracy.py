"""Accuracy position by position, for models that give one softmax for each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nmt_keras.padding import padded
from nmt_keras.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from nmt_keras.models import TranslationModel

AT_ONCE = 16  # sentences, each of which has megabytes of logits


class Accuracy(NamedTuple):
    """Percentages, with padding counted as the course counts it, and over the reference's words alone."""

    with_padding: float
    without_padding: float

    def __str__(self) -> str:
        return f"{self.with_padding:.2f}% with padding, {self.without_padding:.2f}% without"


def accuracies(model: "TranslationModel", tokenizer: Tokenizer, pairs: Sequence[tuple[str, str]]) -> Accuracy:
    length = model.input["source"].shape[1]
    sources = [tokenizer.source.encode(source) for source, _ in pairs]
    targets = [tokenizer.target.encode(target) for _, target in pairs]
    source, target = padded(sources, length=length), padded(targets, length=length)
    batches = np.array_split(source, -(-len(source) // AT_ONCE))
    chosen = np.concatenate([np.argmax(model.predict_on_batch({"source": batch}), axis=-1) for batch in batches])
    right = (chosen == target) & (target != tokenizer.ids.unknown)
    words = sum(map(len, targets))
    beyond = words - np.count_nonzero(target)  # words past the last position count as wrong
    return Accuracy(
        float(100 * right.sum() / (right.size + beyond)), float(100 * right[target > 0].sum() / max(1, words))
    )
