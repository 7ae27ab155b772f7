"""The active appearance model: project-out Gauss-Newton with a Gaussian prior on the shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.features import BRIGHTNESS, Features
from workbench.core.fitting.fit import Role
from workbench.core.fitting.stage import FitContext, Proposal, Stage, StageDiagnostics
from workbench.core.settings import FitSettings
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import Similarity, grid_transforms
from workbench.core.shape.shape_model import POSE, ShapeModel, limited
from workbench.core.stored import stored


@stored("mesh")
@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles over k points, with a rim around them so that both sides of an edge are seen."""

    vertices: Floats  # (v, k): each vertex as a weighted sum of the points
    triangles: Ints  # (t, 3)


@stored("warp")
@dataclass(frozen=True, eq=False)
class Warp:
    """The piecewise affine warp. A pixel keeps its place in its triangle, so it is linear."""

    weights: Floats  # (m, k): each pixel's position as a weighted sum of the points
    inside: Mask  # (rows, columns) of the reference picture, m of them true
    origin: Floats  # (2,) where the picture's first pixel lies on the mean shape
    spacing: float

    def picture(self, values: Floats) -> Floats:
        """(m,) pixel values laid out as (rows, columns), NaN outside the mesh."""
        picture = np.full(self.inside.shape, np.nan, np.float32)
        picture[self.inside] = values
        return picture


@stored("texture")
@dataclass(frozen=True, eq=False)
class Texture:
    """What is read at each pixel: the channels pooled at `step`, or the paper's grey values."""

    step: float
    grey: bool

    def read(self, features: Features, positions: Floats) -> Floats:
        """(m, 2) positions to (m, values a pixel)."""
        if not self.grey:
            return features.cells(positions, self.step)
        values = features.greys(positions, self.step)
        return np.asarray((values - values.mean()) / (values.std() + 1))[:, None]

    def brightness(self, values: Floats) -> Floats:
        return values[:, 0 if self.grey else BRIGHTNESS]


@stored("appearance")
@dataclass(frozen=True, eq=False)
class Appearance:
    warp: Warp
    texture: Texture
    mean: Floats  # (m, c)
    modes: Floats  # (q, m * c), orthonormal
    deviations: Floats  # (q,)
    gradient: Floats  # (m, c, 2) of the mean appearance
    noise: float  # the variance of a value, scaled up because neighbouring pixels err together

    @property
    def mode_count(self) -> int:
        return len(self.modes)

    def render(self, weights: ArrayLike) -> Floats:
        """The brightness, (rows, columns), for weights of the first modes in deviations."""
        given = np.asarray(weights, dtype=float)[: self.mode_count]
        change = (given * self.deviations[: len(given)]) @ self.modes[: len(given)]
        return self.picture(self.mean + change.reshape(self.mean.shape))

    def picture(self, values: Floats) -> Floats:
        return self.warp.picture(self.texture.brightness(values))


@stored("aam_scale")
@dataclass(frozen=True, eq=False)
class AamScale:
    appearance: Appearance
    shape: ShapeModel  # of the AAM's own points

    @cached_property
    def steepest_descent(self) -> Floats:
        """(m * c, parameters): how the texture changes, outside the span of the modes."""
        look, basis = self.appearance, self.shape.basis()
        motion = (look.warp.weights @ basis.reshape(len(self.shape.mean), -1)).astype(np.float32)
        images = (look.gradient @ motion.reshape(len(motion), 2, -1)).reshape(-1, basis.shape[1])
        return images - look.modes.T @ (look.modes @ images)

    @cached_property
    def hessian(self) -> Floats:
        images = self.steepest_descent.astype(np.float64)
        return images.T @ images / self.appearance.noise

    def hessian_without(self, ignored: Mask) -> Floats:
        per_pixel = self.appearance.mean.shape[1]
        images = self.steepest_descent[np.repeat(ignored, per_pixel)].astype(np.float64)
        return self.hessian - images.T @ images / self.appearance.noise


