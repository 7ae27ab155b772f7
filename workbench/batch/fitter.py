"""Fitting stored faces and whole photos, as the window and `workbench fit` both do it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.batch import faces
from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import Fit
from workbench.core.labels import Face
from workbench.core.model import Model
from workbench.core.object_maps import MOST_MISFIT, ObjectMaps
from workbench.core.pyramid import Pyramid
from workbench.core.response_maps import ResponseMaps
from workbench.core.scheme import Scheme
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import Similarity, is_mirror_image
from workbench.io.project.records import ImageLabels
from workbench.io.responses import ResponseFolder


@dataclass(frozen=True, eq=False)
class Fitter:
    """A model with the way in which it is used."""

    model: Model
    method: str = DEFAULT_METHOD
    settings: FitSettings = field(default_factory=FitSettings)
    responses: ResponseFolder | None = None  # another network's maps, in place of the model's own

    @property
    def can_find(self) -> bool:
        return self.model.can_find or self.responses is not None

    @property
    def methods(self) -> tuple[str, ...]:
        return (DEFAULT_METHOD,) if self.responses else self.model.methods

    def maps_of(self, photo: Pyramid) -> ResponseMaps | None:
        return self.responses.maps_of(photo, self.model.scheme.size) if self.responses else None

    def anchors_for(self, face: Face) -> Floats | None:
        """The face's own; or else those of the mean shape, laid over the points that it has."""
        scheme, mean = self.model.scheme, self.model.shape.mean
        anchors, known = faces.known_anchors(face, scheme), ~face.missing
        if anchors is not None or known.sum() < 2:
            return anchors
        pose = Similarity.between(mean[known], face.points[known], None, bool(self.side_of(face)))
        return pose(scheme.anchors_of(mean))

    def anchor_fault(self, anchors: Floats, photo: Pyramid) -> str | None:
        pipeline = self.model.pipeline(self.method, on_responses=self.responses is not None)
        return self.model.anchor_fault(anchors, photo, pipeline)

    def side_of(self, face: Face) -> bool | None:
        """Whether it is a mirror image, by a person's points if they are enough to tell."""
        held = faces.held_points(face) & ~face.missing
        known = held if held.sum() > 2 else ~face.missing
        if not self.model.scheme.is_handed or known.sum() < 3:
            return None
        return bool(is_mirror_image(face.points[known], self.model.shape.mean[known]))

    def fit(
        self,
        photo: Pyramid,
        face: Face,
        trace: bool = False,
        previous: Estimate | None = None,
        anchor_error: float | None = None,
    ) -> Fit:
        anchors = self.anchors_for(face)
        if anchors is None:
            raise WorkbenchError("a fit needs the two anchors, or two points")
        hidden = tuple(np.flatnonzero(face.hidden).tolist())
        pins, maps = faces.pins_of(face), self.maps_of(photo)
        own = _maps_that_place(face, maps, photo) if maps else None
        return self.model.fit(
            photo,
            None if own else anchors,
            pins,
            self.method,
            trace,
            hidden=hidden,
            settings=self.settings,
            mirrored=None if own else self.side_of(face),
            previous=previous,
            anchor_error=anchor_error,
            responses=own or maps,
        )

    def find(self, photo: Pyramid, known: Sequence[Fit] = ()) -> list[Fit]:
        from workbench.io.detection import find_faces

        maps = self.maps_of(photo)
        return find_faces(photo, self.model, self.method, self.settings, known, responses=maps)

    def search(self, photo: Pyramid, labels: ImageLabels) -> ImageLabels:
        """With the faces that the photo shows and the labels lack."""
        if not self.can_find:
            return labels
        fits = self.find(photo)
        found = with_new_faces(labels, (fit.to_face() for fit in fits), self.model.scheme)
        return replace(found, searched=True)

    def complete(
        self, photo: Pyramid, labels: ImageLabels, refit: bool = False
    ) -> tuple[ImageLabels, list[str]]:
        """Add what the labels lack; with `refit`, also place anew all that a model placed.

        Also returns why any face could not be fitted.
        """
        if self._needs_search(labels, refit):
            return self.search(photo, labels), []
        done, faults = [], []
        for face in labels.faces:
            try:
                is_due = self._needs_fit(face, refit)
                done.append(faces.with_fit(face, self.fit(photo, face)) if is_due else face)
            except WorkbenchError as error:
                done.append(face)
                faults.append(str(error))
        return replace(labels, faces=tuple(done)), faults

    def has_work(self, labels: ImageLabels, refit: bool = False) -> bool:
        """Whether `complete` has anything to do."""
        return self._needs_search(labels, refit) or any(
            self._needs_fit(f, refit) for f in labels.faces
        )

    def _needs_search(self, labels: ImageLabels, refit: bool) -> bool:
        # A taught finder may since have learned more, or been told to look more widely.
        may_differ = self.model.has_taught_finder or self.responses is not None
        again = refit and may_differ and not labels.deleted
        return self.can_find and not labels.faces and (again or not labels.searched)

    def _needs_fit(self, face: Face, refit: bool) -> bool:
        is_due = faces.free_points(face).any() if refit else faces.is_blank(face)
        return bool(is_due) and self.anchors_for(face) is not None


def _maps_that_place(face: Face, maps: ResponseMaps, photo: Pyramid) -> ObjectMaps | None:
    """A face that only a model has placed takes even its anchors from maps that are of it alone."""
    if not faces.is_bare_fit(face):
        return None
    nearest = maps.nearest(photo.image.shape, face.points)
    return nearest if nearest.misfit(face.points) < MOST_MISFIT else None


def with_new_faces(labels: ImageLabels, offered: Iterable[Face], scheme: Scheme) -> ImageLabels:
    """Add the offered faces, but for those that the labels hold or a person deleted."""
    taken = [*(faces.place_of(face, scheme) for face in labels.faces), *labels.deleted]
    new = [f for f in offered if faces.nearest_place(faces.place_of(f, scheme), taken) is None]
    return replace(labels, faces=(*labels.faces, *new))
