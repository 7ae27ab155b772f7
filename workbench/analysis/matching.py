"""Which faces of two label sets are the same specimen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.labels import Face
from workbench.core.shape.geometry import lengths, radius
from workbench.io.files import cached_hash
from workbench.io.folders import name_key


def _may_be_same(one: Path, other: Path) -> bool:
    try:
        return cached_hash(one) == cached_hash(other)
    except OSError:  # A specimen without a photo is known by its name alone.
        return True


def same_photos(theirs: Iterable[Path], ours: Iterable[Path]) -> dict[Path, Path]:
    """For their photos ours: the same file, or the one copy that has its name."""
    own, given = set(ours), dict.fromkeys(theirs)
    namesakes = defaultdict(list)
    for path in own.difference(given):
        namesakes[name_key(path.name)].append(path)
    claims = defaultdict(list)
    for path in given:
        copies = [
            p for p in namesakes[name_key(path.name)] if path not in own and _may_be_same(p, path)
        ]
        copies = [p for p in copies if len(copies) == 1 or p.parent.name == path.parent.name]
        if path in own or len(copies) == 1:
            claims[path if path in own else copies[0]].append(path)
    return {paths[0]: twin for twin, paths in claims.items() if len(paths) == 1}


def same_faces(
    theirs: Sequence[Face], ours: Sequence[Face], anywhere: bool = True
) -> dict[int, int]:
    """Within one photo, by place. With `anywhere`, two lone faces are the same in any case."""
    if anywhere and len(theirs) == len(ours) == 1:
        return {0: 0}
    gaps = sorted(
        (gap, one, other)
        for one, their in enumerate(theirs)
        for other, our in enumerate(ours)
        if (gap := _gap(their.points, our.points)) < 1
    )
    pairs: dict[int, int] = {}
    for _, one, other in gaps:
        if one not in pairs and other not in pairs.values():
            pairs[one] = other
    return pairs


def _gap(one: Floats, other: Floats) -> float:
    """The median distance between their points, in radii."""
    shared = ~np.isnan(one + other)[:, 0]
    if not shared.any():
        return np.inf
    return float(np.median(lengths(one - other)[shared])) / max(radius(one[shared]), 1e-9)
