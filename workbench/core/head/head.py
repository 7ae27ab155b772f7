"""A scheme's points on a 3-D head that can change its shape."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.shape.geometry import lengths
from workbench.core.shape.warp import ThinPlate

# Of the 68 points. The jaw's follow the outline as it is seen, and so wander over a turning head.
_OUTLINE = [*range(8), *range(9, 17)]
_LOWER_LIP_INSIDE = [65, 66, 67]  # they coincide with the upper lip's
_PARTING = [61, 62, 63]
# In cm.
_CLEAR_OF_OUTLINE, _CLEAR_OF_PARTING, _REACH, _ABOVE_BROWS = 1.2, 0.55, 2.5, 0.7
_SMOOTHING = 1e-3
_PLAIN_TURN = np.tan(np.radians(12))
_ON_SKIN = 0.1  # the variance of a warped place over that of a depth about the skin
_GRACE = np.radians(5)  # a point that is just behind the outline can still be placed


@dataclass(frozen=True, eq=False)
class Head:
    mean: Floats  # (n, 3) in cm; NaN for a point whose place is not known
    modes: Floats  # (m, n, 3): one standard deviation of identity and expression each
    on_face: Mask  # (n,): it keeps its place on the skin as the head turns, at a known depth
    steady: Mask  # (n,): the pose is fitted to it
    in_view: Floats  # (n, 2): between these turns to the side it can be seen, in radians

    @staticmethod
    def of_68_points(mean: Floats, modes: Floats) -> "Head":
        on_face = ~np.isin(np.arange(68), _OUTLINE)
        return Head(mean, modes, on_face, on_face, _turns_in_view(mean))

    def at(self, places: Floats) -> "Head":
        """Of the head of 68 points: other points on it, by their (n, 3) places."""
        is_known = ~np.isnan(places[:, 0])
        xy = np.nan_to_num(places[:, :2])
        gaps = lengths(xy[:, None] - self.mean[:, :2])
        weights = _skin_weights(self.mean, xy)
        nearest = gaps.argmin(axis=1)
        on_face = (
            is_known
            & (gaps.min(axis=1) < _REACH)
            & (xy[:, 1] < self.mean[:, 1].max() + _ABOVE_BROWS)
            & (xy[:, 1] > self.mean[:, 1].min() - _ABOVE_BROWS)
            & self.on_face[nearest]
            & (gaps[:, _OUTLINE].min(axis=1) > _CLEAR_OF_OUTLINE)
        )
        return Head(
            places,
            weights @ self.modes,
            on_face,
            # A place on the closed mouth's line does not tell which lip it moves with.
            on_face & (gaps[:, _PARTING].min(axis=1) > _CLEAR_OF_PARTING),
            np.where(is_known[:, None], self.in_view[nearest], [-np.inf, np.inf]),
        )

    def with_points_of(self, other: "Head", origins: Sequence[int | None]) -> "Head":
        """Point i becomes the other's point `origins[i]`, unless that is None."""
        own = len(self.mean)
        rows = [index if origin is None else own + origin for index, origin in enumerate(origins)]
        return Head(
            np.vstack([self.mean, other.mean])[rows],
            np.hstack([self.modes, other.modes])[:, rows],
            np.append(self.on_face, other.on_face)[rows],
            np.append(self.steady, other.steady)[rows],
            np.vstack([self.in_view, other.in_view])[rows],
        )

    def places_of(self, others: Floats, points: Floats, sights: Floats) -> Floats:
        """The (m, 3) places of other points, from k pictures that show this head's points too.

        `others` are (k, m, 2), `points` (k, n, 2), and `sights` the (k, 3) lines of sight in the
        head's axes. A point lies on the skin, but for the parallax that turned faces show.
        """
        known = ~np.isnan(self.mean[:, 0])
        flat = self.mean[known, :2]
        warped = np.array(
            [
                ThinPlate(each[known], other).weights(10 * _SMOOTHING) @ flat
                for other, each in zip(others, points, strict=True)
            ]
        )
        # Frontal faces count most, as the warp is truest there.
        weights = sights[:, 2, None] ** 4 * ~np.isnan(warped[..., 0])
        totals = np.where(weights.any(axis=0), weights.sum(axis=0), np.nan)[:, None]
        warped, slopes = np.nan_to_num(warped), -sights[:, None, :2] / sights[:, None, 2:]
        # A slight turn, or any nod, may be the face's own shape, and would give a false depth.
        slopes *= np.abs(slopes) > [_PLAIN_TURN, np.inf]
        middle, tilt = (
            (weights[..., None] * each).sum(axis=0) / totals for each in (warped, slopes)
        )
        spread = weights[..., None] * (slopes - tilt)
        raised = (spread * (warped - middle)).sum(axis=(0, 2))
        raised /= (spread * (slopes - tilt)).sum(axis=(0, 2)) + _ON_SKIN
        xy = middle - raised[:, None] * tilt
        skin = ThinPlate(flat, xy).weights(_SMOOTHING) @ self.mean[known, 2]
        return np.column_stack([xy, skin + raised])


def _skin_weights(mean: Floats, places: Floats) -> Floats:
    """(n, 68): takes values at the 68 points to those at other places."""
    controls = ~np.isin(np.arange(68), _LOWER_LIP_INSIDE)
    weights = np.zeros((len(places), 68))
    weights[:, controls] = ThinPlate(mean[controls, :2], places).weights(_SMOOTHING)
    return weights


def _turns_in_view(mean: Floats) -> Floats:
    """A point is hidden once the line of sight passes under the skin between it and the middle."""
    steps = mean[:, :1] * np.linspace(0.25, 1, 16)
    skin = np.stack(np.broadcast_arrays(mean[:, :1] - steps, mean[:, 1:2]), axis=-1)
    depths = (_skin_weights(mean, skin.reshape(-1, 2)) @ mean[:, 2]).reshape(steps.shape)
    most = np.arctan2(np.abs(steps), depths - mean[:, 2:]).min(axis=1) + _GRACE
    side = np.sign(mean[:, 0].round(1))
    return np.column_stack([np.where(side < 0, -most, -np.inf), np.where(side > 0, most, np.inf)])
