"""The controls of a recipe. Only those that the kind of picture uses are shown."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QFormLayout, QListWidget, QSpinBox, QWidget

from workbench.core.scheme import Scheme
from workbench.io.pictures import Colour
from workbench.stimuli.recipe import MOST_STEPS, SIDES, Recipe
from workbench.ui.widgets import Picker, Readout, check_box, holding, row, slider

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
    def __init__(self, low: int, high: int, value: float, changed: Callable[[], None]) -> None:
        super().__init__()
        self._text = Readout(
            self.fontMetrics().horizontalAdvance("-200 %"), Qt.AlignmentFlag.AlignRight
        )
        self.slider = slider(low, high, round(value), lambda _: changed())
        self.slider.valueChanged.connect(self._show)
        self.setLayout(row(self.slider, self._text, grow=self.slider))
        self._show()

    @property
    def value(self) -> float:
        return float(self.slider.value())

    def _show(self) -> None:
        self._text.show_text(f"{self.value:g}%")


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
        self.margin = Percent(0, 60, usual.margin, tell)
        self.is_placed = check_box("Place the anchors myself", tell)
        self.apart, self.down = Percent(5, 95, 25, tell), Percent(5, 95, 45, tell)
        self.fill = ColourPicker("Where the photo ends", "Its background", None, tell)
        self.mask_kind = Picker[str]("What stays of the photo", lambda _: tell())
        self.contours = QListWidget()
        self.contours.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.contours.setMaximumHeight(90)
        self.feather = Percent(0, 20, usual.feather, tell)
        self.ground = ColourPicker("Around the mask", "Transparent", usual.ground, tell)
        self.grey, self.match = check_box("Grey", tell), check_box("Match mean and contrast", tell)
        self.texture = check_box("Keep the fine texture", tell)
        self.steps = QSpinBox(minimum=2, maximum=MOST_STEPS, value=usual.steps)
        self.gif = check_box("Also a GIF", tell)
        self.start, self.end = (
            Percent(-100, 100, usual.start, tell),
            Percent(0, 200, usual.end, tell),
        )
        self.amount = Percent(-200, 200, usual.amount, tell)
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
            ("Amount", self.amount, of("transform")),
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
            amount=self.amount.value,
            changes=self.changes.value,
            gif=self.gif.isChecked(),
        )

    def _tell(self) -> None:
        for _, widget, is_used in self._rows:
            self.fields.setRowVisible(widget, bool(is_used()))
        self.changed.emit()
