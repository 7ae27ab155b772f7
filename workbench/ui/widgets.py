"""Small widgets and dialogs. All of them show text as it is, never as markup."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Generic, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from workbench.core.errors import WorkbenchError

APPLICATION_NAME = "Landmark Workbench"
T = TypeVar("T")


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """`role` is "", "muted" or "heading"."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def plain_tip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so give it markup that spells out `text`."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


class Readout(QWidget):
    """A line of text that may change many times a second without moving its neighbours."""

    def __init__(self, width: int = 0, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft):
        super().__init__()
        self.text = ""
        self._width, self._align = width, align | Qt.AlignmentFlag.AlignVCenter

    def show_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(self._width, self.fontMetrics().height() + 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(self.rect(), self._align, shown)


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """None is a stretch."""
    return _fill(QHBoxLayout(), items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, margin, spacing)


def _fill(
    layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def stretch() -> QWidget:
    """For toolbars, which take no layout's stretch."""
    gap = QWidget()
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    return gap


def slider(low: int, high: int, value: int, changed: Callable[[int], object]) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(low, high)
    made.setValue(value)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.valueChanged.connect(changed)
    return made


def thin_bar() -> QProgressBar:
    made = QProgressBar(textVisible=False)
    made.setProperty("role", "thin")
    return made


class Picker(QComboBox, Generic[T]):
    """A choice among values, each with its text. It leaves the keys with the canvas."""

    def __init__(
        self,
        tip: str,
        picked: Callable[[T], object] = lambda _: None,
        choices: Mapping[T, str] | None = None,
    ) -> None:
        """`picked` hears only of the user's choices; a WorkbenchError from it is shown."""
        super().__init__()
        self.setToolTip(tip)
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores the style sheet
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._picked = picked
        self.activated.connect(self._pick)
        self.offer(choices or {})

    @property
    def value(self) -> T:
        return self._values[self.currentIndex()]

    def offer(self, choices: Mapping[T, str]) -> None:
        """The first is chosen."""
        self._values = list(choices)
        self.clear()
        self.addItems(list(choices.values()))

    def choose(self, value: object) -> None:
        """None of them, if it is not on offer."""
        self.setCurrentIndex(
            next((at for at, each in enumerate(self._values) if each == value), -1)
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A zoom that strays from the photo must not change the model."""
        event.ignore()

    def _pick(self) -> None:
        with reporting(self.window()):
            self._picked(self.value)


def button(text: str, run: Callable[[], object]) -> QPushButton:
    """It takes neither Enter nor the keys of the canvas. A WorkbenchError from `run` is shown."""
    made = QPushButton(text, autoDefault=False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def press() -> None:
        with reporting(made.window()):
            run()

    made.clicked.connect(press)
    return made


def dialog_buttons(dialog: QDialog, verb: str) -> tuple[QDialogButtonBox, QPushButton]:
    """Cancel, and the button that accepts the dialog."""
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box, box.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)


def tool_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setIconSize(QSize(18, 18))
    return made


def message_box(parent: QWidget, kind: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(kind, APPLICATION_NAME, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def tell(parent: QWidget, text: str, kind: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    """Show a message, and return without waiting for it to be closed."""
    box = message_box(parent, kind, text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def tell_faults(parent: QWidget, heading: str, faults: Sequence[str]) -> None:
    """The first few, with all of them under Details. Nothing if there are none."""
    if faults:
        box = message_box(parent, QMessageBox.Icon.Warning, "\n\n".join([heading, *faults[:4]]))
        if len(faults) > 4:
            box.setInformativeText(f"And {len(faults) - 4:,} more.")
            box.setDetailedText("\n".join(faults))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()


def confirm(parent: QWidget, question: str, yes: str) -> bool:
    """Ask, with `yes` on the button that agrees. Enter and Escape both decline."""
    box = message_box(parent, QMessageBox.Icon.Question, question)
    agree = box.addButton(yes, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree


@contextmanager
def reporting(parent: QWidget) -> Iterator[None]:
    """Turn a WorkbenchError into a message."""
    try:
        yield
    except WorkbenchError as error:
        tell(parent, str(error))


@contextmanager
def busy_cursor() -> Iterator[None]:
    QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    try:
        yield
    finally:
        QApplication.restoreOverrideCursor()


_MOST = 200


class Report(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)

    def show_sentences(self, sentences: Iterable[str]) -> None:
        self.setPlainText("\n\n".join(islice(sentences, _MOST)))
