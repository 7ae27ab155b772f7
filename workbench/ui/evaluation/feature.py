"""The Evaluation panel and its command."""

from typing import TYPE_CHECKING

from workbench.ui.panels.deferred import Deferred
from workbench.ui.window import Window

if TYPE_CHECKING:
    from workbench.ui.evaluation.panel import EvaluationPanel

TITLE = "Evaluation"


def install(window: Window) -> None:
    def make() -> "EvaluationPanel":
        from workbench.ui.evaluation.panel import EvaluationPanel

        return EvaluationPanel(window)

    def evaluate() -> None:
        window.show_dock(TITLE)
        place.content.bar.start()

    place = Deferred(make)
    window.add_dock(TITLE, place, tabbed_with="Photos", visible=False)
    window.commands.add(
        "Model/evaluate",
        "&Evaluate",
        evaluate,
        icon="chart-bell-curve-cumulative",
        tip="Measure the model against the approved and imported faces",
        enabled=lambda: window.session.models.model,
    )
