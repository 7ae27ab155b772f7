"""Adding a face with a click on each anchor."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.ui.canvas.tool import Pointer, Tool
from workbench.ui.dialogs import reporting
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport


class AnchorTool(Tool):
    def __init__(self, session: Session, parent: QWidget, done: Callable[[], None]) -> None:
        self._session, self._parent, self._done = session, parent, done
        self._first: Floats | None = None

    @property
    def hint(self) -> str:  # type: ignore[override]
        scheme, labels = self._session.document.scheme, self._session.cursor.labels
        is_first = self._first is None
        is_empty = is_first and labels.searched and not labels.faces and not labels.deleted
        lack = f"No {scheme.noun} was found. " if is_empty else ""
        if not self._wants_eyes:
            group = [scheme.names[index] for index in scheme.anchors[0 if is_first else 1]]
            where = "point" if len(group) == 1 else "the centre of points"
            which = "first" if is_first else "second"
            return f"{lack}Click the {which} anchor: {where} {', '.join(group)}"
        if not is_first:
            return "Now click the other eye"
        return f"{lack}Click each eye to add {scheme.noun.indefinite}"

    @property
    def _wants_eyes(self) -> bool:
        """A face's anchors are its eyes, unless their points are named as something else."""
        scheme = self._session.document.scheme
        names = [scheme.names[index].lower() for group in scheme.anchors for index in group]
        return scheme.face and all(n.isdigit() or "eye" in n or "pupil" in n for n in names)

    def click(self, pointer: Pointer) -> None:
        if self._first is None:
            self._first = pointer.image
            return
        anchors, self._first = np.array([self._first, pointer.image]), None
        across, down = anchors[1] - anchors[0]
        # Eyes clicked from right to left are far more common than a face upside down.
        if self._wants_eyes and -across > abs(down):
            anchors = anchors[::-1]
        with reporting(self._parent):
            self._session.faces.add(anchors)
            self._done()

    def cancel(self) -> None:
        self._first = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._first is not None:
            marks.draw_anchors(painter, viewport.to_view(self._first[None]))
