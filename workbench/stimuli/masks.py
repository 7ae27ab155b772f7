"""Which pixels of a picture belong to the face. A mask is (rows, columns), and 1 within."""

from collections.abc import Sequence

import cv2
import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, lengths, smooth_curve
from workbench.io.errors import RequestError
from workbench.io.text import listed
from workbench.stimuli.recipe import MASKS
from workbench.stimuli.texture import LUMA

# The contours of a face's outline, where a scheme has them all, as frl189 does.
OUTLINE = ("hairline", "right_side", "right_jaw", "chin", "left_jaw", "left_side")
FRACTION_BITS = 4
# In widths of the face.
INSET = 0.008  # the edge's own pixels are part backdrop
DEEPEST_SLIVER = 0.07
ROUNDING = 0.012
COLOUR_FADE = 0.09
# Of colours, as distances in RGB.
LEAST_CONTRAST, PLAIN = 45.0, 35.0
BACKDROP_SHARE = 0.45  # of the way from the backdrop's colour to the face's
LEAST_SHOWN = 0.2  # of the picture's edge, which the backdrop must take up
FOREHEAD = 1.1  # its height above the eyes, in eye distances
FOREHEAD_SQUARENESS = 0.8  # 1 makes it half an ellipse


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


def _with_forehead(hull: Floats, eyes: Floats) -> Floats:
    """For points that end at the brows: an arch from one side of the face to the other."""
    level, turns = (
        Similarity.between(eyes, np.array([[-0.5, 0], [0.5, 0]])),
        np.linspace(0, np.pi, 40),
    )
    x, y = level(hull).T
    up = -FOREHEAD * (np.sign(y.mean()) or 1) * np.sin(turns).clip(0) ** FOREHEAD_SQUARENESS
    arch = np.column_stack([(x.min() + x.max() + np.ptp(x) * np.cos(turns)) / 2, up])
    both = np.vstack([hull, level.inverse(arch[1:-1])]).astype(np.float32)
    return np.asarray(cv2.convexHull(both)[:, 0], float)


def _polygons(points: Floats, scheme: Scheme, names: Sequence[str]) -> list[Floats]:
    if names[0] not in MASKS or len(names) > 1:
        return _loops(points, [scheme.contours[name] for name in names])
    if names[0] != "hull" and scheme.contours.keys() >= set(OUTLINE):
        polygons = _loops(points, [scheme.contours[name] for name in OUTLINE])
    else:
        hull = cv2.convexHull(points[~np.isnan(points[:, 0])].astype(np.float32))
        polygons = [hull[:, 0].astype(float)]
        anchors = scheme.anchors_of(points)
        if names[0] == "outline" and scheme.face and np.isfinite(anchors).all():
            return [_with_forehead(polygons[0], anchors)]
    if names[0] != "oval":
        return polygons
    low, high, turns = (
        np.vstack(polygons).min(axis=0),
        np.vstack(polygons).max(axis=0),
        np.linspace(0, 2 * np.pi, 180),
    )
    return [(low + high) / 2 + (high - low) / 2 * np.column_stack([np.cos(turns), np.sin(turns)])]


def _filled(polygons: list[Floats], size: tuple[int, ...]) -> Floats:
    mask = np.zeros(size[:2], np.uint8)
    for polygon in polygons:
        corners = np.rint(polygon * 2**FRACTION_BITS).astype(np.int32)
        cv2.fillPoly(mask, [corners], (255,), cv2.LINE_AA, FRACTION_BITS)
    return mask / np.float32(255)


def mask_of(
    picture: Floats, points: Floats, scheme: Scheme, names: Sequence[str], feather: float = 0.0
) -> Floats:
    """With a soft edge `feather` pixels wide. That of a face's outline lies wholly within it."""
    polygons = _polygons(points, scheme, names)
    mask = _filled(polygons, picture.shape)
    if not (scheme.face and tuple(names) == ("outline",)):
        return np.asarray(cv2.GaussianBlur(mask, (0, 0), feather / 4)) if feather else mask
    width = float(np.ptp(polygons[0], axis=0).min())
    face = _without_backdrop(mask > 0.5, picture, width)
    return _fading(face, INSET * width, feather)


def skin_of(points: Floats, scheme: Scheme, size: tuple[int, ...]) -> Floats:
    """Where a change of colour belongs: within the outline, fading toward its edge."""
    (outline, *_) = _polygons(points, scheme, MASKS[:1])
    width = float(np.ptp(outline, axis=0).min())
    return _fading(_filled([outline], size) > 0.5, INSET * width, COLOUR_FADE * width)


def _depths(region: Mask) -> Floats:
    return np.asarray(cv2.distanceTransform(region.astype(np.uint8), cv2.DIST_L2, 0))


def _fading(region: Mask, inset: float, feather: float) -> Floats:
    depths = cv2.GaussianBlur(_depths(region), (0, 0), 1.0)  # which smooths the pixels' steps
    share = ((depths - max(inset, 0.5)) / max(feather, 1)).clip(0, 1) * region
    return np.asarray(share * share * (3 - 2 * share), np.float32)


def _backdrop(picture: Floats, skin: Floats) -> Floats | None:
    """The colour of a light, plain backdrop. A dark one cannot be told from hair and shadows."""
    edge = np.vstack([picture[0], picture[:, 0], picture[:, -1]])
    light = edge[
        (np.linalg.norm(edge - skin, axis=1) > LEAST_CONTRAST) & (edge @ LUMA > skin @ LUMA)
    ]
    if not len(light):
        return None
    colour = np.median(light, axis=0)
    is_plain = (np.linalg.norm(light - colour, axis=1) < PLAIN).sum() > LEAST_SHOWN * len(edge)
    is_unlike_skin = np.linalg.norm(colour - skin) > LEAST_CONTRAST
    return np.asarray(colour) if is_plain and is_unlike_skin else None


def _without_backdrop(region: Mask, picture: Floats, width: float) -> Mask:
    """Less the backdrop that reaches in from outside, where points lie a little off the face."""
    if region.all() or not region.any():
        return region
    skin = np.median(picture[region][::7], axis=0)
    if (backdrop := _backdrop(picture, skin)) is None:
        return region
    within = min(BACKDROP_SHARE * float(np.linalg.norm(skin - backdrop)), PLAIN)
    is_alike = np.linalg.norm(picture - backdrop, axis=2) < within
    is_alike &= _depths(region) < DEEPEST_SLIVER * width
    patches = cv2.connectedComponents(is_alike.astype(np.uint8))[1]
    # A shiny forehead can be as pale, so up there a patch must reach the picture's edge.
    rows, is_outside = np.flatnonzero(region.any(axis=1)), is_alike & ~region
    is_outside[1 : rows[len(rows) // 3], 1:-1] = False
    kept = region & ~np.isin(patches, np.unique(patches[is_outside]))
    rounded = cv2.GaussianBlur(kept.astype(np.float32), (0, 0), max(ROUNDING * width, 0.5))
    return np.asarray(kept & (rounded > 0.6))
