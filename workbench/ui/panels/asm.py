"""What the ASM saw at one point: the bands of its best profile, and the cost of each place."""

from workbench.core.fitting.fit import Step
from workbench.ui.drawing import heat
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Panel, scrolling
from workbench.ui.panels.tile import Tile
from workbench.ui.widgets import Readout, column, label, row
from workbench.ui.window import Window

BANDS = {
    "V": ("V: value", "The brightness around the best place"),
    "H": ("H: hue", "The cosine of the hue; flat in a grey photo"),
    "E": ("E: edges", "The strength of the brightness gradient"),
    "profile": ("Profile", "The photo along the normal"),
}
EXPLANATION = (
    "Each picture is turned so that the contour's normal runs from left to right. "
    "The green cross marks the place whose profile costs least."
)


def install(window: Window) -> None:
    window.add_dock(Dock.ASM, scrolling(AsmPanel(window)))


class AsmPanel(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__(window.view.changed)
        self._session, self._view = window.session, window.view
        self.heading = Readout()
        self.bands = {name: Tile(*texts) for name, texts in BANDS.items()}
        self.cost = Tile("Cost", "How unlike the learned profile each place of the search is")
        lower = row(self.cost, label(EXPLANATION, "muted", wrap=True), spacing=10)
        lower.setStretch(0, 1)
        lower.setStretch(1, 2)
        upper = row(*self.bands.values())
        self.bands["profile"].setMaximumHeight(self.cost.sizeHint().height())
        self.setLayout(column(self.heading, upper, lower, None, margin=8, spacing=2))

    def refresh(self) -> None:
        step = self._view.step_with("cost")
        for name, tile in self.bands.items():
            tile.setVisible(name in step.maps if step else name != "profile")
        if step is None:
            self.heading.show_text(self._view.why_empty("ASM stage"))
            for tile in (*self.bands.values(), self.cost):
                tile.show_picture(None)
        else:
            self._show_point(step)

    def _show_point(self, step: Step) -> None:
        owners, selected = step.maps["cost"].indices, self._session.cursor.point
        assert owners is not None
        is_own = selected is not None and selected in owners
        point = selected if selected is not None and is_own else int(owners[len(owners) // 2])
        names = self._session.document.scheme.names
        hint = " · click another" if len(owners) == len(names) else " · click an outer point"
        self.heading.show_text(f"Point {names[point]} · {step.title}{'' if is_own else hint}")
        truth = self._view.truth
        for band, every in step.maps.items():
            maps = heat.of_points(every, [point])
            assert maps is not None
            shares = heat.shares_of_range(maps.values)[0]
            if band in self.bands:
                self.bands[band].show_picture(heat.coloured(shares, "grey"))
            elif band == "cost":
                self.cost.show_picture(
                    heat.coloured(shares, self._view.options.colours),
                    f"least {maps.values.min():.3g}",
                    heat.to_cells(maps, heat.peaks(maps, lowest=True)),
                    None if truth is None else heat.to_cells(maps, truth[point]),
                )
