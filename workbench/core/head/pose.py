"""A head's pose, by a weak-perspective fit of its turn and shape to many faces at once."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.head.head import Head

ANGLES = ("yaw", "pitch", "roll")
# In cm: how far a point lies from the fitted head's, usually and on something that is no face.
_NOISE, _MOST_MISFIT = 0.2, 1.0
_MOST_DOUBT = np.radians(10)  # too few points, or too flat a set of them, tell no pose
_FARTHEST_TURN = 115  # degrees; points with left and right exchanged fit the head from behind
# The modes of each round. The solve takes most of the time, and the first round needs few.
_MODES = (8, 28)
_RIGID, _BATCH = 4, 2048
# A face's own shape can pass for a turn of a few degrees, so those are not undone.
_SLIGHT, _PLAIN = np.sin(np.radians([5, 10]))
_FAR_APART = 18  # degrees


@dataclass(frozen=True, eq=False)
class Poses:
    """Of k faces. All that follows from a pose is NaN for a face whose points tell none."""

    head: Head
    points: Floats  # (k, n, 2), in the image
    rotations: Floats  # (k, 3, 3), from the head's axes to the viewer's
    depths: Floats  # (k, n), in the points' unit

    def scaled(self, factors: Floats) -> "Poses":
        """With each face's points in another unit."""
        points, depths = self.points * factors[:, None, None], self.depths * factors[:, None]
        return replace(self, points=points, depths=depths)

    @cached_property
    def angles(self) -> Floats:
        """(k, 3) yaw, pitch and roll in degrees.

        Yaw and pitch are how far the nose points out of the upright and the level plane of sight.
        Unlike Euler angles in any order, both stay meaningful in a profile.
        """
        turns = np.arcsin(self.rotations[:, :2, 2].clip(-1, 1))
        roll = np.arctan2(-self.rotations[:, 1, 0], self.rotations[:, 1, 1])
        return np.asarray(np.degrees(np.column_stack([turns, roll])))

    @property
    def directions(self) -> Floats:
        """(k, 3): where the nose points, whatever the head's lean in the picture."""
        return self.rotations[:, 2] * [-1, -1, 1]

    @cached_property
    def turns(self) -> Floats:
        """(k,) degrees by which the face looks away from the camera, in any direction."""
        return np.asarray(np.degrees(np.arccos(self.rotations[:, 2, 2].clip(-1, 1))))

    @cached_property
    def hidden(self) -> Mask:
        """(k, n): the points that lie behind the nose or the cheek."""
        aside = np.arctan2(self.directions[:, :1], self.directions[:, 2:])
        return (aside < self.head.in_view[:, 0]) | (aside > self.head.in_view[:, 1])

    @cached_property
    def frontal(self) -> Floats:
        """(k, n, 2): the points as seen from the front and upright, about their centre.

        The fit lends only their depth, so a face keeps its own lopsidedness. Points that are not on
        the face are NaN.
        """
        sight = self.rotations[:, 2, :2]
        sight = sight * ((np.abs(sight) - _SLIGHT) / (_PLAIN - _SLIGHT)).clip(0, 1)
        depth = np.sqrt((1 - (sight**2).sum(axis=1, keepdims=True)).clip(0))
        slighter = _swings(np.hstack([sight, np.copysign(depth, self.rotations[:, 2, 2:])]))
        undone = self.rotations @ _swings(self.rotations[:, 2]) @ slighter.mT
        known = self.head.on_face & ~np.isnan(self.points[..., 0])
        solid = np.concatenate([self.points * [1, -1], self.depths[..., None]], axis=-1)
        front = np.where(known[..., None], solid @ (undone[..., :2] * [1, -1]), 0)
        counts = known.sum(axis=1).clip(1)[:, None, None]
        return np.where(known[..., None], front - front.sum(axis=1, keepdims=True) / counts, np.nan)


def fit_poses(head: Head, points: Floats) -> Poses:
    """Of (k, n, 2) points, of which any may be missing."""
    rotations, depths = np.full((len(points), 3, 3), np.nan), np.full(points.shape[:2], np.nan)
    used = head.steady & np.isfinite(points[..., 0] + points[..., 1])
    alike: dict[bytes, list[int]] = {}
    for row, pattern in enumerate(used):
        alike.setdefault(pattern.tobytes(), []).append(row)
    for pattern, rows in alike.items():
        if solver := _solver(head, pattern):
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                rotations[batch], depths[batch] = solver.fit(points[batch])
    return Poses(head, points, rotations, depths)


def turned_unlike_the_rest(poses: Poses) -> Mask:
    """(k,): those that look far from the way that most look."""
    directions = poses.directions[is_posed := np.isfinite(poses.turns)]
    if len(directions) < 2:
        return np.zeros_like(is_posed)
    # The frontal view has a vote too, which decides between two faces.
    usual = _unit(np.median([*directions, [0, 0, 1]], axis=0))
    apart = np.degrees(np.arccos((poses.directions @ usual).clip(-1, 1)))
    return np.asarray(
        apart > max(_FAR_APART, 3 * np.quantile(apart[is_posed], 0.5, method="lower"))
    )


