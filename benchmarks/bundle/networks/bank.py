"""The training folder's pictures, held where the networks train. Places are complex numbers."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from benchmarks.bundle.networks.folder import MIXES, SIDE, Source
from workbench.core.networks.crop import FaceCrop
from workbench.core.shape.geometry import to_pairs

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# Each eye's left corner, upper lid, right corner, and the lower lid's points below those.
EYES = ((36, slice(37, 39), 39, slice(40, 42)), (42, slice(43, 45), 45, slice(46, 48)))
# Openings, in eye widths. Labels leave a gap in a shut eye: up to the first it is closed, and from
# the second on it is left alone.
SHUT, NARROW = 0.07, 0.14
SHUT_SHARE = 0.05  # of the draws
_RUNS = (range(16, -1, -1), range(26, 16, -1), range(27, 31), range(35, 30, -1))
_RUNS += ((45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40), range(54, 47, -1), range(59, 54, -1))
TWINS = torch.tensor([i for run in (*_RUNS, range(64, 59, -1), (67, 66, 65)) for i in run])
TWINS = TWINS.to(DEVICE)


def uniform(low: float, high: float, *shape: int) -> torch.Tensor:
    return torch.empty(shape, device=DEVICE).uniform_(low, high)


def normal(deviation: float, *shape: int) -> torch.Tensor:
    return deviation * torch.randn(shape, device=DEVICE)


def offsets(across: float, down: float, *shape: int) -> torch.Tensor:
    return torch.complex(normal(across, *shape), normal(down, *shape))


def happens(chance: float, *shape: int) -> torch.Tensor:
    return uniform(0, 1, *shape) < chance


def turned(angles: torch.Tensor) -> torch.Tensor:
    return torch.polar(torch.ones_like(angles), angles)


def square(side: int) -> torch.Tensor:
    """(1, side * side): the pixel centres of a picture that runs from -1 to 1."""
    axis = (2 * torch.arange(side, device=DEVICE) + 1) / side - 1
    return torch.complex(*torch.meshgrid(axis, axis, indexing="xy")).reshape(1, -1)


def _read(pictures: torch.Tensor, places: torch.Tensor, padding: str) -> torch.Tensor:
    """(k, 3, m) colours at (k, m) places, where a picture runs from -1 to 1."""
    grid = torch.view_as_real(places.resolve_conj())[:, None]
    return functional.grid_sample(pictures, grid, "bilinear", padding, False)[:, :, 0]


def openings(points: np.ndarray) -> np.ndarray:
    """(k, 2), in eye widths."""
    return np.stack(
        [
            ((points[:, low] - points[:, up]).mean(1) / (points[:, b] - points[:, a] + 1e-6)).imag
            for a, up, b, low in EYES
        ],
        axis=1,
    )


def _with_eyes_shut(points: np.ndarray) -> np.ndarray:
    points, kept = points.copy(), np.interp(np.abs(openings(points)), (SHUT, NARROW), (0, 1))
    for (_, up, _, low), share in zip(EYES, kept.T, strict=True):
        half = (1 - share[:, None]) * (points[:, low][:, ::-1] - points[:, up]) / 2
        points[:, up] += half
        points[:, low] -= half[:, ::-1]
    return points


def _stacked(pictures: list[np.ndarray]) -> torch.Tensor:
    stack = torch.empty((len(pictures), SIDE, SIDE, 3), dtype=torch.uint8, device=DEVICE)
    for row, each in enumerate(pictures):
        more = (0, SIDE - len(each), 0, SIDE - each.shape[1])
        stack[row] = torch.from_numpy(cv2.copyMakeBorder(each, *more, cv2.BORDER_REPLICATE))
    return stack.permute(0, 3, 1, 2)


@dataclass(frozen=True)
class Faces:
    """k faces. Places are in each one's own crop, which runs from -1 to 1."""

    pictures: torch.Tensor  # (k, 3, SIDE, SIDE)
    lows: torch.Tensor  # (k, 1) the first pixel of the photo, and the last
    highs: torch.Tensor
    centres: torch.Tensor  # (k, 1) of the crop, in pixels
    halves: torch.Tensor
    points: torch.Tensor  # (k, 68)
    mirrored: torch.Tensor  # (k, 1)

    @staticmethod
    def of(pictures: list[np.ndarray], crops: np.ndarray, points: np.ndarray) -> "Faces":
        """From (k, 2) centres and halves, and points, in pixels."""
        highs = np.array([[complex(each.shape[1] - 1, len(each) - 1)] for each in pictures])
        centres, halves = crops[:, :1], crops[:, 1:]
        places = (0 * highs, highs, centres, halves, (points - centres) / halves)
        tensors = (torch.tensor(each, dtype=torch.complex64, device=DEVICE) for each in places)
        return Faces(_stacked(pictures), *tensors, happens(0, len(pictures), 1))

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows) -> "Faces":
        return Faces(*(each[rows] for each in vars(self).values()))

    def flipped(self, which: torch.Tensor) -> "Faces":
        points = torch.where(which, -self.points[:, TWINS].conj(), self.points)
        return replace(self, points=points, mirrored=self.mirrored ^ which)

    def pixels(self, places: torch.Tensor) -> torch.Tensor:
        return self.centres + self.halves * torch.where(self.mirrored, -places.conj(), places)

    def within_photo(self, pixels: torch.Tensor) -> torch.Tensor:
        """The photo's edges repeat outwards, as they do in a fit."""
        low, high = torch.view_as_real(self.lows), torch.view_as_real(self.highs)
        return torch.view_as_complex(torch.view_as_real(pixels).clamp(low, high))

    def colours(self, places: torch.Tensor, halvings: int = 0) -> torch.Tensor:
        pictures = self.pictures.float()
        pictures = functional.avg_pool2d(pictures, 2**halvings) if halvings else pictures
        pixels = self.within_photo(self.pixels(places))
        return _read(pictures, (2 * pixels + (1 + 1j)) / SIDE - (1 + 1j), "border")


