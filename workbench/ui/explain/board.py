"""The middle of the window: the canvas alone, or in Explain the linked views and their figures."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.controller.session import Session
from workbench.core.fitting.fit import FUSED_MAPS
from workbench.explanation.maps import COST, RESIDUAL
from workbench.ui.canvas.canvas import Canvas
from workbench.ui.canvas.scene import Scene
from workbench.ui.explain.pane import VIEWS, Pane, Twin
from workbench.ui.view_state import Subject, ViewState

GAP = 2
SHEET_LETTERS = 40  # the width of the figures, where they stand beside the views


class Board(QWidget):
    def __init__(self, session: Session, view: ViewState, canvas: Canvas) -> None:
        super().__init__()
        self._session, self._view, self._canvas = session, view, canvas
        self._panes = [Pane(self, view, canvas)]
        self._sheets: list[QWidget] = []
        self._rows: list[list[Subject]] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 240)
        view.changed.connect(self._follow)
        view.hovered_changed.connect(self._write_headings)

    @property
    def panes(self) -> list[Pane]:
        """Those in use, row by row."""
        return self._panes[: max(sum(map(len, self._rows)), 1)]

    def add_sheet(self, sheet: QWidget) -> None:
        """The figures that go with a row of views: first the project's, then the rival's."""
        sheet.setParent(self)
        self._sheets.append(sheet)
        self._arrange()

    def sizeHint(self) -> QSize:
        return QSize(420, 420)

    def picture(self) -> QImage:
        """Without the selection's box, at twice the size unless the screen is as dense."""
        ratio, canvas = max(self.devicePixelRatioF(), 2), self._canvas
        picture = QImage(self.size() * ratio, QImage.Format.Format_RGB32)
        picture.setDevicePixelRatio(ratio)
        self.render(picture)
        for pane in self.panes:  # again, since what they keep is made for the screen
            with QPainter(picture) as painter:
                painter.translate(pane.picture.pos())
                painter.setClipRect(canvas.rect())
                canvas.paint_photo(painter)
                if pane.picture is canvas:
                    canvas.paint_layers(painter, canvas.viewport)
                else:
                    pane.picture.scene.paint(painter, canvas.viewport)
                pane.picture.scene.paint_handles(painter, canvas.viewport)
        return picture

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _follow(self) -> None:
        if (rows := self._wanted_rows()) != self._rows:
            self._rows = rows
            self._arrange()
        self._write_headings()

    def _write_headings(self) -> None:
        for pane in self.panes if self._rows else ():
            pane.heading.refresh()

    def _wanted_rows(self) -> list[list[Subject]]:
        """A row of subjects for each fit."""
        view, is_comparing = self._view, self._view.is_comparing
        if not (view.is_explaining and self._session.cursor.image):
            return []
        sides = (False, True) if is_comparing else (False,)
        if view.options.enlarged:
            return [[Subject(view.options.enlarged, is_rival)] for is_rival in sides]
        rows = [[Subject(name, is_rival) for name in self._names(is_rival)] for is_rival in sides]
        return [self._three_of(row) for row in rows] if is_comparing else rows

    def _names(self, is_rival: bool) -> list[str]:
        """At a step with maps that no view is meant for, these stand in for those that it lacks."""
        step = None if is_rival else self._view.step
        if step is None or {RESIDUAL, COST} & set(step.map_names):
            return list(VIEWS)
        others = (name for name in step.map_names if name not in VIEWS)
        return [name if name in step.map_names else next(others, name) for name in VIEWS]

    def _three_of(self, row: list[Subject]) -> list[Subject]:
        """Those that the fit has come first."""
        had = [subject for subject in row if self._view.step_with(subject)]
        is_known = self._view.fit_of(row[0].is_rival) is not None
        kept = self._rows[row[0].is_rival] if len(self._rows) == 2 and not is_known else []
        return list(dict.fromkeys([*had, *kept, *row]))[: len(FUSED_MAPS)]

    def _arrange(self) -> None:
        subjects = [subject for row in self._rows for subject in row]
        while len(self._panes) < len(subjects):
            scene = Scene(self._session, self._view, self._canvas.faces)
            self._panes.append(Pane(self, self._view, Twin(self._canvas, scene)))
        places, sheet_places = self._places()
        for number, pane in enumerate(self._panes):
            pane.maps.subject = subjects[number] if number < len(subjects) else None
            if number < len(places):
                pane.place(places[number])
            else:
                pane.hide()
        for number, sheet in enumerate(self._sheets):
            sheet.setVisible(number < len(sheet_places))
            if number < len(sheet_places):
                sheet.setGeometry(sheet_places[number])
        self._canvas.update()

    def _places(self) -> tuple[list[QRect], list[QRect]]:
        """Of the views, which are all of one size, and of the sheets."""
        area, count = self.rect(), sum(map(len, self._rows))
        if not count:
            return [area], []
        if count == len(VIEWS):
            *views, sheet = _cells(area, *((3, 2) if area.width() > area.height() else (2, 3)))
            return views, [sheet]
        width = SHEET_LETTERS * self.fontMetrics().horizontalAdvance("0")
        views_area = area.adjusted(0, 0, -width - GAP, 0)
        sheets = _cells(area.adjusted(area.width() - width, 0, 0, 0), 1, len(self._rows))
        is_pair = count == 2  # large views of a face are better beside each other than stacked
        return _cells(
            views_area, *((2, 1) if is_pair else (len(self._rows[0]), len(self._rows)))
        ), sheets


def _cells(area: QRect, columns: int, rows: int) -> list[QRect]:
    width, height = (area.width() + GAP) // columns, area.height() // rows
    return [
        QRect(area.left() + column * width, area.top() + row * height, width - GAP, height)
        for row in range(rows)
        for column in range(columns)
    ]
