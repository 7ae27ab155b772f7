"""The stages of the fit and their iterations, to step or play through."""

from dataclasses import dataclass
from functools import partial
from itertools import groupby

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from workbench.core.fitting.fit import Role, Step
from workbench.explanation.stages import fitted_points
from workbench.ui import theme
from workbench.ui.view_state import ViewState
from workbench.ui.widgets import row, tool_button
from workbench.ui.window import Window

STEP_MS = 280
GAP = 8
SECOND_OPINION = "second opinion"
TOP, BOTTOM = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom


@dataclass(frozen=True)
class TimelineStage:
    title: str
    first: int  # its first step's place in the trace
    count: int
    trust: str

    @property
    def weight(self) -> float:
        """For sharing out the room: the stages that decide the fit get most."""
        return 1 if self.trust == SECOND_OPINION else self.count

    @property
    def family(self) -> str:
        """Levels, such as Voting 1 and Voting 2, share one heading."""
        return self.title.rstrip("0123456789 ")


def timeline_row(window: Window) -> QBoxLayout:
    view, cursor = window.view, window.session.cursor
    add = partial(window.commands.add, "steps", enabled=lambda: cursor.face or view.trace)
    timeline = Timeline(view)
    actions = (
        add("Previous step", lambda: timeline.step(-1), icon="skip-previous", keys="Z"),
        add("Play the stages", timeline.play_or_pause, icon="play", keys="S"),
        add("Next step", lambda: timeline.step(1), icon="skip-next", keys="X"),
    )
    add("Back to the result", window.canvas.escape, keys="Esc", enabled=lambda: view.step)
    view.step_changed.connect(lambda: None if view.step else timeline.pause())
    timeline.playing_changed.connect(
        lambda playing: actions[1].setIcon(theme.icon("pause" if playing else "play"))
    )
    cursor.face_changed.connect(timeline.pause)
    return row(row(*map(tool_button, actions), spacing=0), timeline)


class Timeline(QWidget):
    playing_changed = Signal(bool)

    def __init__(self, view: ViewState) -> None:
        super().__init__()
        self._view = view
        self.stages: list[TimelineStage] = []
        self._timer = QTimer(self, interval=STEP_MS)
        self._timer.timeout.connect(self._play_on)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setToolTip(
            "Click or drag to see a stage; each cell is an iteration.\n"
            "The percentage is how far the stage's proposal was trusted.\n"
            "A second opinion moves no point."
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
        if not self._view.is_explaining:
            return
        stages, first = [], 0
        for title, group in groupby(self._view.trace, lambda step: step.title):
            steps = list(group)
            stages.append(TimelineStage(title, first, len(steps), _trust_text(steps[-1])))
            first += len(steps)
        if stages != self.stages:
            self.stages = stages
            self.update()

    def families(self) -> list[list[TimelineStage]]:
        return [list(group) for _, group in groupby(self.stages, lambda stage: stage.family)]

    def spans(self) -> dict[TimelineStage, QRectF]:
        """Each stage's room: what its heading or trust needs, and for each step a share more."""
        measure, families = self.fontMetrics().horizontalAdvance, self.families()
        needs = [
            max(measure(f[0].family), sum(measure(f"{each.trust} ") for each in f)) + GAP
            for f in families
        ]
        spans, left, spare = {}, 0.0, self.width() - sum(needs)
        for family, need in zip(families, needs, strict=True):
            steps = sum(stage.weight for stage in family) / sum(each.weight for each in self.stages)
            room = need + spare * (steps if spare > 0 else need / sum(needs))
            width = (room - GAP) / len(family)
            for number, stage in enumerate(family):
                spans[stage] = QRectF(left + GAP / 2 + number * width, 0, width - 2, self.height())
            left += room
        return spans

    def paintEvent(self, event: QPaintEvent) -> None:
        spans, position = self.spans(), self._view.position
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for family in self.families():
                first, last = family[0], family[-1]
                is_here = first.first <= position < last.first + last.count
                self._write(painter, spans[first] | spans[last], TOP, first.family, is_here)
                for stage in family:
                    here = position - stage.first
                    self._write(painter, spans[stage], BOTTOM, stage.trust, 0 <= here < stage.count)
                    _paint_cells(painter, spans[stage], stage.count, here)

    def _write(
        self, painter: QPainter, span: QRectF, edge: Qt.AlignmentFlag, text: str, is_here: bool
    ) -> None:
        room, colours = span.adjusted(-GAP / 2, 0, GAP / 2, 0), theme.current()
        shown = self.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, round(room.width())
        )
        painter.setPen(QColor(colours.text if is_here else colours.muted))
        painter.drawText(room, edge | Qt.AlignmentFlag.AlignHCenter, shown)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pause()
        x = event.position().x()
        for stage, span in self.spans().items():
            if x < span.right() + 2 or stage is self.stages[-1]:
                cell = int((x - span.left()) / span.width() * stage.count)
                self._view.go_to_step(stage.first + min(max(cell, 0), stage.count - 1))
                return

    def wheelEvent(self, event: QWheelEvent) -> None:
        if turn := event.angleDelta().y():
            self.step(-1 if turn > 0 else 1)


def _trust_text(step: Step) -> str:
    if step.role in (Role.FINDER, Role.START, Role.RESULT):
        return ""
    return (
        SECOND_OPINION
        if step.is_second_opinion
        else f"{step.trust[fitted_points(step)].mean():.0%}"
    )


def _paint_cells(painter: QPainter, span: QRectF, count: int, here: int) -> None:
    colours, width = theme.current(), (span.width() + 1) / count
    painter.setPen(Qt.PenStyle.NoPen)
    for cell in range(count):
        colour = QColor(colours.line if cell > here else colours.accent)
        colour.setAlpha(130 if cell < here else 255)
        painter.setBrush(colour)
        half = 6 if cell == here else 3
        rect = QRectF(span.left() + cell * width, span.center().y() - half, width - 1, 2 * half)
        painter.drawRoundedRect(rect, 1.5, 1.5)
