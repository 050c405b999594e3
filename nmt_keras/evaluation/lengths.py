"""BLEU by the length of the source."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nmt_keras.evaluation.metrics import is_unspaced
from nmt_keras.evaluation.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GROUPS = 5


def groups_of(lengths: np.ndarray) -> dict[str, np.ndarray]:
    """The sentences in each range of lengths. The ranges hold about equally many, so none is mere noise."""
    edges = np.quantile(lengths, np.arange(1, GROUPS) / GROUPS, method="lower")
    places, groups = np.searchsorted(edges, lengths), {}
    for place in np.unique(places):
        rows = np.flatnonzero(places == place)
        shortest, longest = lengths[rows].min(), lengths[rows].max()
        groups[f"{shortest}–{longest}" if shortest < longest else str(shortest)] = rows
    return groups


def bleu_by_length(results: Sequence[Result]) -> "Figure":
    from matplotlib.figure import Figure

    references = results[0].references
    unspaced = is_unspaced(references.source)
    groups = groups_of(np.array([len(source if unspaced else source.split()) for source in references.sources]))
    labels = [f"{name}\n({len(rows):,})" for name, rows in groups.items()]
    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
    axes = figure.subplots()
    lines = [axes.plot(labels, [*map(each.measure("BLEU").on, groups.values())], "o-")[0] for each in results]
    axes.set(xlabel=f"Source {'characters' if unspaced else 'words'} (sentences)", ylabel="BLEU", ylim=(0, None))
    axes.set_ylim(top=axes.get_ylim()[1] + 3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    legend = figure.legend(lines, [each.name[-40:] for each in results], loc="outside right upper", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
