"""The button that starts an inquiry, which gives way to its progress and a way to stop it."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton, QWidget

from workbench.controller.inquiry import Inquiry
from workbench.ui.widgets import column, label, reporting, row, thin_bar

STEPS = 1000


class InquiryBar(QWidget):
    def __init__(self, inquiry: Inquiry, verb: str, start: Callable[[], object]) -> None:
        super().__init__()
        self._inquiry, self._start = inquiry, start
        self._go, self._stop = QPushButton(verb), QPushButton("Cancel")
        self._bar = thin_bar()
        self._bar.setMaximum(STEPS)
        self.status = label(role="muted", wrap=True)
        self.setLayout(column(row(self._go, self._bar, self._stop), self.status))
        self._go.clicked.connect(self.start)
        self._stop.clicked.connect(inquiry.cancel)
        inquiry.state_changed.connect(self._show_state)
        inquiry.progressed.connect(self._show_progress)
        self._show_state()

    def start(self) -> None:
        with reporting(self):
            self._start()

    def _show_state(self) -> None:
        inquiry = self._inquiry
        self._go.setVisible(not inquiry.running)
        self._bar.setVisible(inquiry.running)
        self._stop.setVisible(inquiry.running)
        if inquiry.running:
            return
        self._bar.reset()
        note = inquiry.problem or ("Labels have changed since." if inquiry.outdated else "")
        self.status.setText(note[:1].upper() + note[1:])
        self.status.setVisible(bool(note))

    def _show_progress(self, what: str, share: float) -> None:
        self._bar.setValue(round(share * STEPS))
        self.status.setText(f"{what}…")
        self.status.show()
