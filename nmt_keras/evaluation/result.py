"""One system's translations of a test set, and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nmt_keras.corpus.report import counted
from nmt_keras.evaluation.accuracy import Accuracy
from nmt_keras.evaluation.measure import Measure
from nmt_keras.evaluation.metrics import METRICS
from nmt_keras.evaluation.overlap import Overlap
from nmt_keras.evaluation.references import References


@dataclass(repr=False)
class Result:
    """Each metric is computed when it is first asked for, since TER is slow."""

    name: str
    references: References
    translations: list[str]
    sentences_per_second: float | None = None
    seen: Overlap | None = None
    accuracy: float | None = None  # for models that give one word for each position
    accuracy_without_padding: float | None = None
    metrics: Sequence[str] = METRICS  # that are shown
    baseline: "Result | None" = None
    _measures: dict[str, Measure] = field(default_factory=dict)

    def measure(self, metric: str) -> Measure:
        """The `score`, `interval` and `signature` of BLEU, chrF or TER."""
        if metric not in self._measures:
            references = self.references
            self._measures[metric] = Measure(references.scorer.metric(metric), self.translations, references.streams)
        return self._measures[metric]

    @property
    def bleu(self) -> float:
        return self.measure("BLEU").score

    @property
    def chrf(self) -> float:
        return self.measure("chrF").score

    @property
    def ter(self) -> float:
        return self.measure("TER").score

    def p_value(self, metric: str) -> float | None:
        """Of its difference from the baseline, which is the first system of a comparison."""
        return self.measure(metric).p_value(self.baseline.measure(metric)) if self.baseline else None

    def as_dict(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"model": self.name, "sentences": len(self.translations)}
        for metric in self.metrics:
            key, measure = metric.lower(), self.measure(metric)
            facts[key], facts[f"{key}_interval"] = measure.score, measure.interval
            facts[f"{key}_p_value"], facts[f"{key}_signature"] = self.p_value(metric), measure.signature
        facts |= {
            "sentences_per_second": self.sentences_per_second,
            "seen_in_training": self.seen and self.seen.sentences,
            "accuracy": self.accuracy,
            "accuracy_without_padding": self.accuracy_without_padding,
        }
        return {key: fact for key, fact in facts.items() if fact is not None}

    def write_report(self, path: str | Path, force: bool = False) -> None:
        """Write the page of `Comparison.write_report` for this system alone."""
        from nmt_keras.evaluation.comparison import Comparison

        Comparison([replace(self, baseline=None)]).write_report(path, force)

    def __repr__(self) -> str:
        speed = f", {self.sentences_per_second:,.1f} a second" if self.sentences_per_second else ""
        lines = [f"{self.name}: {counted(len(self.translations), 'sentence')}{speed}"]
        for metric in self.metrics:
            measure = self.measure(metric)
            line = f"  {metric:4} {measure.score:6.2f}"
            if measure.interval:
                line += "  (95%: {:.2f} to {:.2f})".format(*measure.interval)
            if self.baseline:
                gain = measure.score - self.baseline.measure(metric).score
                line += f"  {gain:+.2f} against {self.baseline.name}"
            if p_value := self.p_value(metric):
                line += f", p = {p_value:.3f}"
            lines.append(line if self.baseline else f"{line}  {measure.signature}")
        if self.accuracy is not None and self.accuracy_without_padding is not None:
            lines.append(f"  Accuracy {Accuracy(self.accuracy, self.accuracy_without_padding)}")
        if self.sentences_per_second:
            lines.append(f"  Sources seen in training: {self.seen or 'unknown, as only a run folder records them'}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from nmt_keras.evaluation.report import scores_table

        return scores_table([self])
