"""Small widgets and layouts. All of them show text as it is, never as markup."""

import html
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Generic, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)

from workbench.ui import theme
from workbench.ui.dialogs import reporting

T = TypeVar("T")
Item = QWidget | QLayout | None
Policy = QSizePolicy.Policy
_FIRST = object()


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


def row(*items: Item, margin: int = 0, spacing: int = 6, grow: Item = None) -> QBoxLayout:
    """None is a stretch, and `grow` the item that takes the spare room."""
    return _fill(QHBoxLayout(), items, margin, spacing, grow)


def column(*items: Item, margin: int = 0, spacing: int = 6, grow: Item = None) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, margin, spacing, grow)


def _fill(
    layout: QBoxLayout, items: Iterable[Item], margin: int, spacing: int, grow: Item
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch=item is grow)
        else:
            layout.addWidget(item, stretch=item is grow)
    return layout


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    made = QFormLayout()
    for name, field in fields.items():
        made.addRow(name, field)
    return made


def holding(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def stretch() -> QWidget:
    """For toolbars, which take no layout's stretch."""
    return QWidget(sizePolicy=QSizePolicy(Policy.Expanding, Policy.Preferred))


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

    def offer(self, choices: Mapping[T, str], chosen: object = _FIRST) -> None:
        self._values = list(choices)
        self.clear()
        self.addItems(list(choices.values()))
        if chosen is not _FIRST:
            self.choose(chosen)

    def offer_again(self, choices: Mapping[T, str], usual: T) -> None:
        """The choice stays, if it is still on offer."""
        is_kept = self.currentIndex() >= 0 and self.value in choices
        self.offer(choices, self.value if is_kept else usual)

    def choose(self, value: object) -> None:
        """None of them, if it is not on offer."""
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def shrink_to(self, letters: int) -> None:
        """So that a long name on offer does not widen it."""
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)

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


def check_box(
    text: str, clicked: Callable[[], object] | None = None, tip: str = "", *, checked: bool = False
) -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(tip)
    made.setChecked(checked)
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def tool_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setIconSize(QSize(18, 18))
    return made


def popup_button(icon: str, tip: str, sheet: QWidget, width: int) -> QToolButton:
    """It opens `sheet` below itself."""
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setToolTip(tip)
    made.setIcon(theme.icon(icon))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    holder, menu = QWidgetAction(made), QMenu(made)
    sheet.setMinimumWidth(width)
    holder.setDefaultWidget(sheet)
    menu.addAction(holder)
    made.setMenu(menu)
    return made


_MOST = 200


class Report(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)

    def show_sentences(self, sentences: Iterable[str]) -> None:
        self.setPlainText("\n\n".join(islice(sentences, _MOST)))
