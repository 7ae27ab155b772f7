"""The heat maps of someone else's network, which take the place of a model's own responses."""

import math
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Array, Floats
from workbench.core.cache import Cache
from workbench.core.errors import WorkbenchError
from workbench.core.object_maps import Cells, ObjectMaps
from workbench.core.shape.geometry import lengths, peak_cells

MOST_VALUES = 150_000_000
MOST_OBJECTS = 1000
FARTHEST = 1e7  # pixels
LOWEST_LOGIT = -1e4  # stands for the logarithm of a chance of 0
# Heat ends near 1, or else its background is less than this share of its peaks.
HOTTEST, COLD = 1.5, 0.1
# The background ends so many times as far above a map's median as its upper quartile, which for
# normal noise is four standard deviations; and at least at this share of the peak.
NOISE_REACH, FAINTEST = 6.0, 1e-3
ABSENT = 0.03  # of the usual height: a lower heat map says nothing


class ResponseMaps:
    """Another network's maps of one image. Make them once, to fit the image again and again.

    values: (n, rows, columns) heat, probabilities or logits, in the scheme's order; or
        (faces, n, rows, columns).
    to_image: (2, 3) or (n, 2, 3), takes (column, row, 1) to the image's (x, y). With several faces
        it has their axis too. None: the maps cover the image from edge to edge.
    """

    def __init__(self, values: ArrayLike, to_image: ArrayLike | None = None) -> None:
        values = _numbers("values", values)
        check_shape(values.shape)
        self.shape = values.shape
        self._to_image = None if to_image is None else _transforms(to_image, values.shape)
        stacks = values if values.ndim == 4 else values[None]
        self._objects = [_read(stack) for stack in stacks]
        if self._objects and all(np.isnan(peaks).all() for _, peaks in self._objects):
            raise WorkbenchError("every map in `values` is flat")
        self._placed = Cache[tuple[int, ...], tuple[ObjectMaps, ...]]()

    @staticmethod
    def of(given: "GivenMaps", count: int) -> "ResponseMaps":
        """For `count` points, from `values` alone or from a table of the two arrays by name."""
        if not isinstance(given, ResponseMaps):
            table = given if isinstance(given, Mapping) else {"values": given}
            check_names(list(table))
            check_shape((values := _numbers("values", table["values"])).shape, count)
            return ResponseMaps(values, table.get("to_image"))
        check_shape(given.shape, count)
        return given

    def objects(self, size: tuple[int, ...]) -> tuple[ObjectMaps, ...]:
        """In an image of (rows, columns). Flat maps, which pad a batch, are no object."""

        def placed() -> tuple[ObjectMaps, ...]:
            x, y = np.divide(size[1::-1], self.shape[:-3:-1])
            whole = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2]])
            given = whole if self._to_image is None else self._to_image
            places = np.broadcast_to(given, (len(self._objects), self.shape[-3], 2, 3))
            return tuple(
                ObjectMaps(cells, peaks, to_image)
                for (cells, peaks), to_image in zip(self._objects, places, strict=True)
                if not np.isnan(peaks).all()
            )

        return self._placed.obtain(size[:2], placed)

    def nearest(self, size: tuple[int, ...], points: Floats) -> ObjectMaps:
        """The object whose peaks lie nearest to (n, 2) points."""
        if not (objects := self.objects(size)):
            raise WorkbenchError("the response maps show nothing in this image")
        return min(objects, key=lambda each: each.distance_to(points))


GivenMaps: TypeAlias = ResponseMaps | Mapping[str, ArrayLike] | ArrayLike


def check_names(names: list[str]) -> None:
    """A misspelt `to_image` would spread the maps of a crop over the whole image."""
    held = ", ".join(f"`{str(name)[:40]}`" for name in names[:8]) or "none"
    if "values" not in names:
        raise WorkbenchError(f"there is no array named `values`; it has {held}")
    if "to_image" not in names and any(
        str(name).lower().replace("_", "").replace("-", "").startswith("toim") for name in names
    ):
        raise WorkbenchError(f"the maps' place must be named `to_image`; it has {held}")


def check_shape(shape: tuple[int, ...], count: int | None = None) -> None:
    """Of `values`, for `count` points."""
    if len(shape) not in (3, 4) or min(shape[-2:]) < 2 or shape[-3] != (count or shape[-3] or 1):
        needed = f"({count or 'points'}, rows, columns)"
        hint = "; put the points' axis before the rows" * (len(shape) > 2 and shape[-1] == count)
        raise WorkbenchError(
            f"`values` has the shape {shape}, and not {needed} or (faces, {needed[1:]}{hint}"
        )
    if math.prod(shape) > MOST_VALUES or math.prod(shape[:-3]) > MOST_OBJECTS:
        raise WorkbenchError(
            f"`values` has the shape {shape}; the limit is {MOST_VALUES:,} numbers, "
            f"of {MOST_OBJECTS:,} faces"
        )


