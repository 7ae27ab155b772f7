"""Words on the canvas: what the colours mean, what to do next, and why there is no fit."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.controller.session import Session
from workbench.core.labels import Source
from workbench.ui.canvas.map_layer import MapLayer
from workbench.ui.drawing import heat, marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import ViewState

Align = Qt.AlignmentFlag
SOURCES = {
    Source.MODEL: "Point of the model",
    Source.IMPORT: "Imported point",
    Source.PERSON: "Point that you placed",
}


class Captions:
    def __init__(self, session: Session, view: ViewState, maps: MapLayer) -> None:
        self._session, self._view, self._maps = session, view, maps
        # Other layers' lines of legend.
        self.further: list[Callable[[], list[tuple[str, str]]]] = []

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        self.paint_prompt(painter, viewport, self.message())
        if self._maps.subject:  # Explain has one key for all its views.
            return
        if legend := self.legend():
            _paint_legend(painter, legend)
        if overlay := self._maps.overlay:
            title = f"{overlay.name.capitalize()} map · {overlay.step.title}"
            self._paint_colour_bar(painter, self.bar_rect(viewport), title)

    def message(self) -> str:
        session = self._session
        if problem := session.live.problem:
            return f"No fit: {problem}"
        is_searching = session.search.busy and not session.cursor.face
        return session.document.scheme.worded("Looking for $faces…") if is_searching else ""

    def legend(self) -> list[tuple[str, str]]:
        """A colour and a text for each kind of mark, where more is drawn than the labels."""
        view, live, overlay = self._view, self._session.live, self._maps.overlay
        lines = [line for more in self.further for line in more()]
        if live.fit and view.truth is not None and view.options.fit_beside_truth:
            lines.insert(0, (marks.PROPOSAL, "The model's own fit"))
        if overlay and len(overlay.peaks):
            lines.append((marks.PEAK, "The map's peak"))
        if not (lines and live.face):
            return lines
        sources = set(live.face.sources[~live.face.missing].tolist())
        return [(marks.SOURCE_COLOURS[s], SOURCES[s]) for s in Source if s in sources] + lines

    @staticmethod
    def bar_rect(viewport: Viewport) -> QRectF:
        return QRectF(12, viewport.height - 72, 240, 60)

    def _paint_colour_bar(self, painter: QPainter, plate: QRectF, title: str) -> None:
        options, inside = self._view.options, plate.adjusted(10, 6, -10, -5)
        marks.draw_plate(painter, plate)
        ramp = QRectF(inside.left(), inside.center().y() - 4, inside.width(), 8)
        painter.drawImage(ramp, heat.ramp(options.colours))
        painter.drawText(inside, Align.AlignTop | Align.AlignLeft, title)
        if reading := self._maps.reading(self._view.hovered):
            painter.drawText(inside, Align.AlignBottom | Align.AlignHCenter, reading)
        else:
            painter.setOpacity(0.75)
            painter.drawText(inside, Align.AlignBottom | Align.AlignLeft, heat.low_end(options.log))
            painter.drawText(inside, Align.AlignBottom | Align.AlignRight, "peak")

    @staticmethod
    def paint_prompt(painter: QPainter, viewport: Viewport, text: str) -> None:
        if text:
            flags = Align.AlignHCenter | Qt.TextFlag.TextWordWrap
            rect = painter.boundingRect(viewport.rect.adjusted(30, 22, -30, 0), flags, text)
            marks.draw_plate(painter, rect.adjusted(-14, -9, 14, 9))
            painter.drawText(rect.adjusted(-1, 0, 1, 0), flags, text)


def _paint_legend(painter: QPainter, lines: list[tuple[str, str]]) -> None:
    metrics = painter.fontMetrics()
    height, width = metrics.height() + 3, max(metrics.horizontalAdvance(text) for _, text in lines)
    marks.draw_plate(painter, QRectF(12, 12, width + 38, height * len(lines) + 12))
    for number, (colour, text) in enumerate(lines):
        line = QRectF(40, 18 + number * height, width + 2, height)
        painter.setPen(QColor("white"))
        painter.drawText(line, Align.AlignVCenter, text)
        marks.draw_sample(painter, colour, np.array([[27, line.center().y()]]))
