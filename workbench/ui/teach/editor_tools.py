"""What a click on the photo does in each step of the scheme editor."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from workbench.controller.teach.draft import SchemeDraft
from workbench.controller.teach.scheme_editing import SchemeEditing
from workbench.core.arrays import Floats
from workbench.core.shape.geometry import lengths
from workbench.ui.canvas.edit_tool import DRAG_START, POINT_REACH
from workbench.ui.canvas.stroke_tool import DrawingTool
from workbench.ui.canvas.tool import Pointer, Tool
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport


class DraftTool(Tool):
    title = ""
    reach = 2 * POINT_REACH

    def __init__(self, editing: SchemeEditing) -> None:
        self._editing = editing
        self.begun: list[int] = []  # the points of a contour or pair that is under way

    def click(self, pointer: Pointer) -> None:
        if (index := self._point_at(pointer)) is None:
            self.cancel()
        else:
            self._choose(index)
            self._editing.select([index])

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        is_near = self._point_at(pointer) is not None
        return Qt.CursorShape.PointingHandCursor if is_near else Qt.CursorShape.ArrowCursor

    def cancel(self) -> None:
        self.begun = []

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        begun = self._editing.draft.places[self.begun[-1:]]
        marks.draw_rings(painter, viewport.to_view(begun), marks.PROPOSAL, 12)

    def _choose(self, index: int) -> None:
        pass

    def _point_at(self, pointer: Pointer) -> int | None:
        gaps = lengths(pointer.viewport.to_view(self._editing.draft.places) - pointer.view)
        gaps[self._editing.selection] -= 0.01  # of points on top of each other, the selected one
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= self.reach else None


class PointTool(DraftTool):
    title, reach = "Points", POINT_REACH
    hint = "Click to add a point, then type its name. Drag a point to move it; Delete removes it."
    _grabbed: tuple[int, Pointer] | None = None
    _dragged_to: Floats | None = None

    def click(self, pointer: Pointer) -> None:
        self._editing.change(lambda draft: draft.with_point(pointer.image))
        self._editing.select([self._editing.draft.outline.size - 1])

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        is_near = self._point_at(pointer) is not None
        return Qt.CursorShape.OpenHandCursor if is_near else Qt.CursorShape.CrossCursor

    def press(self, pointer: Pointer) -> bool:
        if (index := self._point_at(pointer)) is not None:
            self._grabbed = index, pointer
            self._editing.select([index])
        return index is not None

    def drag(self, pointer: Pointer) -> None:
        if self._grabbed:
            index, start = self._grabbed
            if self._dragged_to is not None or lengths(pointer.view - start.view) >= DRAG_START:
                self._dragged_to = self._editing.draft.places[index] + pointer.image - start.image

    def release(self, pointer: Pointer) -> None:
        grabbed, place = self._grabbed, self._dragged_to
        self.cancel()
        if grabbed and place is not None:
            self._editing.change(lambda draft: draft.moved(grabbed[0], place))

    def cancel(self) -> None:
        self._grabbed = self._dragged_to = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._dragged_to is not None:
            place = viewport.to_view(self._dragged_to[None])
            marks.draw_crosses(painter, place, marks.PIN, upright=True)


class AnchorGroupTool(DraftTool):
    def __init__(self, editing: SchemeEditing, side: int) -> None:
        super().__init__(editing)
        self._side, word = side, ("left", "right")[side]
        self.title = f"{word.capitalize()} anchor"
        self.hint = (
            f"Click the point, or the points, whose centre is the {word} anchor. Take two points"
            f" far apart, or on a face the eye on the {word} of the photo."
        )

    def _choose(self, index: int) -> None:
        self._editing.change(lambda draft: draft.toggled_anchor(self._side, index))


class ContourTool(DraftTool):
    title = "Contours"
    hint = (
        "Optional. Click points in their order along an edge. Click the first again to close the"
        " contour, or beside the points to end it."
    )
    _name: str | None = None

    def cancel(self) -> None:
        self.begun, self._name = [], None

    def _choose(self, index: int) -> None:
        closes = len(self.begun) > 2 and index == self.begun[0]
        if index in self.begun and not closes:
            self.cancel()
            return
        self.begun = line = [*self.begun, index]
        if len(line) > 1:
            self._editing.change(lambda draft: draft.with_contour(line, self._name))
            self._name = list(self._editing.draft.outline.contours)[-1]
        if closes:
            self.cancel()


class CurveTool(DrawingTool, DraftTool):
    title = "Curves"
    hint = (
        "Optional. Draw along an edge, then set how many points it has. Begin or end on a point"
        " to join the curve to it."
    )
    count, slides = 10, True
    # The latest curve: how to make it anew, and the draft that it gave.
    _latest: tuple[Callable[[], SchemeDraft], SchemeDraft] | None = None

    def take(self, stroke: Floats, pointer: Pointer) -> None:
        before, reach = self._editing.draft, 1.5 * POINT_REACH / pointer.viewport.scale
        self._make(lambda: before.with_curve(stroke, self.count, self.slides, reach), amends=False)

    def choose(self, count: int, slides: bool) -> None:
        """For the next curve, and for the latest if nothing else has been done since."""
        self.count, self.slides = count, slides
        if self._latest and self._latest[1] is self._editing.draft:
            self._make(self._latest[0], amends=True)

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def cancel(self) -> None:
        super().cancel()
        self._latest = None

    def _make(self, curve: Callable[[], SchemeDraft], amends: bool) -> None:
        before = self._editing.draft
        self._editing.change(lambda _: curve(), amends)
        if self._editing.draft is not before:
            self._latest = curve, self._editing.draft


class SlidingTool(DraftTool):
    title = "Sliding"
    hint = (
        "Optional. Click the points that a shape analysis may slide along their contour"
        " (semilandmarks). They are ringed."
    )

    def _choose(self, index: int) -> None:
        self._editing.change(lambda draft: draft.toggled_sliding(index))


class MirrorTool(DraftTool):
    title = "Mirror pairs"
    hint = (
        "Optional, for symmetric objects: each photo then teaches its mirror image too. Click a"
        " point and then its twin, or twice if it lies on the middle line."
    )

    def _choose(self, index: int) -> None:
        if not self.begun:
            self.begun = [index]
            return
        (first,), self.begun = self.begun, []
        self._editing.change(lambda draft: draft.paired(first, index))


class OuterTool(DraftTool):
    title = "Outer points"
    hint = (
        "Optional. Click the points on the object's outline, such as the jaw. The ASM stage fits"
        " these, and the AAM stage the rest."
    )

    def _choose(self, index: int) -> None:
        self._editing.change(lambda draft: draft.toggled_outer(index))
