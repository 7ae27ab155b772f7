"""Which faces of two label sets are the same specimen."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.shape.geometry import lengths, radius
from workbench.io.clips.names import file_of
from workbench.io.files import cached_hash
from workbench.io.folders import name_key
from workbench.io.formats.conventions import is_without_photo, moved
from workbench.io.images import image_size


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
    theirs: Sequence[Face], ours: Sequence[Face], anywhere: bool = False
) -> dict[int, int]:
    """Within one photo, by place. Two lone faces need only overlap, or may lie `anywhere`."""
    if len(theirs) == len(ours) == 1 and (anywhere or _overlap(theirs[0], ours[0])):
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


def lie_apart(faces: Sequence[Face]) -> bool:
    """Whether places tell them from each other. Specimens that never had a photo have none."""
    return not any(
        is_without_photo(one) or _gap(one.points, other.points) < 1
        for one, other in combinations(faces, 2)
    )


def _overlap(one: Face, other: Face) -> bool:
    """However their points are numbered."""
    first, second = (face.points[~face.missing] for face in (one, other))
    if min(len(first), len(second)) < 3:
        return True
    apart = lengths(first.mean(axis=0) - second.mean(axis=0))
    return bool(apart < 1.5 * max(radius(first), radius(second)))


def unshared_cause(*sets: Iterable[Path]) -> str:
    """To end the sentence that says that they share no photo."""
    counts = Counter(name for own in sets for name in {name_key(path.name) for path in own})
    if not (count := sum(each > 1 for each in counts.values())):
        return ""
    return (
        f". Photos of the same name ({count:,}) are not the same file, or cannot be told from their"
        " namesakes. A photo that was saved again is another: let all labels name one folder"
    )


def onto_photos(labels: LabelSet, others: Iterable[LabelSet]) -> LabelSet:
    """Labels whose photos are absent take those of the first other rater who has them.

    A y that points up was read from the line y = 0, for lack of the photo's height.
    """
    absent = {image.path for image in labels.images if not file_of(image.path).is_file()}
    twins, images = dict[Path, Path](), []
    for other in others:
        if lacking := absent - twins.keys():
            there = (image.path for image in other.images if file_of(image.path).is_file())
            twins |= same_photos(lacking, there)
    for image in labels.images:
        if photo := twins.get(image.path):
            is_above = not any((face.points[:, 1] > 0).any() for face in image.faces)
            shift = np.array([[1, 0, 0], [0, 1, image_size(photo)[1] if is_above else 0]], float)
            image = LabelledImage(photo, tuple(moved(face, shift) for face in image.faces))
        images.append(image)
    return LabelSet(labels.scheme, tuple(images))


def _gap(one: Floats, other: Floats) -> float:
    """The median distance between their points, in radii."""
    shared = ~np.isnan(one + other)[:, 0]
    if not shared.any():
        return np.inf
    return float(np.median(lengths(one - other)[shared])) / max(radius(one[shared]), 1e-9)
