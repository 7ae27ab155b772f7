"""What the AAM saw and made of it: the warped face, its reconstruction, the residual, the cost."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from workbench.core.arrays import Floats
from workbench.core.trace import Step
from workbench.ui import theme
from workbench.ui.drawing import heat
from workbench.ui.panels.panel import Panel, scrolling
from workbench.ui.panels.tile import Tile
from workbench.ui.widgets import Readout, column, row
from workbench.ui.window import Window

TILES = {
    "warped": ("Warped", "The photo under the mesh, warped to the mean shape"),
    "reconstruction": ("Reconstruction", "The nearest face that the appearance model can make"),
    "residual": ("Residual", "What the model cannot explain"),
}


def install(window: Window) -> None:
    window.add_dock("AAM", scrolling(AamPanel(window)), tabbed_with="Points")


class AamPanel(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__(window.view.changed)
        self._view = window.view
        self.heading = Readout()
        self.tiles = {name: Tile(*texts, smooth=True) for name, texts in TILES.items()}
        self.curve: CostCurve | None = None
        self._column = column(self.heading, row(*self.tiles.values()), margin=8, spacing=2)
        self.setLayout(self._column)

    def refresh(self) -> None:
        if self.curve is None:
            self.curve = CostCurve()
            self._column.addWidget(self.curve.widget, 1)
        step = self._view.step_with("warped")
        if step is None:
            self.heading.show_text(self._view.why_empty("AAM stage"))
            for tile in self.tiles.values():
                tile.show_picture(None)
            self.curve.show(np.empty(0), [], 0)
            return
        stage = [other for other in self._view.trace if other.title == step.title]
        scales = [other.maps["warped"].values.size for other in stage]
        heading = f"{step.title} · iteration {step.iteration + 1} of {len(stage)}"
        if (count := len(set(scales))) > 1:
            heading += f" · scale {len(set(scales[: step.iteration + 1]))} of {count}"
        self.heading.show_text(heading)
        self._show_pictures(step)
        self.curve.show(stage[-1].arrays["cost"], scales, step.iteration)

    def _show_pictures(self, step: Step) -> None:
        # The face and its reconstruction share one grey scale, or they could not be compared.
        pair = np.concatenate([step.maps[name].values for name in ("warped", "reconstruction")], 1)
        warped, reconstruction = np.split(heat.shares_of_range(pair)[0], 2)
        residual = step.maps["residual"].values
        self.tiles["warped"].show_picture(heat.coloured(warped, "grey"))
        self.tiles["reconstruction"].show_picture(heat.coloured(reconstruction, "grey"))
        self.tiles["residual"].show_picture(
            heat.coloured(heat.shares_of_range(residual)[0], self._view.options.colours),
            f"mean {np.nanmean(residual):.2g}",
        )


class CostCurve:
    def __init__(self) -> None:
        import pyqtgraph

        self.widget: Any = pyqtgraph.PlotWidget(background=None, enableMenu=False)
        self.widget.setMinimumHeight(110)
        self.widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.widget.setMouseEnabled(False, False)
        self.widget.hideButtons()
        self.widget.setToolTip("A line for each scale. A finer one has more detail to explain")
        self.widget.getViewBox().setDefaultPadding(0.1)
        self.line = self.widget.plot(antialias=True)
        self._dot = pyqtgraph.ScatterPlotItem(size=8, pen=None)
        self.widget.addItem(self._dot)
        self._theme: theme.Theme | None = None

    def show(self, costs: Floats, scales: list[int], current: int) -> None:
        """The line breaks where the scale changes, as costs at two scales cannot be compared."""
        if self._theme is not theme.current():
            self._take_theme(theme.current())
        iterations = np.arange(1, len(costs) + 1)
        self.widget.getAxis("bottom").setTickSpacing(levels=[(1 + len(costs) // 10, 0)])
        self.line.setData(iterations, costs, connect=np.diff(scales, append=0) == 0)
        self._dot.setData(iterations[current : current + 1], costs[current : current + 1])

    def _take_theme(self, colours: theme.Theme) -> None:
        self._theme = colours
        self.line.setPen(colours.accent, width=2)
        self._dot.setBrush(colours.text)
        for side, title in (("left", "Cost"), ("bottom", "Iteration")):
            axis = self.widget.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(colours.faint)
            axis.setTextPen(colours.muted)
            axis.setLabel(title, color=colours.muted)
            axis.setStyle(maxTickLevel=0)
