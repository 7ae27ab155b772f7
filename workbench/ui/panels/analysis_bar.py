"""The button that starts an analysis, which gives way to its progress and a way to stop it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from workbench.controller.background.analysis import BackgroundAnalysis
from workbench.ui.widgets import button, column, label, menu_text, row, thin_bar

STEPS = 1000


class AnalysisBar(QWidget):
    def __init__(
        self, analysis: BackgroundAnalysis[Any], verb: str, start: Callable[[], object]
    ) -> None:
        super().__init__()
        self._analysis = analysis
        self._go, self._stop = button(verb, start), button("Cancel", analysis.cancel)
        self._bar = thin_bar()
        self._bar.setMaximum(STEPS)
        self.status = label(role="muted", wrap=True)
        self.setLayout(column(row(self._go, self._bar, self._stop), self.status))
        analysis.state_changed.connect(self._show_state)
        analysis.progressed.connect(self._show_progress)
        self._show_state()

    def set_verb(self, verb: str) -> None:
        self._go.setText(menu_text(verb))

    def _show_state(self) -> None:
        analysis = self._analysis
        self._go.setVisible(not analysis.running)
        self._bar.setVisible(analysis.running)
        self._stop.setVisible(analysis.running)
        if analysis.running:
            return
        self._bar.reset()
        note = analysis.problem or ("Labels have changed since." if analysis.outdated else "")
        self.status.setText(note[:1].upper() + note[1:])
        self.status.setVisible(bool(note))

    def _show_progress(self, what: str, share: float) -> None:
        self._bar.setValue(round(share * STEPS))
        self.status.setText(f"{what}…")
        self.status.show()
