"""The bundled 3-D head, and which schemes lie on it."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.head.head import Head
from workbench.core.head.pose import Poses, fit_poses, tells_pose
from workbench.core.labels import Face, LabelSet, Source
from workbench.core.scheme import Scheme
from workbench.io.files import bundled_folder
from workbench.io.schemes import load_scheme

Places = tuple[tuple[float, ...], ...]
_FOLDER = bundled_folder("resources") / "heads"
# The standard deviations of expressions, as shares of the full ones.
_COMMON_SPREAD, _RARE_SPREAD = 0.4, 0.15
_COMMON = ("brow", "eyeBlink", "mouthSmile", "mouthFrown", "mouthStretch", "mouthUpp", "mouthLow")


def head_pose(points: ArrayLike, scheme: Scheme | None = None) -> Floats:
    """Yaw, pitch and roll in degrees, from a 3-D head that is fitted to a face's points.

    Parameters
    ----------
    points : (n, 2) or (k, n, 2) array
        The (x, y) of one face or of many, in pixels with y down. Some may be NaN.
    scheme : Scheme, optional
        That of the points. The 68 of `ibug68` and the 189 of `frl189` need none.

    Returns
    -------
    (3,) or (k, 3) array
        Yaw is positive when the nose points to the image's right, pitch when it points up, and
        roll when the head leans clockwise. They are NaN where too few points are left, or where
        the points do not form a face.
    """
    points = np.asarray(points, float)
    size = points.shape[-2] if points.ndim > 1 and points.shape[-1] == 2 else None
    scheme = scheme or load_scheme("frl189" if size == 189 else "ibug68")
    if size != scheme.size:
        raise WorkbenchError(
            f"a head's pose takes the ({scheme.size}, 2) points of {scheme.name}, not an array of"
            f" shape {points.shape}; other points need their scheme"
        )
    if (poses := poses_of(scheme, points.reshape(-1, size, 2))) is None:
        raise WorkbenchError(
            f"the points of {scheme.name} give no pose; use a model that is built on the 68 points"
        )
    return poses.angles.reshape(*points.shape[:-2], 3)


def poses_of(scheme: Scheme, points: Floats) -> Poses | None:
    """Of (k, n, 2) points with y down. None if the scheme's points give no pose."""
    head = head_of(scheme)
    return fit_poses(head, points) if head else None


def head_of(scheme: Scheme) -> Head | None:
    """The scheme's points on the head, if they are enough to tell its pose."""
    if not scheme.face:
        return None
    is_frl189 = scheme.has_points_of(load_scheme("frl189"))
    places = scheme.head or (_bundled_places("frl189") if is_frl189 else None)
    return _head(places, _among_the_68(scheme))


def head_places(scheme: Scheme, origins: Sequence[int | None]) -> Places | None:
    """For `Scheme.head`, of a scheme whose point i is this one's point `origins[i]`."""
    if (head := head_of(scheme)) is None:
        return None
    rows = [-1 if origin is None else origin for origin in origins]
    places = stored_places(np.vstack([head.mean, [np.nan] * 3])[rows])
    return places if any(places) else None


def stored_places(places: Floats) -> Places:
    return tuple(() if np.isnan(each[0]) else tuple(each) for each in places.round(2).tolist())


def with_turned_away_hidden(labels: LabelSet) -> LabelSet:
    """Marks the points that a model placed behind the nose or the cheek. People's marks stay."""
    faces = [face for _, face in labels.faces()]
    guessed = np.array([face.sources for face in faces]) == Source.MODEL
    points = np.array([face.points for face in faces])
    if not (guessed.any() and (poses := poses_of(labels.scheme, points))):
        return labels
    unseen = iter(poses.hidden & guessed & ~np.isnan(points[..., 0]))

    def marked(face: Face) -> Face:
        own = next(unseen)
        return replace(face, hidden=face.hidden | own) if own.any() else face

    return labels.with_faces(marked)


def _among_the_68(scheme: Scheme) -> tuple[int | None, ...]:
    """Each point's number among them. A scheme that has their names and their eyes has them."""
    ibug68 = load_scheme("ibug68")
    if scheme.has_points_of(ibug68):
        return tuple(range(ibug68.size))
    numbers = {name: index for index, name in enumerate(ibug68.names)}
    origins = tuple(map(numbers.get, scheme.names))
    eyes = [{origins[index] for index in group} for group in scheme.anchors]
    return origins if eyes == list(map(set, ibug68.anchors)) else (None,) * scheme.size


@lru_cache(maxsize=8)
def _head(places: Places | None, origins: tuple[int | None, ...]) -> Head | None:
    if places is None and set(origins) <= {None}:
        return None
    xyz = np.array([place or (np.nan,) * 3 for place in places or ((),) * len(origins)], float)
    head = _standard_head().at(xyz).with_points_of(_standard_head(), origins)
    return head if tells_pose(head) else None


@cache
def _standard_head() -> Head:
    with np.load(_FOLDER / "head68.npz") as stored:
        is_common = [name.startswith(_COMMON) for name in stored["expression_names"]]
        spreads = np.where(is_common, _COMMON_SPREAD, _RARE_SPREAD)[:, None, None]
        modes = np.vstack([stored["identity"], spreads * stored["expression"]])
        return Head.of_68_points(stored["mean"].astype(float), modes.astype(float))


@cache
def _bundled_places(name: str) -> Places:
    stored = tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8"))
    return tuple(map(tuple, stored["head"]))
