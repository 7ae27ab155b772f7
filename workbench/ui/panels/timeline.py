"""The stages of the fit and their iterations, to step or play through."""

from dataclasses import dataclass
from functools import partial
from itertools import groupby

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from workbench.ui import theme
from workbench.ui.view_state import ViewState, mean_trust
from workbench.ui.widgets import row, tool_button
from workbench.ui.window import Window

STEP_MS = 280
GAP = 6
STAGE_DOCKS = {"aam": "AAM", "asm": "ASM"}


@dataclass(frozen=True)
class Stage:
    title: str
    first: int  # its first step's place in the trace
    count: int
    trust: str


def install(window: Window) -> None:
    view, cursor = window.view, window.session.cursor
    add = partial(window.commands.add, "View/steps", enabled=lambda: cursor.face)
    timeline = Timeline(view)
    actions = (
        add("Previous step", lambda: timeline.step(-1), icon="skip-previous", keys="Z"),
        add("Play the stages", timeline.play_or_pause, icon="play", keys="S"),
        add("Next step", lambda: timeline.step(1), icon="skip-next", keys="X"),
    )
    timeline.playing_changed.connect(
        lambda playing: actions[1].setIcon(theme.icon("pause" if playing else "play"))
    )

    def show_stage_dock() -> None:
        title = STAGE_DOCKS.get(view.step.stage) if view.step else None
        if title and not window.docks[title].isHidden():
            window.docks[title].raise_()

    view.step_changed.connect(show_stage_dock)
    cursor.face_changed.connect(timeline.pause)
    footer = QFrame()
    footer.setProperty("role", "footer")
    footer.setLayout(row(row(*map(tool_button, actions), spacing=0), timeline, margin=6))
    window.centre.addWidget(footer)


class Timeline(QWidget):
    playing_changed = Signal(bool)

    def __init__(self, view: ViewState) -> None:
        super().__init__()
        self._view = view
        self.stages: list[Stage] = []
        self._timer = QTimer(self, interval=STEP_MS)
        self._timer.timeout.connect(self._play_on)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setToolTip(
            "Click or drag to see a stage; each cell is an iteration.\n"
            "The percentage is how far the stage's proposal was trusted."
        )
        view.changed.connect(self._read_trace)
        view.step_changed.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(300, 2 * self.fontMetrics().height() + 18)

    def step(self, by: int) -> None:
        self.pause()
        self._view.go_to_step(self._view.position + by)

    def play_or_pause(self) -> None:
        if self._timer.isActive():
            self.pause()
        elif self._view.trace:
            if self._view.step is None:
                self._view.go_to_step(0)
            self._timer.start()
            self.playing_changed.emit(True)

    def pause(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self.playing_changed.emit(False)

    def _play_on(self) -> None:
        self._view.go_to_step(self._view.position + 1)
        if self._view.step is None:
            self.pause()

    def _read_trace(self) -> None:
        stages, first = [], 0
        for title, group in groupby(self._view.trace, lambda step: step.title):
            steps = list(group)
            is_end = steps[0].stage in ("anchors", "result")
            stages.append(
                Stage(title, first, len(steps), "" if is_end else f"{mean_trust(steps[0]):.0%}")
            )
            first += len(steps)
        if stages != self.stages:
            self.stages = stages
            self.update()

    def spans(self) -> list[QRectF]:
        """Each stage's room: what its title needs, and a share of the rest."""
        wishes = [
            self.fontMetrics().horizontalAdvance(s.title) + s.count + GAP for s in self.stages
        ]
        spans, left = [], 0.0
        for wish in wishes:
            width = wish / sum(wishes) * (self.width() + GAP)
            spans.append(QRectF(left, 0, width - GAP, self.height()))
            left += width
        return spans

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for stage, span in zip(self.stages, self.spans(), strict=True):
                self._paint_stage(painter, stage, span)

    def _paint_stage(self, painter: QPainter, stage: Stage, span: QRectF) -> None:
        colours, here = theme.current(), self._view.position - stage.first
        title = self.fontMetrics().elidedText(
            stage.title, Qt.TextElideMode.ElideMiddle, round(span.width()) + GAP - 2
        )
        room, across = span.adjusted(-GAP / 2, 0, GAP / 2, 0), Qt.AlignmentFlag.AlignHCenter
        painter.setPen(QColor(colours.text if 0 <= here < stage.count else colours.muted))
        painter.drawText(room, across | Qt.AlignmentFlag.AlignTop, title)
        painter.setPen(QColor(colours.muted))
        painter.drawText(room, across | Qt.AlignmentFlag.AlignBottom, stage.trust)
        painter.setPen(Qt.PenStyle.NoPen)
        width = span.width() / stage.count
        for cell in range(stage.count):
            colour, half = (
                QColor(colours.line if cell > here else colours.accent),
                6 if cell == here else 3,
            )
            colour.setAlpha(130 if cell < here else 255)
            painter.setBrush(colour)
            left, gap = span.left() + cell * width, min(1.5, width / 4)
            painter.drawRoundedRect(
                QRectF(left, span.center().y() - half, width - gap, 2 * half), 2, 2
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pause()
        x = event.position().x()
        for stage, span in zip(self.stages, self.spans(), strict=True):
            if x < span.right() + GAP / 2 or stage is self.stages[-1]:
                cell = int((x - span.left()) / span.width() * stage.count)
                self._view.go_to_step(stage.first + min(max(cell, 0), stage.count - 1))
                return

    def wheelEvent(self, event: QWheelEvent) -> None:
        if turn := event.angleDelta().y():
            self.step(-1 if turn > 0 else 1)
