"""Lips and what lies between them, kept apart in a warp.

No smooth warp can shut a mouth or open one: it draws teeth over the lips, or lips into the opening.
So the spline follows only the outer edge of the lips. Within that, each lip and the opening are
stretched on their own, and the opening takes its colours only from faces that have one.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from workbench.core.arrays import Floats
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths, smooth_curve

EDGES = ("upper_lip_top", "upper_lip_bottom", "lower_lip_top", "lower_lip_bottom")
LOOPS = ("outer_lips", "inner_lips")
NARROWEST = 6  # pixels
# Gaps between the lips, in widths of the mouth.
SHUT, OPEN = 0.035, 0.08
STRETCHED = (0.01, 0.035)  # from and to which widening shut lips can no longer fill the opening
SEAM = 0.012
# Of a lip, in its middle and at its corners: left out as the mouth shuts, since teeth reach past
# the points.
TRIM = (0.2, 0.9)
EDGE = cv2.BORDER_REPLICATE
DARK = np.array([46, 24, 24], np.float32)


@dataclass(frozen=True)
class Lips:
    """The points of their four edges, from the top down, each from one corner to the other."""

    edges: tuple[tuple[int, ...], ...]

    @staticmethod
    def of(scheme: Scheme) -> "Lips | None":
        contours = scheme.contours
        if contours.keys() >= set(EDGES):
            edges = [contours[name] for name in EDGES]
        elif contours.keys() >= set(LOOPS):
            (top, bottom), inner = (_halves(contours[name]) for name in LOOPS)
            edges = [top, *((top[0], *half, top[-1]) for half in inner), bottom]
        else:
            return None
        share_corners = len({(edge[0], edge[-1]) for edge in edges}) == 1
        return Lips(tuple(edges)) if share_corners and min(map(len, edges)) > 2 else None

    @property
    def inner(self) -> list[int]:
        top, upper, lower, bottom = self.edges
        return sorted({*upper, *lower} - {*top, *bottom})

    def uncrossed(self, shape: Floats) -> Floats:
        """Where a shape has been pushed so far that its lips overlap, they meet instead."""
        if (mouth := Mouth.of(self, shape)) is None:
            return shape
        shape, (across, down) = shape.copy(), mouth.within(*shape[self.inner].T)
        _, upper, lower, _ = mouth.heights(across)
        is_upper = np.isin(self.inner, self.edges[1])
        moves = np.where(is_upper, upper, lower) - down
        shape[self.inner] += (moves * (upper >= lower))[:, None] * mouth.down
        return shape


def _halves(loop: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    middle = len(loop) // 2
    return loop[: middle + 1], loop[middle:][::-1]


@dataclass(frozen=True, eq=False)
class Mouth:
    """One face's, with places counted in pixels across from its first corner, and down."""

    corner: Floats
    across: Floats  # (2,) unit vectors
    down: Floats
    width: float
    edges: list[Floats]  # four (m, 2) curves in the picture

    @staticmethod
    def of(lips: Lips, points: Floats) -> "Mouth | None":
        edges = [smooth_curve(points[list(edge)], closed=False) for edge in lips.edges]
        corner, span = edges[0][0], edges[0][-1] - edges[0][0]
        if np.isnan(np.vstack(edges)).any() or (width := float(lengths(span))) < NARROWEST:
            return None
        down = span[::-1] * [-1, 1] / width
        way = 1 if (edges[3].mean(axis=0) - edges[0].mean(axis=0)) @ down >= 0 else -1
        return Mouth(corner, span / width, way * down, width, edges)

    def within(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        x, y = x - self.corner[0], y - self.corner[1]
        return x * self.across[0] + y * self.across[1], x * self.down[0] + y * self.down[1]

    def heights(self, across: Floats) -> list[Floats]:
        """How far down each edge lies there. They never cross."""
        curves = (self.within(*edge.T) for edge in self.edges)
        top, upper, lower, bottom = (
            np.interp(across, np.maximum.accumulate(x), y) for x, y in curves
        )
        middle = (upper + lower) / 2
        upper, lower = np.minimum(upper, middle), np.maximum(lower, middle)
        return [np.minimum(top, upper), upper, lower, np.maximum(bottom, lower)]

    @property
    def gap(self) -> float:
        """Between the lips, in widths."""
        _, upper, lower, _ = self.heights(self.width * np.linspace(0.3, 0.7, 5))
        return float((lower - upper).mean() / self.width)


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)


