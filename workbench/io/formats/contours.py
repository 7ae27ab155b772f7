"""Between a scheme's contours and the edges that many formats list."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from workbench.core.scheme import Scheme


def edges_of(scheme: Scheme) -> list[tuple[int, int]]:
    return [edge for line in scheme.contours.values() for edge in pairwise(line)]


def contours_of(edges: Iterable[Sequence[int]]) -> dict[str, tuple[int, ...]]:
    """Chain each edge to the one before it, where they meet."""
    lines: list[list[int]] = []
    for start, end in edges:
        if start == end:
            continue
        if lines and lines[-1][-1] == start and lines[-1][0] != start:
            lines[-1].append(end)
        else:
            lines.append([start, end])
    return numbered_contours(lines)


def numbered_contours(lines: Iterable[Sequence[int]]) -> dict[str, tuple[int, ...]]:
    return {f"line_{place}": tuple(line) for place, line in enumerate(lines, 1)}
