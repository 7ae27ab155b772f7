"""The profiles that an ASM compares: 2-D squares of V, H and E, or the classic 1-D line."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.core.arrays import Floats
from workbench.core.experts import standardised
from workbench.core.features import Features

HUE_WEIGHT = 0.25


def vhe_bands(colours: Floats) -> Floats:
    """(3, ..., rows, columns) RGB to V, H and E, less a border of one sample.

    H is the hue's cosine, which does not wrap, and is 0 where there is no colour.
    """
    red, green, blue = colours
    value = np.maximum(np.maximum(red, green), blue)
    towards_red, across = red - (green + blue) / 2, 0.8660254 * (green - blue)
    hue = towards_red / np.sqrt(towards_red**2 + across**2 + 16)
    smooth_down = value[..., :-2, :] + 2 * value[..., 1:-1, :] + value[..., 2:, :]
    smooth_along = value[..., :-2] + 2 * value[..., 1:-1] + value[..., 2:]
    gx = smooth_down[..., 2:] - smooth_down[..., :-2]
    gy = smooth_along[..., 2:, :] - smooth_along[..., :-2, :]
    edges = np.sqrt(gx * gx + gy * gy) / 8
    return np.stack([value[..., 1:-1, 1:-1], hue[..., 1:-1, 1:-1], edges])


def turned_grids(points: Floats, normals: Floats, step: float, rows: int, columns: int) -> Floats:
    """(k, 2, 3) transforms of grids centred on the points, with columns along the normals."""
    tangents = normals[:, ::-1] * [-1, 1]
    corner = points - step * ((columns - 1) / 2 * normals + (rows - 1) / 2 * tangents)
    return np.stack([step * normals, step * tangents, corner], axis=2)


@dataclass(frozen=True, eq=False)
class ProfileReader:
    step: float  # frame pixels between samples
    length: int  # samples along the normal
    width: int  # samples along the tangent; 1 is the classic profile of grey differences

    @property
    def bands(self) -> tuple[str, ...]:
        return ("profile",) if self.width == 1 else ("V", "H", "E")

    def read(
        self, features: Features, points: Floats, normals: Floats, rows: int, columns: int
    ) -> Floats:
        """(k, rows * columns, bands * width * length) profiles at a grid of shifts of k points."""
        border = 0 if self.width == 1 else 2
        high, wide = rows + self.width - 1 + border, columns + self.length + 1
        grid = np.stack([*np.meshgrid(np.arange(wide), np.arange(high)), np.ones((high, wide))], -1)
        places = turned_grids(points, normals, self.step, high, wide)
        positions = np.asarray(grid.reshape(-1, 3) @ places.mT, float).reshape(-1, high, wide, 2)
        areas: Floats
        if self.width == 1:
            grey = features.greys(positions, self.step)
            areas = (grey[..., 2:] - grey[..., :-2])[None]
        else:
            areas = vhe_bands(features.colours(positions, self.step))
        squares = sliding_window_view(areas, (self.width, self.length), axis=(2, 3))
        flat = squares.reshape(len(areas), len(points), rows * columns, -1)
        if self.width == 1:
            return np.asarray(flat[0] / (np.abs(flat[0]).sum(axis=-1, keepdims=True) + self.length))
        value, hue, edges = flat
        hue = HUE_WEIGHT * (hue - hue.mean(axis=-1, keepdims=True))
        return np.concatenate([standardised(value), hue, standardised(edges)], axis=-1)


@dataclass(frozen=True, eq=False)
class ProfileModel:
    """PCA of the profiles of each of k points."""

    reader: ProfileReader
    means: Floats  # (k, d)
    modes: Floats  # (k, d, q), orthonormal
    variances: Floats  # (k, q)
    rest: Floats  # (k,) the variance outside the modes

    def distances(self, profiles: Floats) -> Floats:
        """(k, m, d) profiles to (k, m): Mahalanobis within the modes, plus what lies outside."""
        centred = profiles - self.means[:, None]
        inside = (centred @ self.modes) ** 2
        outside = np.vecdot(centred, centred) - inside.sum(axis=-1)
        return np.asarray(
            (inside / self.variances[:, None]).sum(axis=-1) + outside / self.rest[:, None]
        )
