"""The points of this face, and the photos, on which the stages disagree most."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyleOptionViewItem

from workbench.controller.explaining.surveying import Surveying
from workbench.evaluation.truth import FaceRef
from workbench.explanation.disagreement import Disagreement, disagreements
from workbench.io.text import counted
from workbench.ui import theme
from workbench.ui.drawing.rows import Rows
from workbench.ui.panels.analysis_bar import AnalysisBar
from workbench.ui.panels.panel import Panel
from workbench.ui.widgets import column, label, plain_tip
from workbench.ui.window import Window

Align = Qt.AlignmentFlag
MARGIN = 8


@dataclass(frozen=True)
class Entry:
    title: str
    figure: str
    disagreement: Disagreement
    face: FaceRef | None = None  # None: the current one


class DisagreementPanel(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__(window.session.live.fit_changed)
        self._window, self._session = window, window.session
        self.surveying = surveying = Surveying(window.session)
        self.point_list, self.photo_list = self._list(), self._list()
        self.points, self.photos = EntryRows(self.point_list), EntryRows(self.photo_list)
        self._heading, self.note = label(role="heading"), label(role="muted", wrap=True)
        window.keep_worded(self._heading.setText, "Points of this $face")
        bar = AnalysisBar(surveying, "Rank the photos", surveying.start)
        lower = column(label("Photos", "heading"), bar, self.note, margin=MARGIN)
        upper = column(self._heading, margin=MARGIN)
        self.setLayout(column(upper, self.point_list, lower, self.photo_list, spacing=0))
        for view, rows in ((self.point_list, self.points), (self.photo_list, self.photos)):
            for signal in (view.clicked, view.selectionModel().currentChanged):
                signal.connect(lambda index, *_, rows=rows: self._open(rows, index))
        surveying.answered.connect(self._show_survey)
        window.closing.connect(surveying.cancel)
        self._show_survey()

    @staticmethod
    def _list() -> QListView:
        view = QListView(uniformItemSizes=True)
        view.setProperty("role", "flush")
        return view

    def refresh(self) -> None:
        fit, names = self._session.live.fit, self._session.document.scheme.names
        found = disagreements(fit) if fit else []
        self.points.show_items(
            [Entry(f"Point {names[each.point]}", f"{each.pixels:.1f} px", each) for each in found]
        )

    def _show_survey(self) -> None:
        survey, noun = self.surveying.result, self._session.document.scheme.noun
        faces, left_out = (survey.faces, survey.left_out) if survey else ((), ())
        self.photos.show_items([Entry(f.title, f"{each.share:.0%}", each, f) for f, each in faces])
        note = "Each by its worst point, in percent of the distance between the anchors."
        if survey and not faces:
            note = "Nothing has two opinions yet. Fit the photos first."
        self.note.setText(note + f" Left out: {counted(len(left_out), noun)}." * bool(left_out))
        reasons = "\n".join(f"{face.title}: {reason}" for face, reason in left_out[:20])
        self.note.setToolTip(plain_tip(reasons) if reasons else "")

    def _open(self, rows: "EntryRows", index: QModelIndex) -> None:
        if not index.isValid():
            return
        entry = rows.items[index.row()]
        if entry.face and not self.surveying.go_to(entry.face):
            self._window.say("That photo is no longer in the project.")
            return
        self._session.cursor.select([entry.disagreement.point])
        self._window.canvas.reveal_selected()


class EntryRows(Rows[Entry]):
    def texts(self, entry: Entry) -> tuple[str, str]:
        text = f"{entry.title}\n{_between(entry)}"
        return text, f"{text}\n{entry.figure} apart"

    def size(self, metrics: QFontMetrics) -> QSize:
        return QSize(120, 2 * metrics.lineSpacing() + MARGIN + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, entry: Entry) -> None:
        metrics, area = option.fontMetrics, option.rect.adjusted(MARGIN, 4, -MARGIN, -4)
        room = area.width() - metrics.horizontalAdvance(entry.figure) - MARGIN
        title = metrics.elidedText(entry.title, Qt.TextElideMode.ElideMiddle, room)
        painter.setPen(QColor(theme.current().text))
        painter.drawText(area, Align.AlignLeft, title)
        painter.drawText(area, Align.AlignRight, entry.figure)
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(area, Align.AlignBottom, _between(entry))


def _between(entry: Entry) -> str:
    return " against ".join(entry.disagreement.between)
