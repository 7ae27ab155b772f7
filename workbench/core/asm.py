"""The active shape model, and the step that starts it from the inner points."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.geometry import Similarity, normals
from workbench.core.profiles import ProfileModel, turned_grids
from workbench.core.shape_model import ShapeModel
from workbench.core.spread import Estimate
from workbench.core.stage import UNKNOWN, Proposal, Scene, Workings
from workbench.core.targets import moments

# The variance, in frame pixels squared, with which the inner points hold the shape.
HOLD = 1.0


@dataclass(frozen=True, eq=False)
class Align:
    """Places the outer points from the inner ones."""

    kind: ClassVar[str] = "align"

    shape: ShapeModel
    outer: Ints
    with_modes: bool  # the whole shape model, as the progressive AAM; else the mean shape alone

    def run(self, scene: Scene, estimate: Estimate) -> Iterator[Proposal]:
        is_inner = np.ones(len(estimate.points))
        is_inner[self.outer] = 0
        whole = Similarity.between(self.shape.mean, estimate.points, is_inner)(self.shape.mean)
        if self.with_modes:
            covariances = np.where(is_inner, HOLD, UNKNOWN)[:, None, None] * np.eye(2)
            limit = scene.settings.shape_limit
            whole = self.shape.solve(whole, estimate.points, covariances, scene.measured, limit)
        points = np.where(is_inner[:, None], estimate.points, whole)
        yield Proposal(points, lambda: ({}, {"indices": self.outer.copy()}))


@dataclass(frozen=True, eq=False)
class Asm:
    kind: ClassVar[str] = "asm"

    indices: Ints  # the points that search; the others hold the shape, and stay
    neighbours: Ints  # (k, 2) on their contours
    shape: ShapeModel  # of all the points
    scales: tuple[ProfileModel, ...]  # coarse to fine
    search: tuple[int, int]  # places along the tangent and along the normal
    iterations: int  # at each scale
    softness: float  # the rise in distance that makes a place e times less likely
    caution: float
    slide: float  # in steps: how little a profile says about the place along its contour

    def run(self, scene: Scene, estimate: Estimate) -> Iterator[Proposal]:
        points, own = estimate.points, self.indices
        rows, columns = self.search
        grid = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1).reshape(-1, 2)
        for model in self.scales:
            for _ in range(scene.settings.iterations or self.iterations):
                across = normals(points, self.neighbours)
                profiles = model.reader.read(scene.features, points[own], across, rows, columns)
                costs = model.distances(profiles)
                costs[scene.hidden[own]] = 0
                places = turned_grids(points[own], across, model.reader.step, rows, columns)
                means, spread = moments(-costs / self.softness, grid.astype(np.float32))
                points = self._solve(scene, points, places, means, spread)
                show = partial(self._workings, scene, model, across, places, profiles, costs)
                yield Proposal(points, show)

    def _solve(
        self, scene: Scene, points: Floats, places: Floats, means: Floats, spread: Floats
    ) -> Floats:
        own, axes = self.indices, places[:, :, :2]
        targets = points.copy()
        targets[own] = (axes @ means[..., None])[..., 0] + places[:, :, 2]
        covariances = np.tile(HOLD * np.eye(2), (len(points), 1, 1))
        spread = spread + np.diag([0.25, self.slide**2])
        covariances[own] = self.caution * axes @ spread @ axes.mT
        covariances[own[scene.hidden[own]]] = UNKNOWN * np.eye(2)
        limit = scene.settings.shape_limit
        moved = points.copy()
        moved[own] = self.shape.solve(points, targets, covariances, scene.measured, limit)[own]
        return moved

    def _workings(
        self,
        scene: Scene,
        model: ProfileModel,
        across: Floats,
        places: Floats,
        profiles: Floats,
        costs: Floats,
    ) -> Workings:
        reader, own = model.reader, self.indices.copy()
        best = costs.argmin(axis=1)
        row, column = np.divmod(best, self.search[1])
        centres = (places @ np.stack([column, row, np.ones(len(own))], axis=1)[..., None])[..., 0]
        squares = turned_grids(centres, across, reader.step, reader.width, reader.length)
        bands = profiles[np.arange(len(own)), best].reshape(
            len(own), -1, reader.width, reader.length
        )
        maps = {
            name: scene.maps(bands[:, at], squares, own) for at, name in enumerate(reader.bands)
        }
        maps["cost"] = scene.maps(costs.reshape(-1, *self.search), places, own)
        to_image = scene.features.to_image
        return maps, {"normals": across @ to_image.matrix[:, :2].T / to_image.scale}
