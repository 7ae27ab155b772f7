"""The canvas: the open photo with its faces and maps."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
)
from PySide6.QtWidgets import QMenu, QWidget

from workbench.controller.project.document import Changed
from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.ui.canvas.anchor_tool import AnchorTool
from workbench.ui.canvas.captions import Captions
from workbench.ui.canvas.edit_tool import EditTool, wants_refit
from workbench.ui.canvas.face_layer import FaceLayer
from workbench.ui.canvas.loupe import paint_loupe
from workbench.ui.canvas.photo_view import PhotoView
from workbench.ui.canvas.scene import Scene
from workbench.ui.canvas.tool import Pointer, Tool
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import ViewState
from workbench.ui.widgets import menu_text

ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
FINE_NUDGE = 0.2
PAN_STEP = 40
# Each fit that arrives passes on the latest move; a slow fit holds one back at most this long.
MOVE_MS = 60
NOTHING_OPEN = (
    "Drop photos, a clip, a folder, label files or a project here,\n"
    "or open them from the File menu."
)


class Canvas(PhotoView):
    def __init__(self, session: Session, view: ViewState, menu_actions: list[QAction]) -> None:
        super().__init__()
        self._session, self._view = session, view
        self.menu_actions = menu_actions
        self.twins: list[QWidget] = []  # other views of the same, which are repainted with it
        self.faces = FaceLayer(session, view)
        self.scene = Scene(session, view, self.faces)
        self.maps = self.scene.maps
        self._edit_tool = EditTool(session, view)
        self._anchor_tool = AnchorTool(session, self, self.leave_tool)
        self._chosen_tool: Tool | None = None
        self._awaits_face = False  # zoom to it when it comes, unless the user has zoomed
        self._framed_reel: object = None
        self._unsent: Pointer | None = None
        self._pace = QTimer(self, singleShot=True, interval=MOVE_MS)
        self._pace.timeout.connect(self._send_move)
        self.captions = Captions(session, view, self.maps)
        self.layers += [self.scene.paint, self.captions.paint]
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Photo")
        session.photos.changed.connect(self._show_photo)
        session.cursor.face_changed.connect(self._follow_face)
        session.live.face_changed.connect(self._show_face)
        session.live.fit_changed.connect(self._send_move, Qt.ConnectionType.QueuedConnection)
        session.document.when(Changed.PROJECT, self.leave_tool)
        session.document.when(Changed.SETUP, self._await_other_points)
        for signal in (
            session.search.busy_changed,
            session.cursor.labels_changed,
            session.models.changed,
        ):
            signal.connect(self._pick_tool)
        view.changed.connect(self._follow_view)
        self.hovered.connect(self._share_cursor)
        self._show_photo()

    def use_tool(self, tool: Tool | None) -> None:
        """Give the mouse to a tool until Escape, or until None gives it back."""
        self._chosen_tool = tool
        self._pick_tool()
        self.setFocus()

    def leave_tool(self) -> None:
        self._chosen_tool = None
        self._pick_tool()

    def ask_for_anchors(self) -> None:
        self.use_tool(self._anchor_tool)

    def frame_face(self) -> None:
        if (points := self._face_extent()) is not None:
            self.frame(points, 0.14)

    def reveal_selected(self) -> None:
        """Pan to the point in focus if it is out of sight."""
        points, index = self._view.shown_points, self._session.cursor.point
        if points is not None and index is not None and not self._shows(points[[index]]):
            x, y = points[index].tolist()
            self.set_viewport(replace(self.viewport, x=x, y=y))

    def update(self) -> None:  # type: ignore[override]
        super().update()
        for twin in self.twins:
            twin.update()

    @property
    def _is_fitting_a_drag(self) -> bool:
        """Then whatever the UI thread does, it takes from the fit: they share the interpreter."""
        return self.dragging and self._session.live.worker.busy

    def drag_to(self, pointer: Pointer) -> None:
        self._unsent = pointer
        if not (self._is_fitting_a_drag and self._pace.isActive()):
            self._send_move()

    def _send_move(self) -> None:
        pointer, self._unsent = self._unsent, None
        if pointer:
            self._pace.start()
            super().drag_to(pointer)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._send_move()
        super().mouseReleaseEvent(event)

    def _follow_view(self) -> None:
        self.is_dimmed = self._view.is_explaining
        self.update()

    def paint_tool(self, painter: QPainter, viewport: Viewport) -> None:
        self.scene.paint_handles(painter, viewport)
        super().paint_tool(painter, viewport)
        if self.tool:
            self.captions.paint_prompt(painter, viewport, self.tool.hint)
        has_loupe = self._view.options.loupe and not self._view.is_explaining
        focus = self.tool.focus if self.tool and has_loupe else None
        if focus is not None and self.photo:
            paint_loupe(painter, viewport, self.photo, self.tone, focus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape:
            self.escape()
        elif key in ARROWS and not self.dragging:
            self._nudge(*ARROWS[key], event.modifiers())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        cursor, session = self._session.cursor, self._session
        if self.dragging or cursor.face is None:
            return
        pointer = self.pointer_at(QPointF(event.pos()), event.modifiers())
        under = self._edit_tool.point_at(pointer)
        if under is not None and under not in cursor.selection:
            cursor.select([under])
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if under is None and (index := cursor.point) is not None:
            name, refit = menu_text(session.document.scheme.names[index]), self._view.options.refit
            menu.addAction(
                f"Place point {name} here",
                lambda: session.points.place(index, pointer.image, refit),
            )
        menu.addActions(self.menu_actions)
        menu.popup(event.globalPos())

    def escape(self) -> None:
        if self.dragging and self.tool:
            self.dragging = False
            self.tool.cancel()
        elif self._chosen_tool:
            self.leave_tool()
        elif self.tool is self._anchor_tool:
            self._anchor_tool.cancel()
        elif self._view.step:
            self._view.show_result()
        elif self._view.is_explaining and self._view.options.enlarged:
            self._view.set(enlarged="")
        else:
            self._session.cursor.select([])
        self.update()

    def _nudge(self, x: int, y: int, modifiers: Qt.KeyboardModifier) -> None:
        if self._session.cursor.selection:
            step = FINE_NUDGE if modifiers & Qt.KeyboardModifier.ShiftModifier else 1
            self._session.gestures.nudge(x * step, y * step, wants_refit(self._view, modifiers))
        else:
            self.set_viewport(self.viewport.panned(QPointF(-x, -y) * PAN_STEP))

    def _pick_tool(self) -> None:
        session = self._session
        needs_face = session.search.needs_clicks and session.models.model is not None
        tool = self._chosen_tool or (self._anchor_tool if needs_face else self._edit_tool)
        if tool is not self.tool:
            old, self.tool, self.dragging = self.tool, tool, False
            if old:
                old.cancel()
        self.update()

    def _show_photo(self) -> None:
        session = self._session
        photo, image = session.photos.current, session.cursor.image
        self.placeholder = NOTHING_OPEN if image is None else ""
        if image is not None and session.monitor.problem(image) and not session.cursor.face:
            self.placeholder = "This photo cannot be shown."
        reel = session.cursor.reel and (session.document.opening, session.cursor.reel.rows)
        if reel and reel == self._framed_reel:  # from frame to frame the view stays
            self.photo = photo
        else:
            self.set_photo(photo)
            self._awaits_face, self._framed_reel = not reel, reel if photo else None
        self._anchor_tool.cancel()
        self._pick_tool()
        self._show_face()

    def _follow_face(self) -> None:
        points = self._face_extent()
        if points is not None and not self._shows(points):
            self.frame_face()

    def _show_face(self) -> None:
        """A photo's first face is zoomed to as it comes; one placed point by point never is."""
        face = self._session.cursor.face
        if self._awaits_face and face and not face.missing.all():
            self._awaits_face = False
            self.frame_face()
        self.update()

    def _await_other_points(self) -> None:
        """Another scheme's points may reach farther."""
        if (face := self._session.cursor.face) and face.missing.all():
            self._awaits_face = True

    def set_viewport(self, viewport: Viewport) -> None:
        self._awaits_face = False
        super().set_viewport(viewport)

    def _face_extent(self) -> Floats | None:
        face = self._session.cursor.face
        if face is None or (~face.missing).sum() < 3:
            return None
        return face.points[~face.missing]

    def _shows(self, points: Floats) -> bool:
        x, y = self.viewport.to_view(points).T
        return not np.any((x < 0) | (y < 0) | (x > self.width()) | (y > self.height()))

    def _share_cursor(self, point: Floats | None) -> None:
        self._view.hover(None if self.dragging else point)
        if self.dragging:
            return
        if self._view.is_explaining:
            self.update()
        elif self._view.overlay:
            super().update(self.captions.bar_rect(self.viewport).toAlignedRect())
