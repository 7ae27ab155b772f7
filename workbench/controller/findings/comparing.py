"""Another file's labels beside the project's. They are only taken over point by point."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.analysis.matching import same_faces, same_photos, unshared_cause
from workbench.controller.findings.population import Population
from workbench.controller.project.document import Changed
from workbench.controller.session import Session
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet
from workbench.core.shape.geometry import lengths, radius
from workbench.evaluation.truth import FaceRef
from workbench.io.formats.matching import in_scheme
from workbench.io.text import blamed

MOST_LISTED = 300


@dataclass(frozen=True)
class Disagreement:
    face: FaceRef
    point: int
    pixels: float
    share: float  # of the face's radius


class Comparison(QObject):
    changed = Signal()

    def __init__(self, session: Session, population: Population) -> None:
        super().__init__()
        self._session, self._population = session, population
        self.name = ""
        self._theirs: dict[Path, tuple[Face, ...]] = {}  # by our photos
        self._points = session.document.scheme.names
        session.document.when(Changed.PROJECT, self.clear)
        session.document.when(Changed.SETUP, self._clear_if_renumbered)

    def load(self, labels: LabelSet, source: Path) -> None:
        with blamed(source):
            labels = in_scheme(labels, self._session.document.scheme).only(
                lambda f: not f.missing.all()
            )
        theirs, ours = (
            [i.path for i in each.images] for each in (labels, self._population.labels())
        )
        if not (twins := same_photos(theirs, ours)):
            cause = unshared_cause(theirs, ours)
            raise WorkbenchError(f"{source}: shares no photo with this project{cause}")
        self._theirs = {
            twins[each.path]: each.faces for each in labels.images if each.path in twins
        }
        self.name, self._points = source.name, labels.scheme.names
        self.changed.emit()

    def clear(self) -> None:
        self.name, self._theirs = "", {}
        self.changed.emit()

    @property
    def theirs(self) -> Face | None:
        """Their labels of the current face."""
        cursor = self._session.cursor
        if cursor.image is None or not self._theirs:
            return None
        offered = self._theirs.get(self._session.document.path_of(cursor.image), ())
        pairs = same_faces(cursor.labels.faces, offered)
        return offered[pairs[cursor.face_index]] if cursor.face_index in pairs else None

    def disagreements(self) -> tuple[int, list[Disagreement]]:
        """How many faces both have, and the points that differ most for their face's size."""
        rows = [
            (
                FaceRef(image.path, own),
                image.faces[own].points,
                self._theirs[image.path][other].points,
            )
            for image in (self._population.labels().images if self._theirs else ())
            for own, other in same_faces(image.faces, self._theirs.get(image.path, ())).items()
        ]
        if not rows:
            return 0, []
        pixels = np.nan_to_num([lengths(ours - theirs) for _, ours, theirs in rows])
        sizes = np.array([radius(theirs[~np.isnan(theirs[:, 0])]) for *_, theirs in rows])
        shares = pixels / sizes[:, None].clip(1e-9)
        worst = zip(
            *np.unravel_index(np.argsort(-shares, axis=None)[:MOST_LISTED], shares.shape),
            strict=True,
        )
        return len(rows), [
            Disagreement(
                rows[row][0], int(point), float(pixels[row, point]), float(shares[row, point])
            )
            for row, point in worst
            if shares[row, point] > 1e-6
        ]

    def take_over(self) -> None:
        """The selected points go to where they have them, as one undo step."""
        if (theirs := self.theirs) and self._session.cursor.selection:
            self._session.points.copy_from(theirs, align=False, text="Take over a point")

    def _clear_if_renumbered(self) -> None:
        if self._session.document.scheme.names != self._points:
            self.clear()
