"""A scheme while it is being edited on a photo. Each change gives a new draft."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import count, groupby

import numpy as np

from workbench.analysis.procrustes import sliding_points
from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.measure import measures_among
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, contour_neighbours, lengths, radius
from workbench.core.shape.stroke import evenly_along, is_loop

# How far a reflected point may miss its twin, in radii of the shape.
MIRROR_TOLERANCE = 0.3
NAMES_LISTED = 4


class Placing(Enum):
    GUESSED = auto()  # shown only so that it can be clicked
    LABELLED = auto()  # where the face's labels have it
    CLICKED = auto()  # in the editor; it becomes a label


@dataclass(frozen=True)
class DraftPoint:
    place: tuple[float, float]
    placing: Placing = Placing.CLICKED
    origin: int | None = None  # its number in the project's scheme
    # Itself on the middle line. A scheme cannot tell that from None, which is "not decided".
    twin: int | None = None


@dataclass(frozen=True)
class SchemeDraft:
    outline: Scheme  # without `mirror`, which the points hold
    points: tuple[DraftPoint, ...] = ()

    @property
    def places(self) -> Floats:
        return np.array([point.place for point in self.points], float).reshape(-1, 2)

    @property
    def origins(self) -> list[int | None]:
        return [point.origin for point in self.points]

    @property
    def has_pairs(self) -> bool:
        return any(point.twin not in (None, index) for index, point in enumerate(self.points))

    @property
    def sliding(self) -> tuple[int, ...]:
        """The points that a shape analysis lets slide. Each has a neighbour on either side."""
        neighbours = contour_neighbours(self.outline)
        listed = sliding_points(replace(self.outline, mirror=self._mirror))
        return tuple(index for index in listed if index not in neighbours[index])

    @property
    def _mirror(self) -> tuple[int, ...] | None:
        twins = (index if p.twin is None else p.twin for index, p in enumerate(self.points))
        return tuple(twins) if self.has_pairs else None

    @property
    def problem(self) -> str | None:
        """What must be done before the scheme can be used."""
        outline = self.outline
        if outline.size < 3:
            return "Click at least three points."
        if not outline.has_anchors:
            return "Choose the left and the right anchor."
        if outline.face and self._anchors_are_swapped():
            return "The left anchor must be the one on the left of the photo."
        lone = [outline.names[i] for i, point in enumerate(self.points) if point.twin is None]
        if self.has_pairs and lone:
            names = ", ".join(lone[:NAMES_LISTED]) + (", …" if len(lone) > NAMES_LISTED else "")
            return f"Finish the mirror pairs, or clear them. Without a twin: {names}"
        return None if outline.name else "Give the scheme a name."

    def finished(self) -> Scheme:
        if problem := self.problem:
            raise WorkbenchError(problem)
        sliding = None if self.outline.sliding is None else self.sliding
        return replace(self.outline, mirror=self._mirror, sliding=sliding)

    def named(self, name: str) -> "SchemeDraft":
        return replace(self, outline=replace(self.outline, name=name.strip()))

    def of_kind(self, face: bool) -> "SchemeDraft":
        return replace(self, outline=replace(self.outline, face=face, object="", plural=""))

    def of_object(self, noun: str, plural: str) -> "SchemeDraft":
        noun, plural = (" ".join(word.split()) for word in (noun, plural))
        return replace(self, outline=replace(self.outline, object=noun, plural=plural))

    def with_point(self, place: Floats) -> "SchemeDraft":
        names = self.outline.names
        name = _unused("p", names, len(names))
        point = DraftPoint((float(place[0]), float(place[1])))
        return SchemeDraft(replace(self.outline, names=(*names, name)), (*self.points, point))

    def with_curve(self, stroke: Floats, count: int, slides: bool, reach: float) -> "SchemeDraft":
        """A contour of `count` evenly spaced points along an (m, 2) stroke.

        An end within `reach` of a point is that point, and one as near the start closes the curve.
        Its ends never slide.
        """
        first, is_closed = self._point_near(stroke[0], reach), is_loop(stroke, reach)
        last = first if is_closed else self._point_near(stroke[-1], reach)
        start, end = (None if at is None else self.places[at] for at in (first, last))
        if is_closed and end is None:
            end = stroke[0]
        places = evenly_along(stroke, count + is_closed, start, end)
        draft = self
        for place in places[first is not None : len(places) - (is_closed or last is not None)]:
            draft = draft.with_point(place)
        line = [first, *range(self.outline.size, draft.outline.size)]
        line = line[first is None :]
        line.append(line[0] if is_closed else last)
        contour = [index for index in line if index is not None]
        name = _unused("curve ", self.outline.contours, 1)
        sliding = (*self.sliding, *contour[1:-1] * slides)
        return draft.with_contour(contour, name)._with_sliding(sliding)

    def moved(self, index: int, place: Floats) -> "SchemeDraft":
        points, (x, y) = list(self.points), place.tolist()
        points[index] = replace(points[index], place=(x, y), placing=Placing.CLICKED)
        return replace(self, points=tuple(points))

    def renamed(self, index: int, name: str) -> "SchemeDraft":
        names = list(self.outline.names)
        names[index] = _checked_name(name)
        return replace(self, outline=replace(self.outline, names=tuple(names)))

    def without(self, indices: Collection[int]) -> "SchemeDraft":
        """Contours close over the gap. A point whose twin goes is undecided again."""
        old = self.outline
        kept = [index for index in range(old.size) if index not in indices]
        numbers: dict[int | None, int] = {index: number for number, index in enumerate(kept)}

        def renumbered(group: Iterable[int]) -> tuple[int, ...]:
            return tuple(numbers[index] for index in group if index in numbers)

        contours = {}
        for name, contour in old.contours.items():
            line = [index for index, _ in groupby(renumbered(contour))]
            if len(set(line)) == 2:
                line = line[:2]
            elif line and contour[0] == contour[-1] and line[0] != line[-1]:
                line.append(line[0])
            if len(line) > 1:
                contours[name] = tuple(line)
        outline = replace(
            old,
            names=tuple(old.names[index] for index in kept),
            anchors=(renumbered(old.anchors[0]), renumbered(old.anchors[1])),
            outer=renumbered(old.outer),
            contours=contours,
            sliding=None if old.sliding is None else renumbered(old.sliding),
            measures=None if old.measures is None else measures_among(old.measures, kept),
        )
        points = (self.points[index] for index in kept)
        return SchemeDraft(outline, tuple(replace(p, twin=numbers.get(p.twin)) for p in points))

    def toggled_anchor(self, side: int, index: int) -> "SchemeDraft":
        """A point belongs to one anchor at most."""
        groups = [set(group) - {index} for group in self.outline.anchors]
        if index not in self.outline.anchors[side]:
            groups[side].add(index)
        left, right = (tuple(sorted(group)) for group in groups)
        return replace(self, outline=replace(self.outline, anchors=(left, right)))

    def toggled_outer(self, index: int) -> "SchemeDraft":
        outer = tuple(sorted(set(self.outline.outer) ^ {index}))
        return replace(self, outline=replace(self.outline, outer=outer))

    def toggled_sliding(self, index: int) -> "SchemeDraft":
        if index in contour_neighbours(self.outline)[index]:
            raise WorkbenchError("only a point between two others of a contour can slide")
        return self._with_sliding(set(self.sliding) ^ {index})

    def with_contour(self, line: Sequence[int], name: str | None = None) -> "SchemeDraft":
        """It replaces the contour of that name. Without a name it is a new one, and the last."""
        contours = self.outline.contours
        name = _unused("contour ", contours, len(contours) + 1) if name is None else name
        return self._with_contours({**contours, name: tuple(line)}.items())

    def with_contour_renamed(self, old: str, new: str) -> "SchemeDraft":
        contours, new = self.outline.contours, _checked_name(new)
        if new != old and new in contours:
            raise WorkbenchError(f"two contours are named {new!r}")
        return self._with_contours((new if n == old else n, line) for n, line in contours.items())

    def without_contour(self, name: str) -> "SchemeDraft":
        contours = self.outline.contours
        return self._with_contours((n, line) for n, line in contours.items() if n != name)

    def paired(self, one: int, other: int) -> "SchemeDraft":
        """Their former twins are undecided again."""
        twins = [None if point.twin in (one, other) else point.twin for point in self.points]
        twins[one], twins[other] = other, one
        return self._with_twins(twins)

    def without_pairs(self) -> "SchemeDraft":
        return self._with_twins([None] * len(self.points))

    def with_guessed_pairs(self) -> "SchemeDraft":
        """Pairs the undecided points that meet when the shape is reflected between its anchors."""
        twins = [point.twin for point in self.points]
        lone = [i for i, p in enumerate(self.points) if p.twin is None and _is_on_the_photo(p)]
        if not lone:
            return self
        places = self.places
        if self.outline.has_anchors:
            level = np.array([[-1.0, 0.0], [1.0, 0.0]])
            places = Similarity.between(self.outline.anchors_of(places), level)(places)
        else:
            places = places - places.mean(axis=0)
        gaps = lengths(places[lone, None] * [-1, 1] - places[lone])
        nearest = gaps.argmin(axis=1).tolist()
        for one, other in enumerate(nearest):
            if nearest[other] == one and gaps[one, other] < MIRROR_TOLERANCE * radius(places):
                twins[lone[one]] = lone[other]
        return self._with_twins(twins)

    def _point_near(self, place: Floats, reach: float) -> int | None:
        gaps = lengths(self.places - place)
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= reach else None

    def _with_sliding(self, points: Iterable[int]) -> "SchemeDraft":
        return replace(self, outline=replace(self.outline, sliding=tuple(sorted(points))))

    def _with_twins(self, twins: Sequence[int | None]) -> "SchemeDraft":
        pairs = zip(self.points, twins, strict=True)
        return replace(self, points=tuple(replace(point, twin=twin) for point, twin in pairs))

    def _with_contours(self, contours: Iterable[tuple[str, tuple[int, ...]]]) -> "SchemeDraft":
        return replace(self, outline=replace(self.outline, contours=dict(contours)))

    def _anchors_are_swapped(self) -> bool:
        left, right = self.outline.anchors
        across, down = np.diff(self.outline.anchors_of(self.places), axis=0)[0]
        return all(_is_on_the_photo(self.points[i]) for i in left + right) and -across > abs(down)


def _is_on_the_photo(point: DraftPoint) -> bool:
    return point.placing is not Placing.GUESSED


def _unused(stem: str, taken: Collection[str], first: int) -> str:
    return next(name for number in count(first) if (name := f"{stem}{number}") not in taken)


def _checked_name(name: str) -> str:
    if not name.strip():
        raise WorkbenchError("a name cannot be empty")
    return " ".join(name.split())
