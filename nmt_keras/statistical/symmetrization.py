"""One set of links from the alignments of both directions (Koehn et al. 2003)."""

from nmt_keras.statistical import aligner
from nmt_keras.statistical.bitext import Bitext

Link = tuple[int, int]  # (source position, target position)

_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def align(bitext: Bitext, model1_iterations: int, hmm_iterations: int) -> tuple[list[list[Link]], aligner.Aligner]:
    """The links of each pair, and the model of the target given the source."""
    forward = aligner.train(bitext.sources, bitext.targets, model1_iterations, hmm_iterations)
    backward = aligner.train(bitext.targets, bitext.sources, model1_iterations, hmm_iterations)
    links = [
        grow_diag_final_and(
            {(i, j) for j, i in enumerate(of_targets) if i >= 0}, {(i, j) for i, j in enumerate(of_sources) if j >= 0}
        )
        for of_targets, of_sources in zip(forward.origins, backward.origins, strict=True)
    ]
    return links, forward.aligner.pruned()


def grow_diag_final_and(forward: set[Link], backward: set[Link]) -> list[Link]:
    """The links of both, then those of either that touch them and link a new word, then those between new words."""
    links = forward & backward
    sources, targets = {i for i, _ in links}, {j for _, j in links}
    candidates = sorted(forward - links) + sorted(backward - links)

    def add(i: int, j: int) -> None:
        links.add((i, j))
        sources.add(i)
        targets.add(j)

    size = -1
    while size < len(links):
        size = len(links)
        for i, j in candidates:
            if (i not in sources or j not in targets) and any((i + di, j + dj) in links for di, dj in _NEIGHBOURS):
                add(i, j)
    for i, j in candidates:
        if i not in sources and j not in targets:
            add(i, j)
    return sorted(links)
