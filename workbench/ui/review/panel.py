"""The review list: faces ranked by how likely their labels are wrong."""

from functools import cache, partial

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyleOptionViewItem, QWidget

from workbench.controller.background.evaluation import Reviewing
from workbench.evaluation.mistakes.finder import Finding
from workbench.evaluation.wording import review_headline
from workbench.ui import theme
from workbench.ui.drawing.rows import Rows
from workbench.ui.names import Dock
from workbench.ui.panels.analysis_bar import AnalysisBar
from workbench.ui.review.contact_sheet import ContactSheetDialog
from workbench.ui.review.subjects import SubjectsDialog
from workbench.ui.widgets import column, label
from workbench.ui.window import Window

Align = Qt.AlignmentFlag
MARGIN = 8
INTRODUCTION = (
    "Looks for left and right swapped, points out of order or far off, "
    "and labels that belong to another photo."
)


def install(window: Window) -> None:
    def find_mistakes() -> None:
        window.show_dock(Dock.REVIEW)
        panel.reviewing.start()

    panel, sheet = ReviewPanel(window), cache(lambda: ContactSheetDialog(window))
    window.add_dock(Dock.REVIEW, panel)
    add = partial(window.commands.add, enabled=lambda: window.session.document.entries)
    add(
        "review",
        "&Find mistakes",
        find_mistakes,
        icon="clipboard-search-outline",
        tip="Rank the labelled $faces by how likely they are wrong",
    )
    add(
        "review",
        "&Contact sheet…",
        lambda: sheet().present(),
        icon="view-grid-outline",
        tip="One point across all $faces, so that a stray one stands out",
    )
    add(
        "subject",
        "S&ubjects…",
        lambda: SubjectsDialog(window).open(),
        icon="account-multiple-outline",
        tip="Say which $faces are of one subject, so that training tests itself on others",
    )


class ReviewPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.reviewing = reviewing = Reviewing(window.session)
        self.bar = AnalysisBar(reviewing, "Find mistakes", reviewing.start)
        self.headline = label(INTRODUCTION, "muted", wrap=True)
        self.list = QListView(uniformItemSizes=True)
        self.list.setProperty("role", "flush")
        self.findings = FindingRows(self.list)
        self.setLayout(column(column(self.bar, self.headline, margin=8), self.list, spacing=0))
        self.list.selectionModel().selectionChanged.connect(self._open_selected)
        self.list.clicked.connect(self._open)
        reviewing.answered.connect(self._show_review)
        window.closing.connect(reviewing.cancel)

    def _show_review(self) -> None:
        review = self.reviewing.result
        self.headline.setText(review_headline(review) if review else INTRODUCTION)
        self.findings.show_items(review.findings if review else ())

    def _open_selected(self) -> None:
        for index in self.list.selectedIndexes():
            self._open(index)

    def _open(self, index: QModelIndex) -> None:
        finding = self.findings.items[index.row()]
        if self.reviewing.open_finding(finding):
            self._window.view.set(fit_beside_truth=False)
            self._window.say(f"{finding.face.title}: {finding.verdict}")
        else:
            self._window.say("That photo is no longer in the project.")


class FindingRows(Rows[Finding]):
    """The name, the score and why."""

    def texts(self, finding: Finding) -> tuple[str, str]:
        text = f"{finding.face.title}\n{finding.verdict}"
        return text, f"{text}\nScore {finding.score:.1f}; from 1 up a mistake is likely"

    def size(self, metrics: QFontMetrics) -> QSize:
        return QSize(120, 3 * metrics.lineSpacing() + MARGIN + 4)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, finding: Finding) -> None:
        colours = theme.current()
        metrics, area = option.fontMetrics, option.rect.adjusted(MARGIN, 5, -MARGIN, -5)
        score = f"{finding.score:.1f}"
        room = area.width() - metrics.horizontalAdvance(score) - 2 * MARGIN
        title = metrics.elidedText(finding.face.title, Qt.TextElideMode.ElideMiddle, room)
        painter.setPen(QColor(colours.line))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        painter.setPen(QColor(colours.text))
        painter.drawText(area, Align.AlignLeft, title)
        painter.setPen(QColor(colours.muted))
        below = area.adjusted(0, metrics.lineSpacing(), 0, 0)
        painter.drawText(below, Qt.TextFlag.TextWordWrap, finding.verdict)
        if finding.likely:
            font = QFont(option.font)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(QColor(colours.bad))
        painter.drawText(area, Align.AlignRight, score)
