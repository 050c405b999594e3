"""The log-linear model (Och and Ney 2002): a translation's score is sum_k weight_k * feature_k."""

from typing import NamedTuple


class Weights(NamedTuple):
    """The values are where tuning starts. With 1 for the first two and 0 for the rest, it is the noisy channel."""

    language_model: float = 0.5  # log P(y)
    channel: float = 0.2  # log P(x | y)
    channel_lexical: float = 0.2
    direct: float = 0.2  # log P(y | x)
    direct_lexical: float = 0.2
    words: float = 0.8
    phrases: float = 0.0
    distortion: float = -0.3  # source words jumped over

    @property
    def of_phrases(self) -> tuple[float, ...]:
        """Of the features that a phrase pair has wherever it stands."""
        return self[1:-1]
