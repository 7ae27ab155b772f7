"""All that one view draws on the photo."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from workbench.controller.session import Session
from workbench.explanation.maps import COST, RESIDUAL
from workbench.ui.canvas.face_layer import FaceLayer
from workbench.ui.canvas.map_layer import MapLayer
from workbench.ui.canvas.step_layer import StepLayer
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import ViewState

LACKS = {RESIDUAL: "AAM stage", COST: "ASM stage"}


class Scene:
    def __init__(self, session: Session, view: ViewState, faces: FaceLayer) -> None:
        self._session, self._view, self._faces = session, view, faces
        self.maps = MapLayer(session, view)
        self._steps = StepLayer(session, view, self.maps)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for layer in (self.maps.paint, self._steps.paint, self.maps.paint_peaks, self._paint_face):
            painter.save()
            layer(painter, viewport)
            painter.restore()

    def paint_handles(self, painter: QPainter, viewport: Viewport) -> None:
        """What lies above every other layer."""
        subject, view = self.maps.subject, self._view
        self._faces.paint_handles(painter, viewport, subject)
        chosen = list(self._session.cursor.selection)
        if chosen and (subject or view.options.fit_beside_truth) and view.truth is not None:
            marks.draw_truth(painter, viewport.to_view(view.truth[chosen]), 3.2)
        if subject and view.hovered is not None:
            marks.draw_cursor(painter, viewport.to_view(view.hovered))

    def _paint_face(self, painter: QPainter, viewport: Viewport) -> None:
        if subject := self.maps.subject:
            self._faces.paint_faintly(painter, viewport, subject.is_rival)
        else:
            self._faces.paint(painter, viewport)
        if note := self.note():
            corner, flags = viewport.rect.adjusted(22, 0, 0, -18), Qt.AlignmentFlag.AlignBottom
            marks.draw_plate(
                painter, painter.boundingRect(corner, flags, note).adjusted(-10, -6, 10, 6)
            )
            painter.drawText(corner, flags, note)

    def note(self) -> str:
        """Where the maps that are asked for are not to be had."""
        name, subject = self.maps.name, self.maps.subject
        fit = self._view.fit_of(subject is not None and subject.is_rival)
        lack = LACKS.get(name, f"{name} map")
        return f"This fit has no {lack}" if name and fit and self.maps.step is None else ""
