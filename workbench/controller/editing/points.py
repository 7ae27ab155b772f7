"""Commands on the current face's points. Unless told otherwise they act on the selection."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from workbench.batch import faces
from workbench.controller.editing.arranging import runs_of, spaced_evenly
from workbench.controller.editing.cursor import Cursor
from workbench.controller.editing.live import LiveFit, PendingEdit
from workbench.controller.project.document import Document
from workbench.controller.project.models import Models
from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.attention import attention
from workbench.core.labels import Face, Source
from workbench.core.shape.geometry import carried
from workbench.core.shape.stroke import onto_stroke
from workbench.io.text import counted


class PointCommands:
    def __init__(self, document: Document, cursor: Cursor, live: LiveFit, models: Models) -> None:
        self._document, self._cursor, self._live, self._models = document, cursor, live, models
        self._visited: tuple[Face, int] | None = None  # where `select_doubtful` last went
        self._rank = 0

    def place(self, index: int, position: ArrayLike, refit: bool = True) -> None:
        """Put one point there by hand, be it missing or not."""
        if face := self._cursor.settled_face():
            self._place("Place a point", face, [index], np.array([position], float), refit)

    def unpin(self) -> None:
        """Hand points back to the model, imported and missing ones too."""
        if face := self._cursor.settled_face():
            chosen = faces.mask_of(face, self._cursor.selection) & faces.held_points(face)
            if chosen.any():
                face = faces.released(face, np.flatnonzero(chosen).tolist())
                self._live.apply(PendingEdit("Unpin", face, faces.free_points(face) | chosen))

    def toggle_hidden(self) -> None:
        if (face := self._cursor.settled_face()) and (chosen := self._placed_selection(face)):
            hide = not face.hidden[chosen].all()
            self._apply("Hide" if hide else "Unhide", faces.with_hidden(face, chosen, hide), True)

    def mark_missing(self, indices: Sequence[int] | None = None) -> None:
        """No fit fills these points in again, until they are placed or unpinned."""
        chosen = self._cursor.selection if indices is None else indices
        if (face := self._cursor.settled_face()) and chosen:
            nowhere = np.full((len(chosen), 2), np.nan)
            self._place("Mark as missing", face, chosen, nowhere)

    def space_evenly(self) -> None:
        if face := self._cursor.settled_face():
            contours = self._document.scheme.contours.values()
            places = spaced_evenly(face.points, contours, set(self._placed_selection(face)))
            if not places:
                raise WorkbenchError("Select three or more neighbouring points of a contour.")
            self._place("Space evenly", face, list(places), np.array(list(places.values())))

    def draw_contour(self, stroke: Floats, reach: float, refit: bool = True) -> str:
        """Put the contour that an (m, 2) stroke runs along onto it, and say what was done.

        Selected stretches of contours are the only ones considered, for this one stroke. A pin
        within `reach` of the stroke stays where it is.
        """
        scheme, face = self._document.scheme, self._cursor.settled_face()
        if face is None:
            return scheme.worded("There is no $face here to draw on.")
        contours, selection = scheme.contours.values(), set(self._cursor.selection)
        chosen = [run for contour in contours for run in runs_of(contour, selection)]
        pinned = set(np.flatnonzero(face.pinned).tolist())
        usual = self._models.model.shape.mean if self._models.model else None
        places = onto_stroke(
            stroke, face.points, chosen or contours, pinned, reach, usual, bool(chosen)
        )
        if not places:
            if chosen:
                return "Nothing moved: the stroke passes none of the selected points."
            return "Nothing moved. Click the contour that you mean, then draw it again."
        self._place("Draw a contour", face, list(places), np.array([*places.values()]), refit)
        self._cursor.select([])
        names = [
            name.replace("_", " ")
            for name, line in scheme.contours.items()
            if any(runs_of(line, places))
        ]
        return f"Pinned {counted(len(places), 'point')}{' of ' * bool(names)}{', '.join(names)}."

    def copy_from(self, source: Face, align: bool = True, text: str = "Copy points") -> None:
        """Take the selected points, or all if none is, from another face.

        With `align` they are carried from its anchors to this face's, where both have anchors.
        """
        scheme, face = self._document.scheme, self._cursor.settled_face()
        if len(source.points) != scheme.size:
            raise WorkbenchError("Those are the points of another scheme.")
        if face is None:
            return
        points: Floats = source.points
        start, end = (faces.known_anchors(one, scheme) for one in (source, face))
        if align and start is not None and end is not None:
            points = carried(points, start, end)
        wanted = self._cursor.selection or range(scheme.size)
        if chosen := [index for index in wanted if not source.missing[index]]:
            self._place(text, face, chosen, points[chosen])

    def select_doubtful(self) -> int | None:
        """Select the most doubtful point; asked again, the next most doubtful."""
        if (face := self._cursor.settled_face()) is None:
            return None
        doubt, candidates = face.uncertainty, ~face.missing & (face.sources != Source.PERSON)
        if doubt is None and self._live.fit:  # imported: where the model disagrees most
            doubt = np.linalg.norm(face.points - self._live.fit.points, axis=1)
        if doubt is None or not candidates.any():
            return None
        if fitter := self._models.fitter:
            doubt = doubt * attention(fitter.model, fitter.method)
        ranked = [int(index) for index in np.argsort(-doubt, kind="stable") if candidates[index]]
        goes_on = self._visited == (face, self._cursor.point)
        self._rank = (self._rank + 1) % len(ranked) if goes_on else 0
        self._visited = (face, ranked[self._rank])
        self._cursor.select([ranked[self._rank]])
        return ranked[self._rank]

    def _placed_selection(self, face: Face) -> list[int]:
        return [index for index in self._cursor.selection if not face.missing[index]]

    def _place(
        self, text: str, face: Face, indices: Sequence[int], points: Floats, refit: bool = False
    ) -> None:
        self._apply(text, faces.placed(face, indices, points, self._document.scheme), refit)

    def _apply(self, text: str, face: Face, refit: bool) -> None:
        self._live.apply(PendingEdit(text, face, faces.free_points(face) if refit else None))
