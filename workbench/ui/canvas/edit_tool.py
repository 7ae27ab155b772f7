"""The usual tool: select, and drag anchors, points and selections."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.ui.canvas.selection_box import SelectionBox, draw_frame
from workbench.ui.canvas.tool import Pointer, Tool
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import ViewState

# In widget pixels. A hand that shakes less than DRAG_START has clicked, and pins nothing.
POINT_REACH, CONTOUR_REACH, DRAG_START = 8, 5, 3
SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier

Shape = Qt.CursorShape
Move = Callable[[Pointer], None]


def wants_refit(view: ViewState, modifiers: Qt.KeyboardModifier) -> bool:
    return view.options.refit != bool(modifiers & CONTROL)


class EditTool(Tool):
    def __init__(self, session: Session, view: ViewState) -> None:
        self._session, self._view = session, view
        self._cursor, self._gestures = session.cursor, session.gestures
        # A press finds how a drag would begin; beginning gives what each move then does.
        self._pressed: tuple[Pointer, Callable[[Pointer], Move]] | None = None
        self._move: Move | None = None
        self._band: Floats | None = None  # two corners, in the image

    def press(self, pointer: Pointer) -> bool:
        begin = self._drag_at(pointer)
        self._pressed = (pointer, begin) if begin else None
        return begin is not None

    def drag(self, pointer: Pointer) -> None:
        if self._pressed and not self._move:
            start, begin = self._pressed
            if np.linalg.norm(pointer.view - start.view) >= DRAG_START:
                self._move = begin(start)
        if self._move:
            self._move(pointer)

    def release(self, pointer: Pointer) -> None:
        if self._move:
            self._gestures.end()
        else:
            self.click(pointer)
        self._forget()

    def cancel(self) -> None:
        if self._move:
            self._gestures.cancel()
        self._forget()

    def click(self, pointer: Pointer) -> None:
        point, extend = self.point_at(pointer), bool(pointer.modifiers & SHIFT)
        if point is not None and extend:
            self._cursor.toggle(point)
        elif point is not None:
            self._cursor.select([point])
        elif self._view.is_explaining:  # where a double click enlarges, and must keep the point
            self._choose_face_at(pointer)
        elif contour := self._contour_at(pointer):
            self._cursor.select(contour, extend)
        elif not (self._choose_face_at(pointer) or extend) and self._anchor_at(pointer) is None:
            self._cursor.select([])

    def hover(self, pointer: Pointer) -> Shape:
        box = self._box(pointer.viewport)
        if box and (handle := box.handle_at(pointer.view)):
            return Shape.SizeFDiagCursor if handle == "scale" else Shape.OpenHandCursor
        if self.point_at(pointer) is not None:
            return Shape.CrossCursor
        is_inside = (box and box.holds(pointer.view)) or self._anchor_at(pointer) is not None
        return Shape.SizeAllCursor if is_inside else Shape.ArrowCursor

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._band is not None:
            draw_frame(painter, *viewport.to_view(self._band))
        elif box := self._box(viewport):
            box.paint(painter)

    def point_at(self, pointer: Pointer) -> int | None:
        """The nearest point within reach, unless an anchor's centre is nearer."""
        points, anchors = self._view.shown_points, self._session.live.anchors
        if points is None or not len(points) or not self._view.options.points:
            return None
        distances = _distances(points, pointer)
        # Of points that lie on each other, as on closed lips, the selected one is meant.
        distances[list(self._cursor.selection)] -= 1
        nearest = int(distances.argmin())
        to_anchor = np.inf if anchors is None else _distances(anchors, pointer).min()
        return nearest if distances[nearest] <= min(POINT_REACH, to_anchor + 1) else None

    def _drag_at(self, pointer: Pointer) -> Callable[[Pointer], Move] | None:
        if self._session.live.face is None:
            return None
        if pointer.modifiers & SHIFT:
            return self._begin_band
        box = self._box(pointer.viewport)
        if box and (handle := box.handle_at(pointer.view)):
            return partial(self._begin_handle, handle, pointer.viewport.to_image(box.centre))
        if (point := self.point_at(pointer)) is not None:
            is_in_group = box and point in self._cursor.selection
            return self._begin_shift if is_in_group else partial(self._begin_point, point)
        if box and box.holds(pointer.view):
            return self._begin_shift
        anchor = self._anchor_at(pointer)
        return None if anchor is None else partial(self._begin_anchor, anchor)

    def _begin_anchor(self, which: int, start: Pointer) -> Move:
        self._gestures.begin_anchor(which)
        return self._follow(self._session.live.anchors, which, start)

    def _begin_point(self, point: int, start: Pointer) -> Move:
        self._cursor.select([point])
        move = self._follow(self._view.shown_points, point, start)
        self._gestures.begin_points([point], wants_refit(self._view, start.modifiers))
        return move

    def _follow(self, places: Floats | None, index: int, start: Pointer) -> Move:
        """What is grabbed keeps its offset from the cursor, so it does not jump."""
        offset = 0 if places is None else places[index] - start.image

        def move(pointer: Pointer) -> None:
            self.focus = pointer.image + offset
            self._gestures.move_to(self.focus)

        return move

    def _begin_shift(self, start: Pointer) -> Move:
        self._begin_selection(start)

        def move(pointer: Pointer) -> None:
            self.focus = pointer.image
            self._gestures.transform(pointer.image - start.image)

        return move

    def _begin_handle(self, handle: str, centre: Floats, start: Pointer) -> Move:
        self._begin_selection(start)

        def move(pointer: Pointer) -> None:
            change = complex(*(pointer.image - centre)) / complex(*(start.image - centre))
            if handle == "turn":
                self._gestures.transform(angle=float(np.angle(change)), centre=centre)
            else:
                self._gestures.transform(scale=max(change.real, 0.05), centre=centre)

        return move

    def _begin_selection(self, start: Pointer) -> None:
        refit = wants_refit(self._view, start.modifiers)
        self._gestures.begin_points(self._cursor.selection, refit)

    def _begin_band(self, start: Pointer) -> Move:
        before = self._cursor.selection if start.modifiers & CONTROL else ()

        def move(pointer: Pointer) -> None:
            self._band = np.sort([start.image, pointer.image], axis=0)
            if (points := self._view.shown_points) is not None:
                inside = ((self._band[0] <= points) & (points <= self._band[1])).all(axis=1)
                self._cursor.select([*before, *np.flatnonzero(inside)])

        return move

    def _forget(self) -> None:
        self._pressed = self._move = self._band = self.focus = None

    def _box(self, viewport: Viewport) -> SelectionBox | None:
        face, selection = self._session.live.face, list(self._cursor.selection)
        if face is None or len(selection) < 2 or self._view.step or not self._view.options.points:
            return None
        return SelectionBox.around(viewport.to_view(face.points[selection]))

    def _anchor_at(self, pointer: Pointer) -> int | None:
        if (anchors := self._session.live.anchors) is None or not self._view.options.points:
            return None
        distances = _distances(anchors, pointer)
        reach = marks.anchor_radius(pointer.viewport.to_view(anchors)) + 4
        return int(distances.argmin()) if distances.min() <= reach else None

    def _contour_at(self, pointer: Pointer) -> tuple[int, ...]:
        points, options = self._view.shown_points, self._view.options
        if points is None or not options.contours:
            return ()
        shown = pointer.viewport.to_view(points)
        gaps = [
            (_gap_to_line(line, pointer.view), contour)
            for contour in self._session.document.scheme.contours.values()
            for line in marks.contour_lines(shown, contour, options.smooth)
        ]
        gap, contour = min(gaps, default=(np.inf, ()))
        return contour if gap <= CONTOUR_REACH else ()

    def _choose_face_at(self, pointer: Pointer) -> bool:
        for index, face in enumerate(self._cursor.labels.faces):
            box = SelectionBox.around(pointer.viewport.to_view(face.points))
            if index != self._cursor.face_index and box and box.holds(pointer.view):
                self._cursor.choose_face(index)
                return True
        return False


def _distances(points: Floats, pointer: Pointer) -> Floats:
    distances = np.linalg.norm(pointer.viewport.to_view(points) - pointer.view, axis=1)
    return np.where(np.isnan(distances), np.inf, distances)


def _gap_to_line(line: Floats, place: Floats) -> float:
    along, to_place = np.diff(line, axis=0), place - line[:-1]
    shares = np.clip(np.vecdot(to_place, along) / np.vecdot(along, along).clip(1e-9), 0, 1)
    return float(np.linalg.norm(to_place - shares[:, None] * along, axis=1).min())
