"""Words on the canvas: what the colours mean, what to do next, and why there is no fit."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.core.labels import Source
from workbench.ui.canvas.map_layer import MapLayer
from workbench.ui.canvas.step_layer import NORMAL
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import ViewState, mean_trust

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
        if legend := self.legend():
            _paint_legend(painter, legend)
        self.paint_prompt(painter, viewport, self.message())
        if note := self.map_note():
            corner, flags = viewport.rect.adjusted(22, 0, 0, -18), Qt.AlignmentFlag.AlignBottom
            marks.draw_plate(
                painter, painter.boundingRect(corner, flags, note).adjusted(-10, -6, 10, 6)
            )
            painter.drawText(corner, flags, note)

    def map_note(self) -> str:
        """In place of the colour bar, where the chosen maps are not to be had."""
        view, name = self._view, self._view.overlay
        is_lacking = name and self._session.live.fit and view.step_with(name) is None
        return f"This fit has no {name} maps" if is_lacking else ""

    def message(self) -> str:
        session = self._session
        if problem := session.live.problem:
            return f"No fit: {problem}"
        is_searching = session.search.busy and not session.cursor.face
        return session.document.scheme.worded("Looking for $faces…") if is_searching else ""

    def legend(self) -> list[tuple[str, str]]:
        """A colour and a text for each kind of mark, where more is drawn than the labels."""
        lines, face = self._shapes(), self._session.live.face
        further = [line for more in self.further for line in more()]
        if not (self._maps.shows_peaks or further):
            return lines
        if not lines and face:
            sources = set(face.sources[~face.missing].tolist())
            lines = [
                (marks.SOURCE_COLOURS[each], SOURCES[each]) for each in Source if each in sources
            ]
        if self._maps.shows_peaks:
            further += [(marks.TRUTH, "Truth on the map")] * self._maps.shows_truth
            further.append((marks.PEAK, "The map's peak"))
        return lines + further

    def _shapes(self) -> list[tuple[str, str]]:
        view, live, method = self._view, self._session.live, self._session.models.method
        if step := view.step:
            if step.stage == "finder":
                found = (
                    "the anchors that it proposes"
                    if len(step.arrays["anchors"])
                    else "nothing here"
                )
                return [(marks.PROPOSAL, f"Finder · {found}")]
            if step.stage == "anchors":
                return [(marks.MODEL, "The mean shape on the anchors")]
            count = sum(other.title == step.title for other in view.trace)
            title = step.title + (
                f" · iteration {step.iteration + 1} of {count}" if count > 1 else ""
            )
            lines = [(marks.MODEL, title), (marks.GHOST, "The step before")]
            lines.append((marks.PROPOSAL, f"Its own proposal, {self._trust()}"))
            if "normals" in step.arrays:
                lines.append((NORMAL, "Normals"))
            if "base_points" in step.arrays:
                lines.append((marks.RIVAL, "The base model's points"))
            return lines
        lines = []
        if live.fit and view.truth is not None and view.options.fit_beside_truth:
            lines += [(marks.MODEL, "Labels"), (marks.PROPOSAL, method)]
        elif live.comparison:
            lines.append((marks.MODEL, method if view.truth is None else "Labels"))
        if live.comparison:
            lines.append((marks.RIVAL, str(live.compared_method)))
        return lines

    def _trust(self) -> str:
        step, point = self._view.trace[self._view.position], self._session.cursor.point
        if step.is_second_opinion:
            return "a second opinion that moves no point"
        if point is None:
            return f"trusted {mean_trust(step):.0%}"
        name = self._session.document.scheme.names[point]
        return f"trusted {step.trust[point]:.0%} at point {name}"

    @staticmethod
    def paint_prompt(painter: QPainter, viewport: Viewport, text: str) -> None:
        if text:
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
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
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, text)
        _paint_sample(painter, colour, np.array([[27, line.center().y()]]))


def _paint_sample(painter: QPainter, colour: str, at: Floats) -> None:
    sources = {each: source for source, each in marks.SOURCE_COLOURS.items()}
    if colour == marks.PEAK:
        marks.draw_peaks(painter, at, is_open=True, radius=6)
    elif colour == marks.TRUTH:
        marks.draw_truth(painter, at, 4)
    elif colour in sources:
        marks.draw_marker(painter, marks.placed(at)[0], sources[colour], hidden=False, radius=4)
    else:
        marks.draw_dots(painter, at, colour, 4)
