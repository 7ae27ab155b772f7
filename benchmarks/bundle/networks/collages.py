"""Pictures of scenes with faces pasted in, for the finder network to learn from."""

import cv2
import numpy as np

from benchmarks.bundle.networks.crops import degraded, similarity

SIDE = 128
EYE_DISTANCES = (7.0, 17.0)
MOST_TURN = np.radians(52)
# A face is stored with its eyes this far apart, in a square that holds the head.
STORED_EYES, STORED_SIDE = 32.0, 192


class Collages:
    def __init__(self, faces, scheme, scenes):
        self.scenes = scenes
        inner, groups = list(scheme.inner), [list(group) for group in scheme.anchors]
        eyes = np.array([[face.points[group].mean() for group in groups] for face in faces])
        shapes = np.array([face.points[inner] for face in faces])
        mean = ((shapes - eyes.mean(1)[:, None]) / np.diff(eyes)).mean(axis=0)
        self.heads, rarity = [], []
        for face, pair, shape in zip(faces, eyes, shapes, strict=True):
            factor, shift = similarity(
                shape, STORED_EYES * (mean - 0.4j) + STORED_SIDE * (0.5 + 0.5j)
            )
            head = _warped(face.image, factor, 0, shift, STORED_SIDE)
            self.heads.append((head, factor * pair + shift))
            placed = factor * shape + shift
            rarity.append(
                np.abs(placed - placed.mean() - STORED_EYES * (mean - mean.mean())).mean()
            )
        weights = np.minimum(rarity / np.median(rarity), 2.5) ** 1.5 + 0.3
        self.chances = weights / weights.sum()

    def draw(self, rng):
        """A picture, and each face's centre, size and eyes, and whether it is to be found."""
        picture, faces = self._scene(rng, SIDE), []
        if rng.random() < 0.25:  # a face that is too large, whose parts are no faces
            self._paste(
                picture,
                self._head(rng)[0],
                rng.uniform(27, 110),
                rng.normal(0, 0.4),
                complex(*rng.uniform(0, SIDE, 2)),
                rng,
            )
        for _ in range(rng.integers(3)):  # so that a seam says nothing
            self._paste(
                picture,
                self._scene(rng, STORED_SIDE),
                rng.uniform(7, 17),
                0,
                complex(*rng.uniform(0, SIDE, 2)),
                rng,
            )
        for _ in range(rng.integers(9)):
            size = np.exp(rng.uniform(*np.log(EYE_DISTANCES)))
            centre = complex(*rng.uniform(4, SIDE - 4, 2))
            if any(abs(centre - other[0]) < 1.9 * (size + other[1]) for other in faces):
                continue
            is_wanted = rng.random() < 0.88
            turn = rng.normal(0, 0.2) if rng.random() < 0.5 else rng.uniform(-MOST_TURN, MOST_TURN)
            turn = turn if is_wanted else rng.choice([-1, 1]) * rng.uniform(1.45, np.pi)
            head, eyes = self._head(rng)
            move = self._paste(picture, head, size, turn, centre, rng)
            faces.append((centre, size, move(eyes), is_wanted))
        return degraded(picture, rng), faces

    def _scene(self, rng, side):
        scene = self.scenes[rng.integers(len(self.scenes))]
        reach = int(min(scene.shape[:2]) * rng.uniform(0.25, 1))
        top, left = (rng.integers(length - reach + 1) for length in scene.shape[:2])
        part = cv2.resize(
            scene[top : top + reach, left : left + reach],
            (side, side),
            interpolation=cv2.INTER_AREA,
        )
        part = np.rot90(part, rng.integers(4) * (rng.random() < 0.4))[:, :: rng.choice([-1, 1])]
        return np.ascontiguousarray(part, np.float32)

    def _head(self, rng):
        head, eyes = self.heads[rng.choice(len(self.heads), p=self.chances)]
        head, middle = head.copy(), STORED_SIDE // 2
        if rng.random() < 0.3:
            over_mouth = rng.random() < 0.35
            centre = (middle, middle + 22) if over_mouth else middle + rng.normal(0, 20, 2)
            axes = rng.uniform((50, 35), (85, 60)) if over_mouth else rng.uniform(15, 48, 2)
            (left, top), (right, bottom) = (
                np.clip(centre + sign * axes / 2, 0, STORED_SIDE).astype(int) for sign in (-1, 1)
            )
            flat = np.clip(rng.uniform(-40, 270) + rng.normal(0, 15, 3), 0, 255)
            head[top:bottom, left:right] = (
                flat
                if rng.random() < 0.5
                else self._scene(rng, STORED_SIDE)[top:bottom, left:right]
            )
        if rng.random() < 0.15:  # a close-up, padded with its own edges
            left, right, top, bottom = (
                middle - rng.uniform((18, 18, 20, 20), (60, 60, 60, 60))
            ).astype(int)
            head = cv2.copyMakeBorder(
                head[top:-bottom, left:-right], top, bottom, left, right, cv2.BORDER_REPLICATE
            )
        if rng.random() < 0.5:
            head, eyes = head[:, ::-1], (STORED_SIDE - 1 - eyes[::-1]).conj()
        return head, eyes

    def _paste(self, picture, patch, size, turn, centre, rng):
        factor, middle = size / STORED_EYES * np.exp(1j * turn), STORED_SIDE * (0.5 + 0.5j)
        shear = factor * complex(rng.normal(0, 0.05), rng.normal(0, 0.025))
        reach = int(3 * size)
        left, top = max(int(centre.real) - reach, 0), max(int(centre.imag) - reach, 0)
        area = picture[top : int(centre.imag) + reach, left : int(centre.real) + reach]
        shift = centre - factor * middle - shear * middle.conjugate()
        side = max(area.shape[:2])
        face = _warped(patch, factor, shear, shift - complex(left, top), side)[
            : len(area), : area.shape[1]
        ]
        face = face * (np.exp(rng.normal(-0.1, 0.3) + rng.normal(0, 0.05, 3))).astype(np.float32)
        away = (
            np.arange(area.shape[1]) + left + 1j * (np.arange(len(area))[:, None] + top) - centre
        ) / np.exp(1j * turn)
        radius = np.hypot(away.real, away.imag / 1.25) / size
        share = np.clip((rng.uniform(1.25, 2.4) - radius) * rng.uniform(2, 8), 0, 1).astype(
            np.float32
        )
        area += share[..., None] * (face.clip(0, 255) - area)
        return lambda z: factor * z + shear * z.conj() + shift


def _warped(image, factor, shear, shift, side):
    """z -> factor * z + shear * conj(z) + shift, halved first as far as is needed."""
    image = np.ascontiguousarray(image)
    while abs(factor) < 1 / 1.5:
        rows, columns = len(image) // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows))
        shift += factor * (0.5 + 0.5j) + shear * (0.5 - 0.5j)
        factor, shear = 2 * factor, 2 * shear
    x, y = factor + shear, 1j * (factor - shear)
    matrix = np.array([[x.real, y.real, shift.real], [x.imag, y.imag, shift.imag]])
    return cv2.warpAffine(image, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
