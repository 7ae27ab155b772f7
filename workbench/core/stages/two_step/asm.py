"""The active shape model: its profiles, its start from the inner points, and its search."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.core.arrays import Floats, Ints
from workbench.core.features import Features
from workbench.core.fitting.fit import Role
from workbench.core.fitting.stage import UNKNOWN, FitContext, Proposal, Stage, StageDiagnostics
from workbench.core.settings import FitSettings
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import Similarity, normals
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.hough.fusion import moments
from workbench.core.stages.hough.response import standardised
from workbench.core.stored import stored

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


@stored("profile_reader")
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


@stored("profile_model")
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


# The variance, in frame pixels squared, with which the inner points hold the shape.
HOLD = 1.0


@stored("align")
@dataclass(frozen=True, eq=False)
class Align(Stage):
    """Places the outer points from the inner ones."""

    kind = "align"
    title = "Align"
    role = Role.START

    shape: ShapeModel
    outer: Ints
    with_modes: bool  # the whole shape model, as the progressive AAM; else the mean shape alone

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        is_inner = np.ones(len(estimate.points))
        is_inner[self.outer] = 0
        whole = Similarity.between(self.shape.mean, estimate.points, is_inner)(self.shape.mean)
        if self.with_modes:
            covariances = np.where(is_inner, HOLD, UNKNOWN)[:, None, None] * np.eye(2)
            limit = context.settings.shape_limit
            whole = self.shape.solve(whole, estimate.points, covariances, context.measured, limit)
        points = np.where(is_inner[:, None], estimate.points, whole)
        yield Proposal(points, lambda: ({}, {"indices": self.outer.copy()}))


@stored("asm")
@dataclass(frozen=True, eq=False)
class Asm(Stage):
    kind = "asm"
    title = "ASM"
    role = Role.OUTER

    indices: Ints  # the points that search; the others hold the shape, and stay
    neighbours: Ints  # (k, 2) on their contours
    shape: ShapeModel  # of all the points
    scales: tuple[ProfileModel, ...]  # coarse to fine
    search: tuple[int, int]  # places along the tangent and along the normal
    iterations: int  # at each scale
    softness: float  # the rise in distance that makes a place e times less likely
    covariance_scale: float
    slide: float  # in steps: how little a profile says about the place along its contour

    @property
    def map_names(self) -> tuple[str, ...]:
        return (*self.scales[0].reader.bands, "cost")

    def step_count(self, settings: FitSettings) -> int:
        return len(self.scales) * (settings.iterations or self.iterations)

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        points, own = estimate.points, self.indices
        rows, columns = self.search
        grid = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1).reshape(-1, 2)
        for model in self.scales:
            for _ in range(context.settings.iterations or self.iterations):
                across = normals(points, self.neighbours)
                profiles = model.reader.read(context.features, points[own], across, rows, columns)
                costs = model.distances(profiles)
                costs[context.hidden[own]] = 0
                places = turned_grids(points[own], across, model.reader.step, rows, columns)
                means, spread = moments(-costs / self.softness, grid.astype(np.float32))
                points = self._solve(context, points, places, means, spread)
                show = partial(self._diagnostics, context, model, across, places, profiles, costs)
                yield Proposal(points, show)

    def _solve(
        self, context: FitContext, points: Floats, places: Floats, means: Floats, spread: Floats
    ) -> Floats:
        own, axes = self.indices, places[:, :, :2]
        targets = points.copy()
        targets[own] = (axes @ means[..., None])[..., 0] + places[:, :, 2]
        covariances = np.tile(HOLD * np.eye(2), (len(points), 1, 1))
        spread = spread + np.diag([0.25, self.slide**2])
        covariances[own] = self.covariance_scale * axes @ spread @ axes.mT
        covariances[own[context.hidden[own]]] = UNKNOWN * np.eye(2)
        limit = context.settings.shape_limit
        moved = points.copy()
        moved[own] = self.shape.solve(points, targets, covariances, context.measured, limit)[own]
        return moved

    def _diagnostics(
        self,
        context: FitContext,
        model: ProfileModel,
        across: Floats,
        places: Floats,
        profiles: Floats,
        costs: Floats,
    ) -> StageDiagnostics:
        reader, own = model.reader, self.indices.copy()
        best = costs.argmin(axis=1)
        row, column = np.divmod(best, self.search[1])
        centres = (places @ np.stack([column, row, np.ones(len(own))], axis=1)[..., None])[..., 0]
        squares = turned_grids(centres, across, reader.step, reader.width, reader.length)
        bands = profiles[np.arange(len(own)), best].reshape(
            len(own), -1, reader.width, reader.length
        )
        maps = {
            name: context.maps(bands[:, at], squares, own) for at, name in enumerate(reader.bands)
        }
        maps["cost"] = context.maps(costs.reshape(-1, *self.search), places, own)
        to_image = context.features.to_image
        return maps, {"normals": across @ to_image.matrix[:, :2].T / to_image.scale}
