"""The active appearance model: project-out Gauss-Newton with a Gaussian prior on the shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from workbench.core.appearance import Appearance, Mesh
from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.geometry import Similarity, grid_transforms
from workbench.core.shape_model import POSE, ShapeModel, limited
from workbench.core.spread import Estimate
from workbench.core.stage import Proposal, Scene, Workings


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


@dataclass(frozen=True, eq=False)
class Aam:
    kind: ClassVar[str] = "aam"

    indices: Ints  # the points that it fits; the others stay where they are
    mesh: Mesh
    scales: tuple[AamScale, ...]  # coarse to fine
    iterations: int  # at each scale

    def run(self, scene: Scene, estimate: Estimate) -> Iterator[Proposal]:
        points = estimate.points
        costs: tuple[float, ...] = ()
        for scale in self.scales:
            for moved, cost, read_at, texture, residual in self._descend(scene, scale, points):
                points, costs = moved, (*costs, cost)
                show = partial(self._workings, scene, scale, read_at, texture, residual, costs)
                yield Proposal(points, show)

    def _descend(
        self, scene: Scene, scale: AamScale, points: Floats
    ) -> Iterator[tuple[Floats, float, Floats, Floats, Floats]]:
        look, own = scale.appearance, self.indices
        basis = scale.shape.basis()
        ignored = look.warp.weights[:, scene.hidden[own]].sum(axis=1) > 0.25
        seen, noise = self._own_measurements(scene, basis, scale.shape.slack)
        normal = scale.hessian_without(ignored) + seen.T @ (seen / noise[:, None])
        away = (points[own] - scale.shape.mean).ravel()
        parameters = away @ basis / (basis**2).sum(axis=0).clip(1e-12)

        for _ in range(scene.settings.iterations or self.iterations):
            read_at = points[own]
            texture = look.texture.read(scene.features, look.warp.weights @ read_at)
            difference = np.where(ignored[:, None], 0, texture - look.mean).ravel()
            residual = (difference - (look.modes @ difference) @ look.modes).reshape(texture.shape)
            residual[ignored] = 0
            pull = normal @ parameters - residual.ravel() @ scale.steepest_descent / look.noise
            pull += (scene.measured.misfit(points) / noise) @ seen
            prior = parameters[POSE:] @ parameters[POSE:] * look.noise
            cost = float((np.vdot(residual, residual) + prior) / residual.size)
            better = limited(normal + np.eye(len(normal)), pull, scene.settings.shape_limit)
            points = points.copy()
            points[own] += (basis @ (better - parameters)).reshape(-1, 2)
            parameters = better
            yield points, cost, read_at, texture, residual

    def _own_measurements(self, scene: Scene, basis: Floats, slack: float) -> tuple[Floats, Floats]:
        """What each parameter does to each measurement, and the measurements' variances."""
        whole = np.zeros((len(scene.hidden), 2, basis.shape[1]))
        whole[self.indices] = basis.reshape(len(self.indices), 2, -1)
        measured = scene.measured
        noise = measured.variances + slack * (measured.weights**2).sum(axis=1)
        return measured.applied_to(whole.reshape(-1, basis.shape[1])), np.repeat(noise, 2)

    def _workings(
        self,
        scene: Scene,
        scale: AamScale,
        points: Floats,
        texture: Floats,
        residual: Floats,
        costs: tuple[float, ...],
    ) -> Workings:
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
            "mesh_points": scene.features.to_image(self.mesh.vertices @ points),
            "mesh_triangles": self.mesh.triangles.copy(),
            "cost": np.array(costs),
            "indices": self.indices.copy(),
        }
        return {name: scene.maps(pictures[name][None], place, None) for name in pictures}, arrays
