"""One point's voting, response and fused map, side by side."""

from workbench.ui.drawing import heat
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Panel
from workbench.ui.panels.tile import Tile
from workbench.ui.view_state import MAP_NAMES
from workbench.ui.widgets import Readout, column, row
from workbench.ui.window import Window

TIPS = {
    "voting": "Where the anchors, pins and points placed so far expect this point",
    "response": "Where the photo looks like this point",
    "fused": "Both together. The green cross is a map's peak, and a red one the truth",
}


def install(window: Window) -> None:
    window.add_dock(Dock.INSPECTOR, Inspector(window))


class Inspector(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__(window.view.changed)
        self._session, self._view = window.session, window.view
        self.heading = Readout()
        self.tiles = {name: Tile(name.capitalize(), TIPS[name]) for name in MAP_NAMES}
        layout = column(self.heading, row(*self.tiles.values()), spacing=2)
        layout.setContentsMargins(8, 0, 8, 4)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        view, point = self._view, self._view.inspected_point
        step, truth = view.step_with("response"), view.truth
        for name, tile in self.tiles.items():
            maps = heat.of_points(step.maps[name], [point]) if step and name in step.maps else None
            if maps is None:
                tile.show_picture(None)
                continue
            shares = heat.shares_of_range(maps.values)[0]
            tile.show_picture(
                heat.coloured(
                    heat.on_log_scale(shares) if view.options.log else shares, view.options.colours
                ),
                f"peak {maps.values.max():.2g}",
                heat.to_cells(maps, heat.peaks(maps)),
                None if truth is None else heat.to_cells(maps, truth[point]),
            )
        if step:
            hint = "" if self._session.cursor.selection else " · click another"
            name = self._session.document.scheme.names[point]
            self.heading.show_text(f"Point {name} · {step.title}{hint}")
        else:
            self.heading.show_text(view.why_empty("such maps"))
