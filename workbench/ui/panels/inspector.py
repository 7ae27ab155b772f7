"""One point's voting, response and fused map, side by side."""

import numpy as np
from PySide6.QtGui import QImage

from workbench.core.cache import Cache
from workbench.core.fitting.fit import Maps
from workbench.ui.drawing import heat
from workbench.ui.drawing.photo import to_qimage
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Panel
from workbench.ui.panels.tile import Tile
from workbench.ui.view_state import MAP_NAMES
from workbench.ui.widgets import Readout, column, row
from workbench.ui.window import Window

TIPS = {
    "voting": "Where the anchors, pins and points placed so far expect this point",
    "response": "Where the photo looks like this point",
    "fused": "Both together. The green cross is a map's peak, and a red one the label",
}
FINENESS = 6  # pixels of the photo for each cell of a wide map
DIMMED_GREY = np.full((1, 3), 0.17)


def install(window: Window) -> None:
    window.add_dock(Dock.INSPECTOR, Inspector(window))


class Inspector(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__(window.view.changed)
        self._session, self._view = window.session, window.view
        self._backdrops = Cache[object, QImage]()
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
            shares, is_wide = heat.shares_of_range(maps.values)[0], heat.is_wide(maps)
            shares = heat.on_log_scale(shares) if view.options.log else shares
            tile.backdrop = self._backdrop(maps) if is_wide else None
            tile.show_picture(
                heat.coloured(shares, view.options.colours, heat.FADED if is_wide else heat.SOLID),
                f"± {heat.spread(maps):.1f} px" if is_wide else f"peak {maps.values.max():.2g}",
                heat.to_cells(maps, heat.peaks(maps)),
                None if truth is None else heat.to_cells(maps, truth[point]),
            )
        if step:
            hint = "" if self._session.cursor.selection else " · click another"
            name = self._session.document.scheme.names[point]
            self.heading.show_text(f"Point {name} · {step.title}{hint}")
        else:
            self.heading.show_text(view.why_empty("such maps"))

    def _backdrop(self, maps: Maps) -> QImage | None:
        """The photo under a map, grey and dimmed."""
        if (photo := self._session.photos.current) is None:
            return None
        (to_image,), side = maps.to_image, maps.values.shape[2]

        def cut_out() -> QImage:
            rows, columns = (np.indices((FINENESS * side,) * 2) + 0.5) / FINENESS - 0.5
            x, y = np.tensordot(to_image, [columns, rows, np.ones_like(rows)], 1)
            step = float(np.linalg.norm(to_image[:, 0])) / FINENESS
            return to_qimage(photo.sample(x, y, step, DIMMED_GREY)[0].astype(np.uint8))

        return self._backdrops.obtain((photo, to_image.tobytes()), cut_out)