def tells_pose(head: Head) -> bool:
    """Whether a face that has all its points can have a pose."""
    return _solver(head, head.steady.tobytes()) is not None


@lru_cache(maxsize=32)
def _solver(head: Head, pattern: bytes) -> "_Solver | None":
    used = np.frombuffer(pattern, bool)
    if used.sum() < 5:
        return None
    solver = _Solver(head, used)
    return solver if solver.doubt() < _MOST_DOUBT else None


class _Solver:
    """Gauss-Newton steps for one set of points, with a Gaussian prior on the shape.

    In the head's own axes a picture shows all of a point but its place along the line of sight.
    So the normal equations depend on that line alone, and are a sum of nine fixed matrices.
    """

    def __init__(self, head: Head, used: Mask) -> None:
        self.used = used
        self.mean = np.nan_to_num(head.mean - head.mean[used].mean(axis=0))
        modes = head.modes - head.modes[:, used].mean(axis=1, keepdims=True)
        # Size is free, so it is taken out of the modes before the largest are chosen.
        own = self.mean[used]
        modes -= np.tensordot(modes[:, used], own / (own**2).sum())[:, None, None] * self.mean
        flat = modes[:, used].reshape(len(modes), -1)
        largest = np.linalg.svd(flat, full_matrices=False)[0][:, : max(_MODES)]
        self.modes = np.tensordot(largest.T, modes, 1)
        spins = np.cross(np.eye(3)[:, None], own)
        self.basis = np.concatenate([spins, own[None], self.modes[:, used]])
        self.grams = np.einsum("mia,lib->abml", self.basis, self.basis, optimize=True)
        self.prior = np.diag(np.where(np.arange(len(self.basis)) < _RIGID, 1e-9, _NOISE**2))
        self.to_camera = np.linalg.pinv(own)

    def doubt(self) -> float:
        """The standard deviation of a frontal face's yaw or pitch, in radians."""
        normal = self._normal(np.diag([1.0, 1, 0])[None], len(self.basis))[0]
        return float(_NOISE * np.sqrt(np.linalg.inv(normal).diagonal()[:2].max()))

    def _normal(self, across: Floats, count: int) -> Floats:
        normal = np.tensordot(across, self.grams[..., :count, :count], 2)
        normal += self.prior[:count, :count]
        return normal

    def fit(self, points: Floats) -> tuple[Floats, Floats]:
        """The rotations, and the depths of all points."""
        seen, mean = points[:, self.used] * [1, -1], self.mean[self.used]
        seen -= seen.mean(axis=1, keepdims=True)
        rotations, scales = _nearest_rotations((self.to_camera @ seen).mT)
        for most in _MODES:
            basis = self.basis[: _RIGID + most].reshape(-1, mean.size)
            camera = rotations[:, :2]
            errors = seen / scales[:, None, None] - mean @ camera.mT
            pulls = (errors @ camera).reshape(len(seen), -1) @ basis.T
            steps = np.linalg.solve(self._normal(camera.mT @ camera, len(basis)), pulls[..., None])
            rotations = rotations @ _spins(steps[:, :3, 0])
            scales = scales * np.exp(steps[:, 3, 0].clip(-1, 1))
        shapes = self.mean + np.tensordot(steps[:, _RIGID:, 0], self.modes, 1)
        turned = shapes @ rotations.mT
        errors = seen / scales[:, None, None] - turned[:, self.used, :2]
        is_face = (errors**2).sum(axis=(1, 2)) < len(mean) * _MOST_MISFIT**2
        is_face &= (rotations[:, 2, 2] > np.cos(np.radians(_FARTHEST_TURN))) & seen.any(axis=(1, 2))
        rotations[~is_face] = np.nan
        return rotations, turned[..., 2] * np.where(is_face, scales, np.nan)[:, None]


def _nearest_rotations(cameras: Floats) -> tuple[Floats, Floats]:
    """Of (k, 2, 3) affine cameras, with their scales."""
    sizes = np.linalg.norm(cameras, axis=-1)
    first, second = (cameras / sizes[..., None].clip(1e-30)).swapaxes(0, 1)
    between, apart = _unit(first + second), _unit(first - second)
    right, up = (between + apart) / np.sqrt(2), (between - apart) / np.sqrt(2)
    return np.stack([right, up, np.cross(right, up)], axis=1), sizes.mean(axis=1).clip(1e-30)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30))


def _spins(vectors: Floats) -> Floats:
    """(k, 3, 3) rotations about (k, 3) vectors, by 2 arctan of half their length (Cayley)."""
    cross = np.cross(np.eye(3), vectors[:, None] / 2)
    shrink = 2 / (1 + (vectors**2).sum(axis=-1) / 4)
    return np.asarray(np.eye(3) + shrink[:, None, None] * (cross + cross @ cross))


def _swings(directions: Floats) -> Floats:
    """(k, 3, 3): the shortest rotations from the z axis to (k, 3) unit vectors."""
    return _spins(2 * np.cross([0, 0, 1], directions) / (1 + directions[:, 2:]))