class MouthWarp:
    """The pixels of a picture around its mouth, and where any face has their colours."""

    def __init__(self, mouth: Mouth, size: tuple[int, int]) -> None:
        self._mouth, outline = mouth, np.vstack(mouth.edges)
        spare = 2 + 3 * SEAM * mouth.width
        left, top = (outline.min(axis=0) - spare).clip(0, size).astype(int).tolist()
        right, bottom = (outline.max(axis=0) + spare + 1).clip(0, size).astype(int).tolist()
        self.box = np.s_[top:bottom, left:right]
        self._x, self._y = np.meshgrid(np.arange(left, right, 1.0), np.arange(top, bottom, 1.0))
        self._across, self._down = mouth.within(self._x, self._y)
        self._heights = _, upper, lower, _ = mouth.heights(self._across)
        covered = np.minimum(self._down + 0.5, lower) - np.maximum(self._down - 0.5, upper)
        self.opening = covered.clip(0, 1).astype(np.float32)[..., None]

    def fills(self, source: Mouth) -> float:
        """From 0 to 1, how fit what lies between its lips is to be seen in this opening."""
        widening = self._mouth.gap - source.gap
        return max(_ramp(source.gap, SHUT, OPEN), 1 - _ramp(widening, *STRETCHED))

    def redirect(self, x: Floats, y: Floats, source: Mouth) -> None:
        """Change the spline's (rows, columns) places, so that each lip comes from that lip."""
        top, upper, lower, bottom = self._heights
        sideways = (2 * self._across / self._mouth.width - 1).clip(-1, 1) ** 2
        trim, shifts = (TRIM[0] + (TRIM[1] - TRIM[0]) * sideways) * self._shutting(source), []
        for height, outer, inner in ((upper, 0, 1), (lower, 3, 2)):
            columns, rows = [
                (own + (height - self._down) * way).astype(np.float32)
                for own, way in zip((self._x, self._y), self._mouth.down, strict=True)
            ]
            reached = (
                np.asarray(cv2.remap(each, columns, rows, cv2.INTER_LINEAR, None, EDGE), float)
                for each in (x, y)
            )
            across, down = source.within(*reached)
            wanted = source.heights(across)
            shifts.append(wanted[inner] + trim * (wanted[outer] - wanted[inner]) - down)

        def passed(start: Floats, end: Floats) -> Floats:
            return np.asarray((self._down - start) / (end - start + 1e-6)).clip(0, 1)

        shift = shifts[0] * passed(top, upper) + (shifts[1] - shifts[0]) * passed(upper, lower)
        shift -= shifts[1] * passed(lower, bottom)
        x[self.box] += shift * source.down[0]
        y[self.box] += shift * source.down[1]

    def shade(self, picture: Floats, source: Mouth) -> None:
        """Lips that are brought together cast the shadow that shut lips have."""
        if shutting := self._shutting(source):
            picture[self.box] += 0.8 * shutting * self.near(SEAM) * (DARK - picture[self.box])

    def near(self, reach: float) -> Floats:
        """1 between the lips, and fading over this share of the mouth's width."""
        _, upper, lower, _ = self._heights
        outside = np.maximum(upper - self._down, self._down - lower).clip(0)
        near = np.exp(-((outside / max(reach * self._mouth.width, 0.7)) ** 2))
        along = np.sin(np.pi * (self._across / self._mouth.width).clip(0, 1)) ** 0.25
        return np.asarray(near * along)[..., None]

    def fill(self, picture: Floats, choices: Iterable[tuple[Floats, float]]) -> None:
        """Paint the opening with the first of these that fills it, or else dark."""
        inside, left = np.zeros_like(picture[self.box]), 1.0
        for colours, fills in choices:
            inside, left = inside + left * fills * colours, left * (1 - fills)
            if not left:
                break
        picture[self.box] += self.opening * (inside + left * DARK - picture[self.box])

    def _shutting(self, source: Mouth) -> float:
        """From 0 to 1, how far a mouth that was open is shut here."""
        gap = self._mouth.gap
        return _ramp(source.gap - gap, *STRETCHED) * (1 - _ramp(gap, SHUT / 2, OPEN))
