"""Draws the photo's faces: the current one in full, the others faintly."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from workbench.controller.session import Session
from workbench.core.arrays import Floats, Mask
from workbench.core.cache import Cache
from workbench.core.labels import Face, track_title
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import Subject, ViewState

SMALLEST_MARK, LARGEST_MARK, LINE_WIDTH = 1.9, 3.4, 1.4


class FaceLayer:
    def __init__(self, session: Session, view: ViewState) -> None:
        self._session, self._view = session, view
        self._radius = LARGEST_MARK
        self._faint = Cache[Hashable, QImage](2)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if (shown := self._shown(viewport)) is None:
            return
        face, places, absent = shown
        self._paint_others(painter, viewport)
        self._paint_own_fit(painter, viewport)
        points = np.where(absent[:, None], np.nan, places)
        # Less is drawn during a drag: it shows more of the photo, and leaves more time for fits.
        is_still = not self._session.live.is_editing
        self._paint_contours(painter, points, marks.MODEL, LINE_WIDTH if is_still else 1)
        if self._view.options.uncertainty and is_still:
            _paint_uncertainty(painter, points, face, viewport.scale)
        self._radius = _marker_radius(points)
        self._paint_names(painter, places)
        marks.draw_crosses(painter, places[absent], marks.MISSING, self._radius)
        marks.draw_markers(
            painter, points, self._with_hidden(face), ~face.pinned & ~absent, self._radius
        )

    def paint_faintly(self, painter: QPainter, viewport: Viewport, is_rival: bool) -> None:
        """The fit, so as not to hide the maps. It is drawn once for all the views that show it."""
        if (shown := self._shown(viewport, Subject("", is_rival))) is None:
            return
        places, ratio, view = shown[1], painter.device().devicePixelRatioF(), self._view
        if (fit := view.fit_of(is_rival)) and view.truth is not None and not view.step:
            places = viewport.to_view(fit.points)
        colour = marks.RIVAL if is_rival else marks.MODEL

        def draw() -> QImage:
            size = (viewport.rect.size() * ratio).toSize()
            sheet = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
            sheet.setDevicePixelRatio(ratio)
            sheet.fill(0)
            with QPainter(sheet) as own:
                own.setRenderHint(QPainter.RenderHint.Antialiasing)
                own.setFont(painter.font())
                self._paint_others(own, viewport)
                self._paint_contours(own, places, f"#80{colour[1:]}", marks.HAIRLINE)
                marks.draw_specks(own, places, colour, 0.6 * _marker_radius(places))
                self._paint_names(own, places)
            return sheet

        key = (places.tobytes(), colour, viewport, ratio, view.options, self._session.cursor.labels)
        painter.drawImage(0, 0, self._faint.obtain(key, draw))

    def paint_handles(self, painter: QPainter, viewport: Viewport, subject: Subject | None) -> None:
        """The anchors, the pins and the selection."""
        if (shown := self._shown(viewport, subject)) is None:
            return
        (face, places, _), session, radius = shown, self._session, self._radius
        if (anchors := session.live.anchors) is not None:
            painter.setOpacity(0.55 if subject else 1)
            marks.draw_anchors(painter, viewport.to_view(anchors))
            painter.setOpacity(1)
        if face.pinned.any():
            pins = viewport.to_view(face.points)
            marks.draw_markers(
                painter, pins, self._with_hidden(face), face.pinned & ~face.missing, radius
            )
        # A ring would hide the very peak that a single point's views are there to show.
        if not subject or len(session.cursor.selection) > 1:
            marks.draw_rings(painter, places[list(session.cursor.selection)], "white", radius + 6.5)
        if (point := session.cursor.point) is not None:
            name = session.document.scheme.names[point]
            if subject:
                marks.draw_dots(painter, places[[point]], "white", 2.6)
            marks.draw_names(painter, places[[point]], [name], 11 if subject else radius + 6)

    def _with_hidden(self, face: Face) -> Face:
        """By the pose of the face as it is stored, so that a drag need not fit one at each move."""
        turned = self._session.pose.with_hidden(self._session.cursor.face or face)
        return replace(face, hidden=face.hidden | turned.hidden)

    def _paint_names(self, painter: QPainter, places: Floats) -> None:
        if self._view.options.names:
            painter.save()
            font = painter.font()
            font.setPointSizeF(font.pointSizeF() * 0.8)
            painter.setFont(font)
            marks.draw_names(painter, places, self._session.document.scheme.names, 2)
            painter.restore()

    def _shown(
        self, viewport: Viewport, subject: Subject | None = None
    ) -> tuple[Face, Floats, Mask] | None:
        """The face, its points in the widget, and which of those are only a missing one's guess."""
        face, shown = self._session.live.face, self._view.shown_points
        if subject and subject.is_rival:
            shown = fit.points if (fit := self._session.live.comparison) else None
        if face is None or shown is None or not self._view.options.points or self._view.is_loading:
            return None
        return face, viewport.to_view(shown), face.missing & (self._view.step is None)

    def _paint_contours(
        self, painter: QPainter, points: Floats, colour: str, width: float = LINE_WIDTH
    ) -> None:
        if self._view.options.contours:
            scheme, smooth = self._session.document.scheme, self._view.options.smooth
            marks.draw_contours(painter, points, scheme, marks.pen(colour, width), smooth)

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

    def _paint_own_fit(self, painter: QPainter, viewport: Viewport) -> None:
        """The model's answer beside true labels."""
        live, truth = self._session.live, self._view.truth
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