def check_transform_shape(shape: tuple[int, ...], values: tuple[int, ...]) -> None:
    faces, count = values[:-3] or (1,), values[-3]
    usual = [(*values[:-3], 2, 3), (*values[:-2], 2, 3)]
    # A first axis of one may be there or not, and all faces may share one place.
    also = [(2, 3), (*faces, 2, 3), (*faces, count, 2, 3), *[(count, 2, 3)] * (faces == (1,))]
    if shape not in usual + also:
        raise WorkbenchError(f"`to_image` has the shape {shape}, and not {usual[0]} or {usual[1]}")


def _numbers(name: str, given: ArrayLike) -> Array:
    try:
        values = np.asarray(given)
    except (TypeError, ValueError, RuntimeError) as error:  # ragged, or a tensor with a gradient
        raise WorkbenchError(f"`{name}` is not an array of numbers: {error}") from error
    if values.dtype.kind not in "buif":
        raise WorkbenchError(f"`{name}` holds {values.dtype}, and not numbers")
    return values


def _transforms(given: ArrayLike, values: tuple[int, ...]) -> Floats:
    """They broadcast to (faces, n, 2, 3)."""
    to_image = _numbers("to_image", given)
    check_transform_shape(to_image.shape, values)
    to_image = to_image.astype(np.float64)
    if not (abs(to_image) < FARTHEST).all():
        raise WorkbenchError(f"`to_image` holds NaN, or a number beyond {FARTHEST:,.0f}")
    if (abs(np.linalg.det(to_image[..., :2])) < 1e-6).any():
        raise WorkbenchError("`to_image` gives a map no area")
    is_by_face = to_image.shape == (*values[:-3], 2, 3) and len(values) == 4
    return to_image[:, None] if is_by_face else to_image


def _read(stack: Array) -> tuple[tuple[Cells, ...], Floats]:
    """One object's cells that stand out, and its (n, 2) peaks as (column, row); NaN if flat."""
    high, low = (each.astype(np.float64) for each in (stack.max((1, 2)), stack.min((1, 2))))
    if not (high <= np.finfo(np.float32).max).all():
        raise WorkbenchError("`values` holds NaN or infinity")
    says = high > low
    some = stack[:, :: 1 + stack.shape[1] // 96, :: 1 + stack.shape[2] // 96]
    some = np.sort(some.reshape(len(stack), -1).astype(np.float64).clip(LOWEST_LOGIT))
    middle, upper = some[:, some.shape[1] // 2], some[:, some.shape[1] * 3 // 4]
    is_heat = not says.any() or stack.dtype.kind in "bu" or _is_heat(middle[says], high[says])
    least = ABSENT * np.median((high - middle)[says]) if is_heat and says.any() else 0
    cells, peaks = [Cells.none()] * len(stack), np.full((len(stack), 2), np.nan)
    for point in np.flatnonzero(says):
        values = stack[point].clip(LOWEST_LOGIT) if low[point] < LOWEST_LOGIT else stack[point]
        values, levels = values.astype(np.float32), np.array([middle, upper, high])[:, point]
        peaks[point] = _peak(values)
        if not is_heat:
            values, levels = (np.exp((each - each.max()).clip(-30)) for each in (values, levels))
        if (height := levels[2] - levels[0]) > least:
            noise = np.clip(NOISE_REACH * (levels[1] - levels[0]), FAINTEST * height, height / 2)
            cells[point] = Cells.above(values, float(levels[0] + noise))
    return tuple(cells), peaks


def _peak(values: Floats) -> Floats:
    """(column, row). Of a saturated peak it is the middle, and not the first cell."""
    tops = np.argwhere(values == values.max())[:, ::-1]
    own = tops[lengths(tops - tops[0]) <= 1.5 * np.sqrt(len(tops))]
    return np.asarray(own.mean(axis=0) if len(own) > 2 else peak_cells(values[None])[0])


def _is_heat(backgrounds: Floats, highs: Floats) -> bool:
    """Heat is 0 or little where the point is not. Logits are far lower there, or at any level."""
    background, high = np.median(abs(backgrounds)), np.median(highs)
    return bool(background < (high if highs.max() <= HOTTEST else COLD * high))