def read_faces(folder: Path, names, held_out: bool = False) -> tuple[Faces, np.ndarray]:
    """With the number of each face's source."""
    pictures, points, origins = [], [], []
    for number, name in enumerate(names):
        source = Source.read(folder, name)
        rows = source.usable(folder, held_out)
        pictures += source.pictures(rows)
        points.append(source.points[rows])
        origins += [number] * len(rows)
    points = np.concatenate(points)
    crop = FaceCrop().around(to_pairs(points))
    points = points if held_out else _with_eyes_shut(points)
    return Faces.of(pictures, np.hstack([crop.shift, crop.factor]), points), np.array(origins)


class Bank:
    """Draws faces and scenes for one of `MIXES`."""

    def __init__(self, folder: Path, mix: str) -> None:
        shares, scenes = MIXES[mix]
        self.faces, origins = read_faces(folder, shares)
        self.held_out = read_faces(folder, [*shares][:1], held_out=True)[0]
        source = Source.read(folder, scenes)
        pictures = source.pictures(range(len(source.ends)))
        self.scenes = _stacked([cv2.resize(each, (SIDE, SIDE)) for each in pictures])

        # Turned heads, open mouths and shut eyes are rare, and are where a fit fails.
        points, chances = self.faces.points.cpu().numpy(), np.zeros(len(origins))
        for number, share in enumerate(shares.values()):
            own = points[origins == number]
            rarity = np.abs(own - own.mean(axis=0)).mean(axis=1)
            weights = np.minimum(rarity / np.median(rarity), 2.5) ** 1.5 + 0.3
            chances[origins == number] = share * weights / weights.sum()
        is_plain = np.min([abs(points[:, b] - points[:, a]) for a, _, b, _ in EYES], axis=0) > 0.17
        shut = chances * is_plain * (openings(points).max(axis=1) < 0.03)
        shut = shut / shut.sum() if shut.any() else chances
        self._chances = self._drawable((1 - SHUT_SHARE) * chances + SHUT_SHARE * shut)
        self._donors = self._drawable(shut + chances * is_plain)

    @staticmethod
    def _drawable(chances: np.ndarray) -> torch.Tensor:
        return torch.tensor(np.cumsum(chances)[:-1] / chances.sum(), device=DEVICE).float()

    def draw(self, count: int, donors: bool = False) -> Faces:
        """`donors` face the camera, and over half of them have shut eyes."""
        rows = torch.searchsorted(self._donors if donors else self._chances, uniform(0, 1, count))
        return self.faces[rows].flipped(happens(0.5, count, 1))

    def scene_views(self, count: int, smallest: float = 0.2) -> torch.Tensor:
        """(count, 3): a scene's number, and the centre and half-width of a view of it."""
        number = torch.randint(len(self.scenes), (count,), device=DEVICE)
        turn = torch.where(happens(0.5, count), normal(0.2, count), uniform(-np.pi, np.pi, count))
        half = uniform(np.log(smallest), 0, count).exp() * turned(turn)
        return torch.stack([number + 0j, offsets(0.35, 0.35, count), half], dim=1)

    def scene_colours(self, views: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        places = torch.where(happens(0.5, len(views), 1), -places.conj(), places)
        pictures = self.scenes[views[:, 0].real.long()].float()
        return _read(pictures, views[:, 1:2] + views[:, 2:] * places, "reflection")
