"""BLEU, chrF and TER, as sacreBLEU computes and signs them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from nmt_keras.corpus.languages import language_of
from nmt_keras.errors import NmtError

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric

METRICS = ("BLEU", "chrF", "TER")
TOKENIZERS = ("13a", "intl", "zh", "char", "ja-mecab", "none")
# Scripts without spaces. MeCab is not the default for Japanese, or a score would depend on what is installed.
_BY_LANGUAGE = dict.fromkeys(("zh", "yue"), "zh") | dict.fromkeys(("ja", "th", "km", "lo", "my"), "char")


def is_unspaced(language: str) -> bool:
    return language_of(language) in _BY_LANGUAGE


class Scores(NamedTuple):
    bleu: float
    chrf: float


class Scorer:
    """Tokenisation follows the target language, unless `tokenize` names one for BLEU."""

    def __init__(self, target: str = "", tokenize: str | None = None) -> None:
        self.tokenize = tokenize or _BY_LANGUAGE.get(language_of(target), "13a")
        self._splits_ideographs = is_unspaced(target) and self.tokenize != "none"
        if self.tokenize not in TOKENIZERS:
            raise NmtError(f"There is no tokenisation {tokenize!r}. Use one of: {', '.join(TOKENIZERS)}.")
        if self.tokenize == "ja-mecab":
            try:
                self.metric("BLEU")
            except RuntimeError:
                raise NmtError('ja-mecab needs MeCab: pip install "sacrebleu[ja]"') from None

    def metric(self, name: str) -> "Metric":
        from sacrebleu.metrics import BLEU, CHRF, TER

        match name:
            case "BLEU":
                return BLEU(tokenize=self.tokenize, force=True)
            case "chrF":
                return CHRF()
            case "TER":
                return TER(normalized=self._splits_ideographs, asian_support=self._splits_ideographs)
        raise NmtError(f"There is no metric {name!r}. Use one of: {', '.join(METRICS)}.")

    def score(self, translations: Sequence[str], references: Sequence[str]) -> Scores:
        if len(translations) != len(references) or not references:
            raise NmtError(
                f"There are {len(translations):,} translations and {len(references):,} references. "
                "Scoring needs one of each for every sentence."
            )
        return Scores(*(self.metric(name).corpus_score(translations, [references]).score for name in ("BLEU", "chrF")))
