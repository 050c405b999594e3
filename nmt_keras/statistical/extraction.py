"""The phrase pairs that are consistent with a word alignment (Och et al. 1999)."""

from collections.abc import Iterator, Sequence

from nmt_keras.statistical.symmetrization import Link


def extract(
    links: Sequence[Link], source_length: int, target_length: int, longest: int
) -> Iterator[tuple[int, int, int, int]]:
    """Each (source start, source end, target start, target end) that holds a link, and that no link leaves."""
    targets_of: list[list[int]] = [[] for _ in range(source_length)]
    links_before = [0] * (target_length + 1)  # how many links reach the target words before each position
    for i, j in links:
        targets_of[i].append(j)
        links_before[j + 1] += 1
    for j in range(target_length):
        links_before[j + 1] += links_before[j]

    for start in range(source_length):
        low, high, inside = target_length, 0, 0
        for end in range(start + 1, min(start + longest, source_length) + 1):
            for j in targets_of[end - 1]:
                low, high, inside = min(low, j), max(high, j + 1), inside + 1
            if not inside or links_before[high] - links_before[low] != inside:
                continue
            # Unlinked words at either edge may be taken in or left out.
            for first in range(low, max(high - longest, 0) - 1, -1):
                if links_before[first] != links_before[low]:
                    break
                for last in range(high, min(first + longest, target_length) + 1):
                    if links_before[last] != links_before[high]:
                        break
                    yield start, end, first, last
