"""The controls of a second fit beside the project's own."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.controller.explaining.rival import Rival
from workbench.ui.dialogs import ask_file, busy_cursor
from workbench.ui.panels.settings import SettingsPanel
from workbench.ui.widgets import Picker, Readout, popup_button, row
from workbench.ui.window import Window


def own_title(window: Window) -> Readout:
    title, models = Readout(), window.session.models

    def show() -> None:
        how = f"the maps in {models.responses.name}" if models.responses else models.method
        title.show_text(f"{models.name} · {how}")

    models.changed.connect(show)
    title.setToolTip("The project's own fit. The toolbar and the Settings panel change it")
    return title


class RivalControls(QWidget):
    def __init__(self, window: Window, rival: Rival) -> None:
        super().__init__()
        self._models, self._rival = window.session.models, rival
        self.model = Picker[str | None]("The model of the second fit", self._pick_model)
        self.method = Picker[str]("The method of the second fit", rival.set_method)
        self.model.shrink_to(5)
        self.method.shrink_to(10)
        self.settings = SettingsPanel(rival, window.session.live)
        opener = popup_button("tune-variant", "The settings of the second fit", self.settings, 330)
        self.setLayout(row(self.model, self.method, opener))
        rival.changed.connect(self._show)

    def _pick_model(self, name: str | None) -> None:
        self._show()  # It shows the new model only once that is in use.
        if chosen := name or ask_file(self, "Open a model", "Models (*.npz)"):
            with busy_cursor():
                self._rival.use(chosen)

    def _show(self) -> None:
        rival = self._rival
        names = (*self._models.choices, rival.current)
        self.model.offer(
            {**{name: Path(name).stem for name in names}, None: "Open…"}, rival.current
        )
        methods = rival.model.methods if rival.model else ()
        self.method.offer({method: method for method in methods}, rival.method)
