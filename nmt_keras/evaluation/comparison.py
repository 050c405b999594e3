"""Several systems on one test set."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras import atomic
from nmt_keras.evaluation import report
from nmt_keras.evaluation.lengths import bleu_by_length
from nmt_keras.evaluation.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison(dict[str, Result]):
    """Results by name. The others are tested against the first."""

    def __init__(self, results: Sequence[Result]) -> None:
        super().__init__((result.name, result) for result in results)
        for result in results[1:]:
            result.baseline = results[0]

    def figure(self) -> "Figure":
        """BLEU by source length."""
        return bleu_by_length(list(self.values()))

    def write_report(self, path: str | Path, force: bool = False) -> None:
        """One HTML page, which needs no other file. An existing non-empty file is replaced only if `force` is true."""
        atomic.check_overwrite(Path(path), force)
        atomic.write_bytes(Path(path), report.page(list(self.values())).encode(errors="replace"))

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.values()))

    def _repr_html_(self) -> str:
        return report.scores_table(list(self.values()))
