"""Masks, grey, and one mean and contrast for all."""

from collections.abc import Sequence

import cv2
import numpy as np

from workbench.core.arrays import Floats, Image
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths, smooth_curve
from workbench.io.errors import RequestError
from workbench.io.text import listed
from workbench.stimuli.recipe import MASKS, Recipe
from workbench.stimuli.warping import LUMA, to_bytes

# The contours of a face's outline, where a scheme has them all, as frl189 does.
OUTLINE = ("hairline", "right_side", "right_jaw", "chin", "left_jaw", "left_side")
FRACTION_BITS = 4
Tone = tuple[float, float]  # the mean and standard deviation of the brightness


def check_mask(names: Sequence[str], scheme: Scheme) -> None:
    for name in () if len(names) == 1 and names[0] in MASKS else names:
        if name not in scheme.contours:
            own = f", or contours among {listed(list(scheme.contours), 60)}" * bool(scheme.contours)
            raise RequestError(f"{name!r} is no mask; choose one of {', '.join(MASKS)}{own}")


def _loops(points: Floats, contours: list[tuple[int, ...]]) -> list[Floats]:
    """Open contours are joined at their nearest ends, until a loop closes."""
    lines = [[i for i in line if not np.isnan(points[i, 0])] for line in contours]
    lines, loops = [line for line in lines if line], []
    while lines:
        chain = [lines.pop(0)]
        while lines and chain[-1][-1] != chain[0][0]:
            ends = [
                (at, way) for at, line in enumerate(lines) if line[0] != line[-1] for way in (1, -1)
            ]
            if not ends:
                break
            at, way = min(
                ends,
                key=lambda e: float(
                    lengths(points[lines[e[0]][:: e[1]][0]] - points[chain[-1][-1]])
                ),
            )
            chain.append(lines.pop(at)[::way])
        loops.append(
            np.vstack(
                [smooth_curve(points[c], c[0] == c[-1]) if len(c) > 2 else points[c] for c in chain]
            )
        )
    return loops


def _polygons(points: Floats, scheme: Scheme, names: Sequence[str]) -> list[Floats]:
    if names[0] not in MASKS or len(names) > 1:
        return _loops(points, [scheme.contours[name] for name in names])
    if names[0] != "hull" and scheme.contours.keys() >= set(OUTLINE):
        polygons = _loops(points, [scheme.contours[name] for name in OUTLINE])
    else:
        hull = cv2.convexHull(points[~np.isnan(points[:, 0])].astype(np.float32))
        polygons = [hull[:, 0].astype(float)]
    if names[0] != "oval":
        return polygons
    low, high, turns = (
        np.vstack(polygons).min(axis=0),
        np.vstack(polygons).max(axis=0),
        np.linspace(0, 2 * np.pi, 180),
    )
    return [(low + high) / 2 + (high - low) / 2 * np.column_stack([np.cos(turns), np.sin(turns)])]


def mask_of(points: Floats, scheme: Scheme, names: Sequence[str], size: tuple[int, ...]) -> Floats:
    """(rows, columns), 1 within."""
    mask = np.zeros(size, np.uint8)
    for polygon in _polygons(points, scheme, names):
        corners = np.rint(polygon * 2**FRACTION_BITS).astype(np.int32)
        cv2.fillPoly(mask, [corners], (255,), cv2.LINE_AA, FRACTION_BITS)
    return mask / np.float32(255)


def tone_of(picture: Floats, points: Floats, scheme: Scheme, recipe: Recipe) -> Tone:
    """Within the mask, or else the outline."""
    weights = mask_of(points, scheme, recipe.mask or MASKS[:1], picture.shape[:2]) + 1e-9
    grey = picture @ LUMA
    mean = float(np.average(grey, weights=weights))
    return mean, float(np.sqrt(np.average((grey - mean) ** 2, weights=weights)))


def finished(
    picture: Floats, points: Floats, scheme: Scheme, recipe: Recipe, tone: Tone | None
) -> Image:
    """Grey or RGB, with alpha on transparency. `tone` is what it should have."""
    if tone:
        mean, spread = tone_of(picture, points, scheme, recipe)
        picture = (picture - mean) * (tone[1] / max(spread, 1e-3)) + tone[0]
    ground = np.array(recipe.ground or (0, 0, 0), np.float32)
    if recipe.grey:
        picture, ground = (picture @ LUMA)[..., None], ground @ LUMA[:, None]
    if recipe.mask:
        alpha = mask_of(points, scheme, recipe.mask, picture.shape[:2])
        if width := recipe.feather / 400 * picture.shape[1]:
            alpha = np.asarray(cv2.GaussianBlur(alpha, (0, 0), width))
        if recipe.ground is None:  # What cannot be seen is not passed on.
            picture = np.dstack([picture * (alpha >= 0.5 / 255)[..., None], 255 * alpha])
        else:
            picture = ground + (picture.clip(0, 255) - ground) * alpha[..., None]
    return to_bytes(picture[..., 0] if picture.shape[2] == 1 else picture)
