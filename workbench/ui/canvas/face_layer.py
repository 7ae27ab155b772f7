"""Draws the photo's faces: the current one in full, the others faintly."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.controller.session import Session
from workbench.core.arrays import Floats, Mask
from workbench.core.labels import Face
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import ViewState
from workbench.video.reel import track_title

SMALLEST_MARK, LARGEST_MARK = 1.9, 3.4


class FaceLayer:
    def __init__(self, session: Session, view: ViewState) -> None:
        self._session, self._view = session, view
        self._radius = LARGEST_MARK

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if (shown := self._shown(viewport)) is None:
            return
        face, places, absent = shown
        self._paint_others(painter, viewport)
        self._paint_rivals(painter, viewport)
        points = np.where(absent[:, None], np.nan, places)
        self._paint_contours(painter, points, marks.MODEL)
        if self._view.options.uncertainty and self._view.step is None:
            _paint_uncertainty(painter, points, face, viewport.scale)
        self._radius = _marker_radius(points)
        if self._view.options.names:
            painter.save()
            font = painter.font()
            font.setPointSizeF(font.pointSizeF() * 0.8)
            painter.setFont(font)
            marks.draw_names(painter, places, self._session.document.scheme.names, 2)
            painter.restore()
        marks.draw_crosses(painter, places[absent], marks.MISSING, self._radius)
        marks.draw_markers(painter, points, face, ~face.pinned & ~absent, self._radius)

    def paint_handles(self, painter: QPainter, viewport: Viewport) -> None:
        """What follows the mouse without waiting for a fit: anchors, pins and the selection."""
        if (shown := self._shown(viewport)) is None:
            return
        (face, places, _), session, radius = shown, self._session, self._radius
        if (anchors := session.live.anchors) is not None:
            marks.draw_anchors(painter, viewport.to_view(anchors))
        marks.draw_markers(painter, places, face, face.pinned & ~face.missing, radius)
        marks.draw_rings(painter, places[list(session.cursor.selection)], "white", radius + 6.5)
        if (point := session.cursor.point) is not None:
            name = session.document.scheme.names[point]
            marks.draw_names(painter, places[[point]], [name], radius + 6)

    def _shown(self, viewport: Viewport) -> tuple[Face, Floats, Mask] | None:
        """The face, its points in the widget, and which of those are only a missing one's guess."""
        face, shown = self._session.live.face, self._view.shown_points
        if face is None or shown is None or not self._view.options.points or self._view.is_loading:
            return None
        face = self._session.pose.with_hidden(face)
        return face, viewport.to_view(shown), face.missing & (self._view.step is None)

    def _paint_contours(self, painter: QPainter, points: Floats, colour: str) -> None:
        if self._view.options.contours:
            scheme, smooth = self._session.document.scheme, self._view.options.smooth
            marks.draw_contours(painter, points, scheme, marks.pen(colour, 1.4), smooth)

    def _paint_others(self, painter: QPainter, viewport: Viewport) -> None:
        cursor = self._session.cursor
        for index, face in enumerate(cursor.labels.faces):
            if index != cursor.face_index and not face.missing.all():
                points = viewport.to_view(face.points)
                self._paint_contours(painter, points, "white")
                marks.draw_dots(painter, points, "white", 0.7 * _marker_radius(points))
                name = self._session.document.scheme.worded(f"$Face {index + 1}")
                name = track_title(face.track) if face.track else name
                marks.draw_names(painter, np.nanmin(points, axis=0)[None], [name])

    def _paint_rivals(self, painter: QPainter, viewport: Viewport) -> None:
        """Other answers for this face: a second method's, and the model's beside true labels."""
        live, truth = self._session.live, self._view.truth
        if self._view.step:
            return
        if live.comparison:
            points = viewport.to_view(live.comparison.points)
            self._paint_contours(painter, points, marks.RIVAL)
            marks.draw_dots(painter, points, marks.RIVAL)
        if live.fit and truth is not None and self._view.options.fit_beside_truth:
            points = viewport.to_view(live.fit.points)
            self._paint_contours(painter, points, marks.PROPOSAL)
            marks.draw_segments(painter, points, viewport.to_view(truth), marks.pen(marks.PROPOSAL))
            marks.draw_dots(painter, points, marks.PROPOSAL)


def _marker_radius(points: Floats) -> float:
    """Smaller where the points crowd, so that a small face can still be seen."""
    present = points[np.isfinite(points[:, 0])]
    if len(present) < 10:
        return LARGEST_MARK
    room = np.ptp(present, axis=0).max() / np.sqrt(len(present))
    return float(np.clip(room / 10, SMALLEST_MARK, LARGEST_MARK))


def _paint_uncertainty(painter: QPainter, points: Floats, face: Face, scale: float) -> None:
    if face.uncertainty is None:
        return
    radii = face.uncertainty * scale
    drawn = np.isfinite(points[:, 0]) & (radii > 4) & ~face.pinned
    painter.setPen(QColor(255, 255, 255, 110))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for (x, y), radius in zip(points[drawn].tolist(), radii[drawn].tolist(), strict=True):
        painter.drawEllipse(QPointF(x, y), radius, radius)
