"""The model's shape and appearance modes, moved with sliders."""

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFormLayout, QSizePolicy, QWidget

from workbench.core.arrays import Floats
from workbench.core.model import Model
from workbench.ui import theme
from workbench.ui.drawing import heat, marks
from workbench.ui.drawing.photo import draw_picture
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Panel, scrolling
from workbench.ui.widgets import Picker, Readout, button, column, row, slider
from workbench.ui.window import Window

MODES = 10
TENTHS, REACH = 10, 3


def install(window: Window) -> None:
    window.add_dock(Dock.MODES, scrolling(ModesPanel(window)))


class ModesPanel(Panel):
    def __init__(self, window: Window) -> None:
        self._models = window.session.models
        super().__init__(self._models.changed)
        self.kind = Picker[bool]("Which of the model's modes to move", lambda _: self._start_over())
        self.preview = ModePreview()
        self.sliders = [
            slider(-REACH * TENTHS, REACH * TENTHS, 0, self._move) for _ in range(MODES)
        ]
        self.caption = Readout(align=Qt.AlignmentFlag.AlignHCenter)
        self._form = QFormLayout(verticalSpacing=4)
        for number, control in enumerate(self.sliders, 1):
            control.setMinimumWidth(84)
            control.setToolTip(f"Mode {number}, from −{REACH} to {REACH} standard deviations")
            self._form.addRow(str(number), control)
        self.reset = button("Mean", self._start_over)
        body = row(column(self.preview, self.caption), self._form, spacing=10)
        body.setStretch(0, 1)
        self.setLayout(column(row(self.kind, None, self.reset), body, margin=10))

    def refresh(self) -> None:
        model = self._models.model
        self.setEnabled(model is not None)
        if model is not self.preview.model:
            self.preview.model = model
            self.kind.offer(
                {False: "Shape"} | ({True: "Appearance"} if model and model.appearance else {})
            )
            self._start_over()

    def _start_over(self) -> None:
        model = self.preview.model
        self.preview.shows_appearance = self.kind.value
        modes = model and (model.appearance if self.preview.shows_appearance else model.shape)
        count = modes.mode_count if modes else 0
        for number, control in enumerate(self.sliders):
            control.setValue(0)
            self._form.setRowVisible(number, number < count)
        self.caption.show_text(f"The first {min(count, MODES)} of {count} modes")
        self.preview.update()

    def _move(self, _: int) -> None:
        self.preview.weights = np.array([control.value() / TENTHS for control in self.sliders])
        self.preview.update()


class ModePreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.model: Model | None = None
        self.weights: Floats = np.zeros(MODES)
        self.shows_appearance = False
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 120)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.model is None:
            return
        viewport = Viewport(self.width(), self.height())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(theme.current().base))
            if self.shows_appearance and (appearance := self.model.appearance):
                mean, face = appearance.render([]), appearance.render(self.weights)
                # The mean sets the grey scale, so that a mode of lighting can be seen as one.
                low, high = np.nanmin(mean), np.nanmax(mean)
                shares = np.clip(0.12 + 0.76 * (face - low) / ((high - low) or 1), 0, 1)
                corners = np.array([(0, 0), face.shape[::-1]]) - 0.5
                picture = heat.coloured(shares, "grey")
                draw_picture(painter, viewport.framing(corners, 0.03), picture, np.eye(2, 3))
            else:
                self._paint_shape(painter, viewport, self.model)

    def _paint_shape(self, painter: QPainter, viewport: Viewport, model: Model) -> None:
        colours, viewport = theme.current(), viewport.framing(model.shape.mean, 0.16)
        mean = viewport.to_view(model.shape.mean)
        moved = viewport.to_view(model.shape.instance(self.weights))
        marks.draw_contours(painter, mean, model.scheme, marks.pen(colours.faint))
        marks.draw_contours(painter, moved, model.scheme, marks.pen(colours.accent, 1.5))
        marks.draw_dots(painter, moved, colours.accent, 2)
