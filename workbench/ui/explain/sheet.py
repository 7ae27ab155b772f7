"""What each stage did to the selected point, as a table and a few sentences."""

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.batch.faces import pins_of
from workbench.explanation.account import StageEffect, explain
from workbench.explanation.maps import FUSED
from workbench.ui import theme
from workbench.ui.explain.stage_pictures import StagePictures
from workbench.ui.panels.panel import Panel
from workbench.ui.view_state import Subject
from workbench.ui.widgets import Readout, column, label, row
from workbench.ui.window import Window

Align = Qt.AlignmentFlag
TIP = (
    "In pixels of the photo.\n"
    "Proposed: how far the stage alone would move the point.\n"
    "Moved: how far it went, given the trust in the stage and the anchors and pins.\n"
    "Error: its distance from the label afterwards, where that is approved or imported."
)


class Sheet(Panel):
    """`controls` stand at the top, and say whose fit it is."""

    def __init__(self, window: Window, is_rival: bool, controls: QWidget) -> None:
        super().__init__(window.view.changed)
        self._session, self._view, self._is_rival = window.session, window.view, is_rival
        self._controls = controls
        self.title, self.table = label(role="heading"), StageTable()
        self.hint = Readout(align=Align.AlignRight)
        self.remarks = label(wrap=True)
        self.pictures = StagePictures()
        heading = row(self.title, self.hint, grow=self.hint)
        layout = column(controls, heading, self.remarks, self.table, self.pictures, None)
        layout.setContentsMargins(12, 4, 12, 4)
        self.setLayout(layout)

    def refresh(self) -> None:
        view, point = self._view, self._session.cursor.point
        fit, scheme = view.fit_of(self._is_rival), self._session.document.scheme
        self._controls.setVisible(view.is_comparing)
        self.title.setText("All points" if point is None else f"Point {scheme.names[point]}")
        self.hint.show_text("on average; click one" if point is None and fit else "")
        level = view.step_with(Subject(FUSED, self._is_rival))
        account = explain(fit, point, view.truth, step=level) if fit else None
        current = view.step.title if view.step and not self._is_rival else ""
        self.table.show_stages(account.stages if account else (), current)
        remarks = account.remarks() if account else [view.why_empty]
        if fit and (face := self._session.live.face) and point in pins_of(face):
            remarks.append("The point is pinned, so no stage moves it.")
        self.remarks.setText("\n".join([*remarks, *self._on_difference()]))
        self.remarks.setVisible(bool(self.remarks.text()))
        name = view.options.enlarged
        step = view.step_with(Subject(name, self._is_rival)) if name else None
        self.pictures.show_step(step, point, view.options.colours)

    def _on_difference(self) -> list[str]:
        live, point = self._session.live, self._session.cursor.point
        if not (self._is_rival and live.fit and live.comparison):
            return []
        gaps = np.linalg.norm(live.fit.points - live.comparison.points, axis=1)
        return [f"The two fits end {gaps.mean() if point is None else gaps[point]:.1f} px apart."]


class StageTable(QWidget):
    def __init__(self) -> None:
        super().__init__(toolTip=TIP)
        self.lines: list[list[str]] = []
        self._current = ""

    def show_stages(self, stages: tuple[StageEffect, ...], current: str) -> None:
        has_truth = any(stage.error is not None for stage in stages)
        lines = [["px", "Proposed", "Moved", "Error"]] if stages else []
        for stage in stages[0 if has_truth else 1 :]:
            figures = (stage.proposed, stage.moved, stage.error)
            lines.append([stage.title, *("–" if f is None else f"{f:.1f}" for f in figures)])
        self.lines, self._current = [line[: 3 + has_truth] for line in lines], current
        self.setFixedHeight(len(lines) * self._line_height)
        self.update()

    @property
    def _line_height(self) -> int:
        return self.fontMetrics().height() + 5

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, height = theme.current(), self._line_height
        width = self.fontMetrics().horizontalAdvance("Moved") + 20
        with QPainter(self) as painter:
            for number, (title, *figures) in enumerate(self.lines):
                line = QRect(0, number * height, self.width(), height)
                if title == self._current:
                    painter.fillRect(line, QColor(colours.selection))
                if not number:
                    painter.fillRect(0, height - 1, self.width(), 1, QColor(colours.line))
                painter.setPen(QColor(colours.text if number else colours.muted))
                painter.drawText(line, Align.AlignVCenter, title)
                for place, figure in enumerate(reversed(figures)):
                    cell = line.adjusted(0, 0, -place * width, 0)
                    painter.drawText(cell, Align.AlignVCenter | Align.AlignRight, figure)