@stored("aam")
@dataclass(frozen=True, eq=False)
class Aam(Stage):
    kind = "aam"
    title = "AAM"
    role = Role.INNER
    map_names = ("warped", "reconstruction", "residual")

    indices: Ints  # the points that it fits; the others stay where they are
    mesh: Mesh
    scales: tuple[AamScale, ...]  # coarse to fine
    iterations: int  # at each scale

    def step_count(self, settings: FitSettings) -> int:
        return len(self.scales) * (settings.iterations or self.iterations)

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        points = estimate.points
        costs: tuple[float, ...] = ()
        for scale in self.scales:
            for moved, cost, read_at, texture, residual in self._descend(context, scale, points):
                points, costs = moved, (*costs, cost)
                show = partial(self._diagnostics, context, scale, read_at, texture, residual, costs)
                yield Proposal(points, show)

    def _descend(
        self, context: FitContext, scale: AamScale, points: Floats
    ) -> Iterator[tuple[Floats, float, Floats, Floats, Floats]]:
        look, own = scale.appearance, self.indices
        basis = scale.shape.basis()
        ignored = look.warp.weights[:, context.hidden[own]].sum(axis=1) > 0.25
        seen, noise = self._own_measurements(context, basis, scale.shape.residual_variance)
        normal = scale.hessian_without(ignored) + seen.T @ (seen / noise[:, None])
        away = (points[own] - scale.shape.mean).ravel()
        parameters = away @ basis / (basis**2).sum(axis=0).clip(1e-12)

        for _ in range(context.settings.iterations or self.iterations):
            read_at = points[own]
            texture = look.texture.read(context.features, look.warp.weights @ read_at)
            difference = np.where(ignored[:, None], 0, texture - look.mean).ravel()
            residual = (difference - (look.modes @ difference) @ look.modes).reshape(texture.shape)
            residual[ignored] = 0
            pull = normal @ parameters - residual.ravel() @ scale.steepest_descent / look.noise
            pull += (context.measured.misfit(points) / noise) @ seen
            prior = parameters[POSE:] @ parameters[POSE:] * look.noise
            cost = float((np.vdot(residual, residual) + prior) / residual.size)
            better = limited(normal + np.eye(len(normal)), pull, context.settings.shape_limit)
            points = points.copy()
            points[own] += (basis @ (better - parameters)).reshape(-1, 2)
            parameters = better
            yield points, cost, read_at, texture, residual

    def _own_measurements(
        self, context: FitContext, basis: Floats, residual_variance: float
    ) -> tuple[Floats, Floats]:
        """What each parameter does to each measurement, and the measurements' variances."""
        whole = np.zeros((len(context.hidden), 2, basis.shape[1]))
        whole[self.indices] = basis.reshape(len(self.indices), 2, -1)
        measured = context.measured
        noise = measured.variances + residual_variance * (measured.weights**2).sum(axis=1)
        return measured.applied_to(whole.reshape(-1, basis.shape[1])), np.repeat(noise, 2)

    def _diagnostics(
        self,
        context: FitContext,
        scale: AamScale,
        points: Floats,
        texture: Floats,
        residual: Floats,
        costs: tuple[float, ...],
    ) -> StageDiagnostics:
        look = scale.appearance
        pose = Similarity.between(scale.shape.mean, points).matrix
        place = pose[:, :2] @ grid_transforms(look.warp.origin[None], look.warp.spacing)
        place[:, :, 2] += pose[:, 2]
        pictures = {
            "warped": look.picture(texture),
            "reconstruction": look.picture(texture - residual),
            "residual": look.warp.picture(np.sqrt(np.vecdot(residual, residual))),
        }
        arrays = {
            "mesh_points": context.features.to_image(self.mesh.vertices @ points),
            "mesh_cells": (self.mesh.vertices @ scale.shape.mean - look.warp.origin)
            / look.warp.spacing,
            "mesh_triangles": self.mesh.triangles.copy(),
            "cost": np.array(costs),
            "indices": self.indices.copy(),
        }
        return {name: context.maps(pictures[name][None], place, None) for name in pictures}, arrays
