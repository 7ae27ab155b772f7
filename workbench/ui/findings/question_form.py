"""What to test: a few choices that write a formula, which can also be typed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.analysis.anova.formula import as_written
from workbench.analysis.anova.variables import SIZE
from workbench.ui.widgets import Picker, button, check_box, column, label, row


class QuestionForm(QWidget):
    asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.formula = ""  # as it was last asked
        self.size_too = check_box("Size", self._write, "Allow for log centroid size first")
        self.first = Picker[str]("A column to test", lambda _: self._write())
        self.second = Picker[str]("A second, tested for what it adds", lambda _: self._write())
        self.crossed = check_box(
            "Their interaction", self._write, "Whether the effect of one depends on the other"
        )
        self.text = QLineEdit(placeholderText="Such as size + species * site")
        self.text.setAccessibleName("The terms of the test")
        self.text.returnPressed.connect(self._ask)
        self.crossed.setEnabled(False)
        for picker in (self.first, self.second):
            picker.shrink_to(10)
        choices = (self.size_too, self.first, self.second, self.crossed)
        self.setLayout(
            column(
                row(label("Does shape depend on"), *choices, None),
                row(self.text, button("Run the test", self._ask), grow=self.text),
            )
        )
        self.offer([])

    def offer(self, columns: list[str]) -> None:
        for picker in (self.first, self.second):
            picker.offer_again({"": "No column"} | {n: n for n in columns if n != SIZE}, "")

    def clear(self) -> None:
        self.formula = ""
        self.text.clear()
        for box in (self.size_too, self.crossed):
            box.setChecked(False)
        self.offer([])

    def _write(self) -> None:
        names = dict.fromkeys(filter(None, (self.first.value, self.second.value)))
        self.crossed.setEnabled(len(names) > 1)
        groups = (" * " if self.crossed.isChecked() else " + ").join(map(as_written, names))
        self.text.setText(" + ".join(filter(None, (SIZE * self.size_too.isChecked(), groups))))
        self._ask()

    def _ask(self) -> None:
        self.formula = self.text.text().strip()
        self.asked.emit()
