"""Switches for the conventions that a label file cannot state."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGroupBox

from workbench.io.formats import Convention
from workbench.ui.widgets import column, picker

_ORIGINS = {0.0: "Pixels count from 0", 1.0: "Pixels count from 1", 0.5: "From the image's corner"}


class ConventionSwitches(QGroupBox):
    changed = Signal()  # by the user

    def __init__(self) -> None:
        super().__init__("The file's coordinates")
        self._usual = Convention()
        self.origin = picker("What the file calls its first pixel", lambda _: self.changed.emit())
        self.origin.addItems(list(_ORIGINS.values()))
        self._y_up = QCheckBox("y points up")
        self._y_first = QCheckBox("y comes before x")
        self._unrotated = QCheckBox("Before the EXIF rotation")
        self._unrotated.setToolTip("For programs that show a phone's photo lying on its side")
        for box in (self._y_up, self._y_first, self._unrotated):
            box.clicked.connect(self.changed)
        self.setLayout(column(self.origin, self._y_up, self._y_first, self._unrotated, margin=8))

    @property
    def convention(self) -> Convention:
        return replace(
            self._usual,
            origin=list(_ORIGINS)[self.origin.currentIndex()],
            y_up=self._y_up.isChecked(),
            y_first=self._y_first.isChecked(),
            unrotated=self._unrotated.isChecked(),
        )

    def reset(self, usual: Convention) -> None:
        self._usual = usual
        self.origin.setCurrentText(_ORIGINS[usual.origin])
        self._y_up.setChecked(usual.y_up)
        self._y_first.setChecked(usual.y_first)
        self._unrotated.setChecked(usual.unrotated)
