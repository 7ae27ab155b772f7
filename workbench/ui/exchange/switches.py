"""Switches for the conventions that a label file cannot state."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGroupBox

from workbench.io.formats import Convention
from workbench.io.formats.conventions import SWITCHES
from workbench.ui.widgets import Picker, check_box, column

_ORIGINS = {0.0: "Pixels count from 0", 1.0: "Pixels count from 1", 0.5: "From the image's corner"}


_FLAGS = {
    "y_up": ("y points up", "From the photo's bottom, as in tpsDig"),
    "negative_y": ("y is negative", "Up from the photo's top, as webmorphR writes it"),
    "y_first": ("y comes before x", ""),
    "fractions": ("Fractions of the photo's size", ""),
    "scaled": ("Scaled already", "The coordinates have been multiplied by each record's scale"),
    "unrotated": ("Before the EXIF rotation", "For programs that show a phone's photo on its side"),
}


class ConventionSwitches(QGroupBox):
    changed = Signal()  # by the user

    def __init__(self, can_be_scaled: bool = True) -> None:
        super().__init__("The file's coordinates")
        self.origin = Picker(
            "What the file calls its first pixel", lambda _: self.changed.emit(), _ORIGINS
        )
        self._boxes = {
            name: check_box(text, partial(self._follow_click, name), tip)
            for name, (text, tip) in _FLAGS.items()
            if can_be_scaled or name != "scaled"
        }
        self.setLayout(column(self.origin, *self._boxes.values(), margin=8))

    @property
    def convention(self) -> Convention:
        flags = {name: box.isChecked() for name, box in self._boxes.items()}
        return Convention(self.origin.value, **flags)

    def reset(self, convention: Convention) -> None:
        self.origin.choose(convention.origin)
        for name, box in self._boxes.items():
            box.setChecked(getattr(convention, name))

    def _follow_click(self, name: str) -> None:
        """A switch may bring another along, as its word does on the command line."""
        if self._boxes[name].isChecked() and (word := name.replace("_", "-")) in SWITCHES:
            self.reset(self.convention.switched(word))
        self.changed.emit()
