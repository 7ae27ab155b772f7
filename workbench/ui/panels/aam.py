"""What the AAM saw and made of it: the warped face, its reconstruction, the residual, the cost."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from workbench.core.arrays import Floats
from workbench.core.fitting.fit import Step
from workbench.ui import theme
from workbench.ui.drawing import heat
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Panel, scrolling
from workbench.ui.panels.tile import Tile
from workbench.ui.plots import label_axes, plot_widget
from workbench.ui.widgets import Readout, column, row
from workbench.ui.window import Window

TILES = {
    "warped": ("Warped", "The photo under the mesh, warped to the mean shape"),
    "reconstruction": ("Reconstruction", "The nearest picture that the appearance model can make"),
    "residual": ("Residual", "What the model cannot explain"),
}


def install(window: Window) -> None:
    window.add_dock(Dock.AAM, scrolling(AamPanel(window)))


class AamPanel(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__(window.view.changed)
        self._view = window.view
        self.heading = Readout()
        self.tiles = {name: Tile(*texts, smooth=True) for name, texts in TILES.items()}
        self.curve: Any = None
        self._column = column(self.heading, row(*self.tiles.values()), margin=8, spacing=2)
        self.setLayout(self._column)

    def refresh(self) -> None:
        if self.curve is None:
            self.curve = plot_widget()
            self.curve.setMinimumHeight(110)
            self.curve.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self.curve.setToolTip("A line for each scale. A finer one has more detail to explain")
            self.line, self._dot = self.curve.plot(), self.curve.plot(symbolSize=8, symbolPen=None)
            self._column.addWidget(self.curve, 1)
        step = self._view.step_with("warped")
        if step is None:
            self.heading.show_text(self._view.why_empty("AAM stage"))
            for tile in self.tiles.values():
                tile.show_picture(None)
            self._show_costs(np.empty(0), [], 0)
            return
        stage = [other for other in self._view.trace if other.title == step.title]
        scales = [other.maps["warped"].values.size for other in stage]
        heading = f"{step.title} · iteration {step.iteration + 1} of {len(stage)}"
        if (count := len(set(scales))) > 1:
            heading += f" · scale {len(set(scales[: step.iteration + 1]))} of {count}"
        self.heading.show_text(heading)
        self._show_pictures(step)
        self._show_costs(stage[-1].arrays["cost"], scales, step.iteration)

    def _show_costs(self, costs: Floats, scales: list[int], current: int) -> None:
        """The line breaks where the scale changes, as costs at two scales cannot be compared."""
        colours, iterations = theme.current(), np.arange(1, len(costs) + 1)
        label_axes(self.curve, "Cost", "Iteration")
        self.curve.getAxis("bottom").setTickSpacing(levels=[(1 + len(costs) // 10, 0)])
        pen = {"color": colours.accent, "width": 2}
        self.line.setData(iterations, costs, connect=np.diff(scales, append=0) == 0, pen=pen)
        here = slice(current, current + 1)
        self._dot.setData(iterations[here], costs[here], symbol="o", symbolBrush=colours.text)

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
