"""The heat maps of someone else's network, which take the place of a model's own responses."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Array, Floats
from workbench.core.errors import WorkbenchError
from workbench.core.shape.geometry import Similarity, lengths, radius, to_complex

MOST_VALUES = 150_000_000
# Of a map's peak: lower values are taken for noise, which would pull a mean to the map's middle.
FAINTEST_HEAT, FAINTEST_CHANCE = 0.02, 1e-3
# The square on which they are fused: its side in the object's longer side, and its most cells.
REACH, MOST_CELLS = 1.5, 64
NOTHING = np.float32(1e-12)


def _numbers(name: str, given: ArrayLike, kind: type) -> Array:
    values = np.asarray(given)
    if values.dtype.kind not in "buif":
        raise WorkbenchError(f"`{name}` holds {values.dtype}, and not numbers")
    if values.size > MOST_VALUES:
        raise WorkbenchError(f"`{name}` holds more than the limit of {MOST_VALUES:,} numbers")
    return values.astype(kind)


def _chances(values: Floats) -> Floats:
    """Each map with its peak at 1. Heat is 0 or little where the point is not; logits are not."""
    low, high = values.min(), values.max()
    usual = np.median(values[:, :: 1 + values.shape[1] // 64, :: 1 + values.shape[2] // 64], (1, 2))
    is_heat = high > 0 and low > -0.25 * high and (high <= 1 or abs(usual).max() < 0.1 * high)
    if is_heat:
        values -= usual[:, None, None]
        values /= values.max(axis=(1, 2), keepdims=True).clip(NOTHING)
    else:
        np.exp((values - values.max(axis=(1, 2), keepdims=True)).clip(-30), out=values)
    values[values < (FAINTEST_HEAT if is_heat else FAINTEST_CHANCE)] = 0
    return values


@dataclass(frozen=True, eq=False)
class ResponseMaps:
    """One object's maps. Make them with `of`, once, to fit the same object again and again."""

    chances: Floats  # (n, rows, columns), each with its peak at 1
    to_image: Floats  # (n, 2, 3)

    @staticmethod
    def of(
        given: "ResponseMaps | Mapping[str, ArrayLike] | ArrayLike",
        size: tuple[int, ...],
        count: int,
    ) -> "ResponseMaps":
        """For `count` points in an image of (rows, columns).

        given: (n, rows, columns) probabilities or logits that cover the image from edge to edge;
            or a table of such `values` and `to_image`, (2, 3) or (n, 2, 3), which takes
            (column, row, 1) to the image's (x, y).
        """
        if isinstance(given, ResponseMaps):
            return given
        table = given if isinstance(given, Mapping) else {"values": given}
        if "values" not in table:
            raise WorkbenchError("there is no array named `values`")
        values = _numbers("values", table["values"], np.float32)
        if values.ndim != 3 or len(values) != count or min(values.shape[1:]) < 2:
            raise WorkbenchError(
                f"`values` has the shape {values.shape}, where {count} points need "
                f"({count}, rows, columns)"
            )
        if np.isnan(values).any() or np.isposinf(values).any():
            raise WorkbenchError("`values` holds NaN or infinity")
        if np.isneginf(values).any():  # the logarithm of a chance of 0
            values = values.clip(-1e4)
        if not np.ptp(values, axis=(1, 2)).any():
            raise WorkbenchError("every map in `values` is flat")
        x, y = np.divide(size[1::-1], values.shape[:0:-1])
        whole = [[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2]]
        to_image = _numbers("to_image", table.get("to_image", whole), np.float64)
        if to_image.shape not in ((2, 3), (count, 2, 3)):
            raise WorkbenchError(
                f"`to_image` has the shape {to_image.shape}, and not (2, 3) or ({count}, 2, 3)"
            )
        if not np.isfinite(to_image).all() or (abs(np.linalg.det(to_image[..., :2])) < 1e-9).any():
            raise WorkbenchError("`to_image` holds NaN or infinity, or gives a map no area")
        return ResponseMaps(_chances(values), np.broadcast_to(to_image, (count, 2, 3)))

    @cached_property
    def peaks(self) -> Floats:
        """(n, 2) in the image: each map's highest cell, as such a network is usually read."""
        count, _, columns = self.chances.shape
        row, column = np.divmod(self.chances.reshape(count, -1).argmax(axis=1), columns)
        cells = np.stack([column, row, np.ones(count)], axis=1)
        return np.asarray(np.vecdot(self.to_image, cells[:, None]))

    def laid_over(self, shape: Floats, mirrored: bool = False) -> Floats:
        """The (n, 2) shape on the peaks. Those far from it, which may be false, count for less."""
        says = np.ptp(self.chances, axis=(1, 2)) > 0
        weights: Floats = says.astype(float)
        for _ in range(8):
            laid = Similarity.between(shape, self.peaks, weights, mirrored)(shape)
            weights = says / (1 + (lengths(laid - self.peaks) / (0.1 * radius(laid) + 1e-6)) ** 2)
        return laid

    def on_one_square(self, around: Floats) -> tuple[Floats, Similarity]:
        """(n, side, side) logs around (n, 2) points, and their place. Every peak keeps its mean."""
        across, down, origin = to_complex(self.to_image[0].T)
        reach, cell = REACH * np.ptp(around, axis=0).max(), max(abs(across), abs(down))
        step = cell * max(np.ceil(reach / MOST_CELLS / cell), 1) * across / abs(across)
        side = int(np.clip(np.ceil(reach / abs(step)), 8, MOST_CELLS))
        middle = complex(*(around.min(axis=0) + around.max(axis=0)) / 2)
        corner = np.round((middle - origin) / step - (side - 1) / 2 * (1 + 1j))
        to_image = Similarity(complex(step), complex(origin + step * corner))
        sums = np.zeros((len(around), side + 1, side + 1), np.float32)
        for total, chances, place in zip(sums, self.chances, self.to_image, strict=True):
            rows, columns = np.nonzero(chances)
            at = to_image.inverse(np.stack([columns, rows], 1) @ place[:, :2].T + place[:, 2])
            inside = ((at > -1e-6) & (at < side - 1 + 1e-6)).all(axis=1)
            (x, y), (right, below) = (each.T for each in np.divmod(at[inside].clip(0), 1))
            first, mass = (y * (side + 1) + x).astype(np.intp), chances[rows, columns][inside]
            for by_row, row_share in ((0, 1 - below), (side + 1, below)):
                for by_column, share in ((0, 1 - right), (1, right)):
                    more = np.bincount(
                        first + by_row + by_column, mass * row_share * share, total.size
                    )
                    total += more.reshape(total.shape)
        logs = np.log(sums[:, :side, :side] + NOTHING)
        return logs - logs.max(axis=(1, 2), keepdims=True), to_image
