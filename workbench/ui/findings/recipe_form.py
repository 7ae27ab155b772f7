"""The controls of a recipe. Only those that the kind of picture uses are shown."""

import re
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QColor, QValidator
from PySide6.QtWidgets import (
    QColorDialog,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QSpinBox,
    QWidget,
)

from workbench.core.scheme import Scheme
from workbench.io.pictures import Colour
from workbench.stimuli.recipe import FARTHEST_PERCENT, MOST_STEPS, SIDES, Recipe, typed_amounts
from workbench.ui.widgets import Picker, check_box, holding, row, slider

ALIGNMENTS = {"anchors": "The anchors", "procrustes": "All points", "size": "True size"}
MASKS = {"": "None", "outline": "Outline", "hull": "Hull", "oval": "Oval"}
CHANGES = {"both": "Shape and colour", "shape": "Shape only", "colour": "Colour only"}
COLOURS: dict[Colour | None, str] = {
    (128, 128, 128): "Grey",
    (255, 255, 255): "White",
    (0, 0, 0): "Black",
}
OTHER = (-1,)


class Percent(QWidget):
    """A slider over the usual range, and a box in which any allowed value can be typed."""

    def __init__(
        self,
        usual: tuple[int, int],
        allowed: tuple[int, int],
        value: float,
        changed: Callable[[], None],
    ) -> None:
        super().__init__()
        self.box = TypedPercent(decimals=2, minimum=allowed[0], maximum=allowed[1], value=value)
        self.box.setSuffix("%")
        self.box.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("-1000.5%") + 14)
        self.slider = slider(*usual, round(value), self.box.setValue)
        self.box.valueChanged.connect(self._follow)
        self.box.valueChanged.connect(lambda: changed())
        self.setLayout(row(self.slider, self.box, grow=self.slider))

    @property
    def value(self) -> float:
        return self.box.value()

    def _follow(self) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(self.value))


class TypedPercent(QDoubleSpinBox):
    """Takes a decimal point or comma, and shows no needless zeros."""

    def textFromValue(self, value: float) -> str:
        return f"{value:g}".replace(".", self.locale().decimalPoint())

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(re.sub("[.,]", self.locale().decimalPoint(), text), position)


class ColourPicker(Picker[Colour | None]):
    def __init__(
        self, tip: str, without: str, chosen: Colour | None, changed: Callable[[], None]
    ) -> None:
        super().__init__(tip, self._take)
        self._choices, self._changed = {None: without, **COLOURS}, changed
        self.offer({**self._choices, OTHER: "Another…"}, chosen)

    def _take(self, colour: Colour | None) -> None:
        if colour == OTHER:
            picked, colour = QColorDialog.getColor(QColor("grey"), self), None
            if picked.isValid():
                colour = (picked.red(), picked.green(), picked.blue())
                self._choices.setdefault(colour, picked.name())
            self.offer({**self._choices, OTHER: "Another…"}, colour)
        self._changed()


class RecipeForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        usual, tell = Recipe(), self._tell
        self._kind, self._points = "align", tuple[int, ...]()
        self.align = Picker[str]("Select two points beforehand to align by them", lambda _: tell())
        self.sides = [QSpinBox(minimum=0, maximum=SIDES[-1], singleStep=50) for _ in range(2)]
        for box in self.sides:
            box.setSpecialValueText("auto")
        self.margin = Percent((0, 60), (0, 300), usual.margin, tell)
        self.is_placed = check_box("Place the anchors myself", tell)
        self.apart, self.down = (Percent((5, 95), (1, 100), at, tell) for at in (25, 45))
        self.fill = ColourPicker("Where the photo ends", "Its background", None, tell)
        self.mask_kind = Picker[str]("What stays of the photo", lambda _: tell())
        self.contours = QListWidget()
        self.contours.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.contours.setMaximumHeight(90)
        self.feather = Percent((0, 20), (0, 50), usual.feather, tell)
        self.ground = ColourPicker("Around the mask", "Transparent", usual.ground, tell)
        self.grey, self.match = check_box("Grey", tell), check_box("Match mean and contrast", tell)
        self.texture = check_box("Keep the fine texture", tell)
        self.steps = QSpinBox(minimum=2, maximum=MOST_STEPS, value=usual.steps)
        self.gif = check_box("Also a GIF", tell)
        allowed = (-FARTHEST_PERCENT, FARTHEST_PERCENT)
        self.start, self.end = (
            Percent((-100, 100), allowed, usual.start, tell),
            Percent((0, 200), allowed, usual.end, tell),
        )
        self.amounts = QLineEdit("-50, 50", placeholderText="such as -50, 0, 50")
        self.amounts.setToolTip("Each face gets a picture at each of these, all in one frame")
        self.amounts.textEdited.connect(tell)
        self.changes = Picker("What changes", lambda _: tell(), CHANGES)
        for box in (*self.sides, self.steps):
            box.valueChanged.connect(tell)
        self.contours.itemSelectionChanged.connect(tell)

        def of(*kinds: str) -> Callable[[], bool]:
            return lambda: self._kind in kinds

        self.fields, always = QFormLayout(self), lambda: True
        self.fields.setContentsMargins(0, 0, 0, 0)
        self._rows: list[tuple[str, QWidget, Callable[[], object]]] = [
            ("Steps", holding(row(self.steps, self.gif)), of("morph")),
            ("First step", self.start, of("morph")),
            ("Last step", self.end, of("morph")),
            ("Amounts, %", self.amounts, of("transform")),
            ("Change", self.changes, of("morph", "transform")),
            ("", self.texture, of("average", "morph", "transform")),
            ("Align by", self.align, always),
            ("Size", holding(row(*self.sides)), always),
            ("", self.is_placed, lambda: self.align.value == "anchors"),
            ("Margin", self.margin, lambda: not self._places),
            ("Apart", self.apart, lambda: self._places),
            ("From the top", self.down, lambda: self._places),
            ("Fill", self.fill, always),
            ("Mask", self.mask_kind, always),
            ("", self.contours, lambda: self.mask_kind.value == "contours"),
            ("Soft edge", self.feather, lambda: self.mask_kind.value),
            ("Around it", self.ground, lambda: self.mask_kind.value),
            ("", holding(row(self.grey, self.match)), always),
        ]
        for title, widget, _ in self._rows:
            self.fields.addRow(title, widget)

    def offer(self, scheme: Scheme, selection: tuple[int, ...]) -> None:
        self._points = selection if len(selection) == 2 else ()
        by_points = (
            {"points": "Points {} and {}".format(*(scheme.names[i] for i in selection))}
            if self._points
            else {}
        )
        self.align.offer(ALIGNMENTS | by_points)
        self.mask_kind.offer(MASKS | ({"contours": "Contours"} if scheme.contours else {}))
        self.contours.clear()
        self.contours.addItems(list(scheme.contours))

    def show_for(self, kind: str) -> None:
        self._kind = kind
        self._tell()

    @property
    def _places(self) -> tuple[float, ...]:
        half, down = self.apart.value / 2, self.down.value
        is_placed = self.is_placed.isChecked() and self.align.value == "anchors"
        return (50 - half, down, 50 + half, down) if is_placed else ()

    def recipe(self) -> Recipe:
        (width, height), mask = (box.value() for box in self.sides), self.mask_kind.value
        contours = tuple(item.text() for item in self.contours.selectedItems())
        return Recipe(
            align=self.align.value,
            points=self._points if self.align.value == "points" else (),
            size=(width or height, height or width) if width or height else None,
            margin=self.margin.value,
            places=self._places,
            fill=self.fill.value,
            mask=contours if mask == "contours" else (mask,) * bool(mask),
            feather=self.feather.value,
            ground=self.ground.value,
            grey=self.grey.isChecked(),
            match=self.match.isChecked(),
            texture=self.texture.isChecked(),
            steps=self.steps.value(),
            start=self.start.value,
            end=self.end.value,
            amount=typed_amounts(self.amounts.text())
            if self._kind == "transform"
            else Recipe.amount,
            changes=self.changes.value,
            gif=self.gif.isChecked(),
        )

    def _tell(self) -> None:
        for _, widget, is_used in self._rows:
            self.fields.setRowVisible(widget, bool(is_used()))
        self.changed.emit()
