"""The scheme editor's photo, with the draft drawn on it."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from workbench.controller.teach.draft import Placing
from workbench.controller.teach.scheme_editing import SchemeEditing
from workbench.core.arrays import Floats
from workbench.ui.canvas.photo_view import PhotoView
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.teach.editor_tools import CurveTool, MirrorTool, OuterTool, SlidingTool

NAME_OFFSET = 6
MOST_NAMED = 25  # more names hide each other, and only the selected points' are drawn


class DraftView(PhotoView):
    typed = Signal(object)  # the key event of a letter, which begins a name

    def __init__(self, editing: SchemeEditing) -> None:
        super().__init__()
        self._editing = editing
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Photo")
        self.layers.append(self._paint_draft)
        editing.changed.connect(self.update)
        editing.selection_changed.connect(self.update)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().strip() and event.text().isprintable():
            self.typed.emit(event)
        else:
            super().keyPressEvent(event)

    def _paint_draft(self, painter: QPainter, viewport: Viewport) -> None:
        draft, selection = self._editing.draft, self._editing.selection
        outline, points = draft.outline, viewport.to_view(draft.places)
        marks.draw_contours(painter, points, outline, marks.pen(marks.MODEL, 1.4))
        if isinstance(self.tool, MirrorTool):
            self._paint_pairs(painter, points)
        elif isinstance(self.tool, OuterTool):
            marks.draw_rings(painter, points[list(outline.outer)], marks.PEAK, 7)
        elif isinstance(self.tool, CurveTool | SlidingTool):
            marks.draw_rings(painter, points[list(draft.sliding)], marks.PEAK, 7)
        for group in filter(None, outline.anchors):
            members = points[list(group)]
            centre = members.mean(axis=0, keepdims=True)
            spokes = marks.pen(marks.GHOST, 1, Qt.PenStyle.DotLine)
            marks.draw_segments(painter, members, np.broadcast_to(centre, members.shape), spokes)
            marks.draw_anchors(painter, centre, 18)
        placings = np.array([point.placing for point in draft.points], object)
        marks.draw_rings(painter, points[placings == Placing.GUESSED], marks.MISSING, 3)
        marks.draw_dots(painter, points[placings == Placing.LABELLED], marks.MODEL, 3.2)
        marks.draw_dots(painter, points[placings == Placing.CLICKED], marks.PIN, 3.6)
        marks.draw_rings(painter, points[selection], "white", 9)
        others = range(outline.size) if outline.size <= MOST_NAMED else ()
        clear = [i for i in others if _leaves_others_clear(painter, points, i, outline.names[i])]
        named = sorted({*clear, *selection[:MOST_NAMED]})
        marks.draw_names(painter, points[named], [outline.names[i] for i in named], NAME_OFFSET)

    def _paint_pairs(self, painter: QPainter, points: Floats) -> None:
        twins = [point.twin for point in self._editing.draft.points]
        pairs = {index: twin for index, twin in enumerate(twins) if twin is not None}
        firsts = [index for index, twin in pairs.items() if index < twin]
        stroke = marks.pen(marks.RIVAL, 1.2, Qt.PenStyle.DashLine)
        marks.draw_segments(painter, points[firsts], points[[pairs[i] for i in firsts]], stroke)
        marks.draw_rings(painter, points[list(pairs)], marks.RIVAL, 6)


def _leaves_others_clear(painter: QPainter, points: Floats, index: int, name: str) -> bool:
    metrics = painter.fontMetrics()
    size = np.array([metrics.horizontalAdvance(name), metrics.height()]) + 2 * NAME_OFFSET
    offsets = (points - points[index]) * [1, -1]
    return not ((offsets > 0) & (offsets < size)).all(axis=1).any()
