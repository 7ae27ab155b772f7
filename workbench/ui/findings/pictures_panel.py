"""Makes pictures of the selected photos, or of all, with a live preview."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.analysis import Specimens
from workbench.analysis.specimens import PLACED
from workbench.controller.findings.pictures import PREVIEW_FACES, PictureMaking, PicturePreview
from workbench.controller.findings.population import Population
from workbench.core.errors import WorkbenchError
from workbench.io.formats import FORMATS
from workbench.io.text import counted
from workbench.stimuli import Order, Recipe
from workbench.stimuli.output import SETTINGS, TABLE
from workbench.ui import theme
from workbench.ui.dialogs import ask_folder, confirm, tell_faults
from workbench.ui.drawing.photo import to_qimage
from workbench.ui.exporting import changed_files, changed_notes
from workbench.ui.findings.recipe_form import RecipeForm
from workbench.ui.panels.analysis_bar import AnalysisBar
from workbench.ui.panels.panel import Panel, scrolling
from workbench.ui.widgets import (
    Picker,
    Readout,
    check_box,
    column,
    form,
    holding,
    label,
    row,
    slider,
)
from workbench.ui.window import Window

KINDS = {
    "align": "Aligned pictures",
    "average": "Averages",
    "morph": "A morph",
    "transform": "Transforms",
    "symmetrise": "Symmetrised pictures",
}
MOST_OFFERED = 300  # values of one column, or single faces
STATES = ("status", PLACED)  # columns that tell of the work, and not of the faces
SIDE_WIDTH = 370


class PreviewView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(160, 160)
        self.picture: QImage | None = None
        self.problem = ""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().backdrop))
            if self.picture is None:
                painter.setPen(QColor(theme.current().text))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(20, 0, -20, 0), flags, self.problem)
                return
            size = self.picture.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
            (place := QRectF(QPointF(), size.toSizeF())).moveCenter(QRectF(self.rect()).center())
            painter.fillRect(place, Qt.BrushStyle.Dense6Pattern)  # shows through transparency
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self.picture)


class PicturesPanel(Panel):
    def __init__(self, window: Window, population: Population) -> None:
        session = window.session
        super().__init__(
            population.changed, session.listing.selection_changed, session.cursor.selection_changed
        )
        self._offered: object = None
        self._window, self._population = window, population
        self.preview, self.making = PicturePreview(), PictureMaking(window.session)
        window.session.workers.append(self.preview.worker)
        self._order: Order | None = None
        self._ends: dict[str, Specimens] = {}
        self._are_ends_picked = self._is_refused = False
        self.kind = Picker("What to make", lambda _: self._take_order(), KINDS)
        self.each = Picker[str]("One average for each value", lambda _: self._take_order())
        self.first = Picker[str]("One, or the average of several", self._pick_end)
        self.last = Picker[str]("One, or the average of several", self._pick_end)
        self.checked = check_box("Leave out unchecked fits", self._gather)
        formats: dict[str | None, str] = {
            name: f"Table and {each.title}"
            for name, each in FORMATS.items()
            if each.plan and each.suffixes and name != "csv"
        }
        self.format = Picker[str | None](
            "How the pictures' points are written", choices={None: "Table", **formats}
        )
        for picker in (self.each, self.first, self.last, self.format):
            picker.shrink_to(10)
        self.form, self.view, self.caption = RecipeForm(), PreviewView(), Readout()
        titles = ("Make", "For each", "From", "To", "")
        fields = (self.kind, self.each, self.first, self.last, self.checked)
        for place, (title, field) in enumerate(zip(titles, fields, strict=True)):
            self.form.fields.insertRow(place, title, field)
        self.number = slider(0, 0, 0, lambda _: self._request())
        self.census = label(role="muted", wrap=True)
        self.bar = AnalysisBar(self.making, "Make them…", self._make)
        controls = scrolling(holding(column(self.form, None, margin=4)))
        self._side = side = holding(
            column(controls, self.census, form({"Points": self.format}), self.bar, grow=controls)
        )
        side.setEnabled(False)  # until the first refresh
        side.setFixedWidth(SIDE_WIDTH)
        self.setLayout(
            row(
                side,
                column(self.view, self.number, self.caption, grow=self.view),
                margin=12,
                spacing=12,
            )
        )
        self.form.changed.connect(self._request)
        self.preview.changed.connect(self._show_preview)
        self.making.answered.connect(self._tell_result)
        window.closing.connect(self.making.cancel)

    def refresh(self) -> None:
        session = self._window.session
        try:
            self._given = Specimens.of(self._population.labels(session.listing.several() or None))
            self._everyone = Specimens.of(self._population.labels())
        except WorkbenchError as error:
            self._order, self._is_refused = None, True
            self._side.setEnabled(False)
            self.census.clear()
            self.caption.show_text("")
            self._show(None, str(error))
            return
        self._side.setEnabled(True)
        scheme, selection = session.document.scheme, session.cursor.selection
        if (offered := (scheme, selection if len(selection) == 2 else ())) != self._offered:
            self._offered = offered
            self.form.offer(*offered)
        self._gather()

    def _gather(self) -> None:
        given, everyone = (
            each.only(np.flatnonzero(~each.unchecked)) if self.checked.isChecked() else each
            for each in (self._given, self._everyone)
        )
        self._chosen = given
        self._ends = {
            name: given.only([row]) for row, name in enumerate(given.titles[:MOST_OFFERED])
        }
        columns, pairs = {"": "Nothing: one average"}, [list(self._ends)]
        for name in everyone.column_names:
            if 1 < len(set(everyone.column(name))) <= MOST_OFFERED:
                columns[name] = name.capitalize()
                groups = {f"{name}: {value}": own for value, own in everyone.groups(name).items()}
                self._ends |= groups
                if len(groups) == 2 and name not in STATES:
                    pairs.insert(len(pairs) if len(given) == 2 else -1, list(groups))
        self._ends |= {"the average of the selected": given} if len(given) < len(everyone) else {}
        self._ends["the average of all"] = everyone
        ends = {name: name for name in self._ends}
        self.each.offer_again(columns, "")
        # Two selected faces, or the two groups of a column such as sex, or else any two.
        usual = next((pair for pair in pairs if len(pair) > 1), [next(iter(ends)), [*ends][-1]])
        are_picked = self._are_ends_picked and {self.first.value, self.last.value} <= set(ends)
        for picker, name in zip((self.first, self.last), usual, strict=False):
            picker.offer(ends, picker.value if are_picked else name)
        self._take_order()

    def _pick_end(self, _: str) -> None:
        self._are_ends_picked = True
        self._take_order()

    def _take_order(self) -> None:
        kind, chosen = self.kind.value, self._chosen
        has_ends, sets = (
            kind in ("morph", "transform"),
            {"average" if kind == "average" else "selection": chosen},
        )
        if kind == "average" and self.each.value:
            sets = chosen.groups(self.each.value) or sets
        elif has_ends:
            ends = {
                f"{word} {p.value}": self._ends[p.value]
                for word, p in (("from", self.first), ("to", self.last))
            }
            sets = ends if kind == "morph" else sets | ends
        for picker, is_used in (
            (self.each, kind == "average"),
            (self.first, has_ends),
            (self.last, has_ends),
        ):
            self.form.fields.setRowVisible(picker, is_used)
        self._order = Order(kind, sets)
        averaged = list(sets.values())[kind == "transform" :] * (kind == "average" or has_ends)
        is_sampled = max(map(len, averaged), default=0) > PREVIEW_FACES
        sample = f" The preview's averages take their colours from {PREVIEW_FACES}." * is_sampled
        faces = Specimens.joined([*sets.values()])
        is_fit = dict(zip(faces.places, faces.unchecked.tolist(), strict=True))
        fits = sum(is_fit.values())
        count = counted(len(is_fit), self._window.session.document.scheme.noun)
        census = f"{count}; unchecked fits among them: {fits:,}.{sample}"
        self.census.setText(" ".join([census, *faces.left_out]))
        self.form.show_for(kind)

    def _request(self) -> None:
        self._is_refused = False
        try:
            if self._order:
                self.preview.show(self._order, self._recipe(), self.number.value())
        except WorkbenchError as error:
            self._is_refused = True
            self._show(None, str(error))
            self.caption.show_text("")

    def _recipe(self) -> Recipe:
        first, last = (self._ends[picker.value].places for picker in (self.first, self.last))
        if self.kind.value in ("morph", "transform") and first == last:
            raise WorkbenchError("From and To are the same, so nothing would change.")
        return self.form.recipe()

    def _show_preview(self) -> None:
        if self._is_refused:  # it was made for earlier settings
            return
        preview = self.preview
        self._show(None if preview.pixels is None else to_qimage(preview.pixels), preview.problem)
        self.caption.show_text("" if preview.problem else preview.caption)
        self.number.setMaximum(max(preview.count - 1, 0))
        self.number.setEnabled(preview.count > 1)

    def _show(self, picture: QImage | None, problem: str) -> None:
        self.view.picture, self.view.problem = picture, problem[:1].upper() + problem[1:]
        self.view.update()

    def _make(self) -> None:
        recipe = self._recipe()
        if self._order and (folder := ask_folder(self, "A folder for the pictures")):
            taken = [name for name in (TABLE, SETTINGS) if (folder / name).exists()]
            question = f"Replace {' and '.join(taken)} there, and pictures of an earlier run?"
            if not taken or confirm(self, question, "Replace"):
                self._folder = folder
                self.making.start(self._order, recipe, folder, self.format.value, bool(taken))

    def _tell_result(self) -> None:
        if written := self.making.result:
            done = f"Wrote {counted(written.count, 'picture')} to {self._folder}"
            self._window.say(done)
            self.census.setText(f"{done}.")
            changed = changed_notes(changed_files(self._window.session))
            tell_faults(
                self._window,
                f"{done}, with remarks.",
                [*changed, *written.faults, *written.remarks[1:]],
            )
