"""One track over time. A drag scrubs, Shift+drag marks a range, and the wheel zooms."""

from collections.abc import Callable
from operator import attrgetter

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from workbench.analysis.series.readings import CONFIDENCE, Readings
from workbench.analysis.series.track import Track
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.cache import Cache
from workbench.ui import theme
from workbench.ui.drawing import marks

HEIGHT, LOW_HEIGHT, FEWEST_SHOWN = 72, 28, 20  # When it is low, it has no curves.
TOP, BAND = 12, 7  # above the curves, for a correction's reach; and below them
GUTTER = 38  # on the right, for the ends of the scale
PINNED = "#f0a020"
Align = Qt.AlignmentFlag


class TrackPlot(QWidget):
    scrubbed = Signal(int)
    stepped = Signal(int)
    range_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Frames")
        self.setToolTip(
            "Click or drag to go there. Shift+drag marks a range, and the wheel zooms.\n"
            "Below the curve: amber is corrected, pale amber carried, green approved."
        )
        self.frame, self.count = 0, 0
        self.marked: tuple[int, int] | None = None  # the first frame and the last
        self._shown = (0.0, 1.0)  # from which frame, and how many
        self._anchor: int | None = None  # where a marking began
        self._picture = Cache[object, QPixmap]()
        self.show_track(None, CONFIDENCE)

    def begin(self, count: int) -> None:
        self.count, self._shown = count, (0.0, max(count, 1))
        self.mark(None)

    def show_track(self, track: Track | None, measure: str) -> None:
        def column(of: Callable[[Readings], Array]) -> Array:
            return track.column(of) if track else np.empty(0, int)

        self._frames = column(lambda each: each.frames)
        self._confidence = column(lambda each: each.confidence)
        self._values = track.curve(measure) if track else np.empty(0)
        self._flags = [column(attrgetter(name)) for name in ("carried", "approved", "corrected")]
        self._has_measure = measure != CONFIDENCE
        self._picture.clear()
        self.update()

    def show_frame(self, frame: int) -> None:
        self.frame, (first, span) = frame, self._shown
        if not first <= frame < first + span:
            self._look(frame - span / 2, span)
        self.update()

    @property
    def room(self) -> int:
        return max(self.width() - GUTTER, 1)

    def x_of(self, frames: Floats | Ints | float) -> Floats:
        return np.asarray((frames + 0.5 - self._shown[0]) / self._shown[1] * self.room)

    def frame_at(self, x: float) -> int:
        return int(
            np.clip(self._shown[0] + x / self.room * self._shown[1], 0, max(self.count - 1, 0))
        )

    def _look(self, first: float, span: float) -> None:
        span = min(max(span, FEWEST_SHOWN), max(self.count, 1))
        self._shown = (min(max(first, 0), max(self.count - span, 0)), span)
        self.update()

    def mark(self, marked: tuple[int, int] | None) -> None:
        self.marked = marked
        self.range_changed.emit()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_marking = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._anchor = self.frame_at(event.position().x()) if is_marking else None
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        frame = self.frame_at(event.position().x())
        if self._anchor is not None:
            self.mark((min(frame, self._anchor), max(frame, self._anchor)))
        elif self.marked and not self.marked[0] <= frame <= self.marked[1]:
            self.mark(None)
        self.scrubbed.emit(frame)

    def wheelEvent(self, event: QWheelEvent) -> None:
        (first, span), share = self._shown, event.position().x() / self.room
        new = max(span * 0.998 ** event.angleDelta().y(), FEWEST_SHOWN)
        self._look(first + share * (span - new), new)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        steps = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Home: -self.count,
            Qt.Key.Key_End: self.count,
        }
        if key in steps:
            self.stepped.emit(steps[key])
        elif key == Qt.Key.Key_Escape:
            self.mark(None)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.drawPixmap(
                0,
                0,
                self._picture.obtain(
                    (self._shown, self.width(), self.height(), colours), self._curves
                ),
            )
            if self.marked:
                left, right = self.x_of(np.array(self.marked) + np.array([-0.5, 0.5])).tolist()
                (tint := QColor(colours.accent)).setAlpha(50)
                painter.fillRect(QRectF(left, 0, right - left, self.height()), tint)
            x = float(self.x_of(self.frame))
            painter.setPen(marks.pen(colours.text, 1.5))
            painter.drawLine(QLineF(x, 0, x, self.height()))

    def _curves(self) -> QPixmap:
        colours, picture = theme.current(), QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(colours.base)
        width, x = max(self.room / self._shown[1], 2), self.x_of(self._frames)
        seen = (x > -width) & (x < self.room + width)
        with QPainter(picture) as painter:
            painter.setClipRect(0, 0, self.room, self.height())
            painter.fillRect(
                QRectF(0, self.height() - BAND, self.room, BAND), QColor(colours.hover)
            )
            inks = (colours.selection, "#f7d9a0", colours.good, PINNED)
            for ink, flags in zip(inks, (np.ones(len(x)), *self._flags), strict=True):
                for at in np.unique(x[seen & (flags > 0)].round()).tolist():
                    painter.fillRect(
                        QRectF(at - width / 2, self.height() - BAND, width + 1, BAND), QColor(ink)
                    )
            if self.height() < HEIGHT:
                return picture
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            ink, values = colours.faint if self._has_measure else colours.accent, self._values[seen]
            self._draw(painter, self._frames[seen], self._confidence[seen], ink)
            ends = ["100%", "0%"]
            if self._has_measure and not np.isnan(values).all():
                low, high = np.nanmin(values), np.nanmax(values)
                self._draw(
                    painter,
                    self._frames[seen],
                    (values - low) / ((high - low) or 1),
                    colours.accent,
                )
                ends = [f"{high:.3g}", f"{low:.3g}"]
            painter.setClipping(False)
            painter.setPen(QColor(colours.muted))
            (font := self.font()).setPointSizeF(font.pointSizeF() * 0.8)
            painter.setFont(font)
            for text, side in zip(ends, (Align.AlignTop, Align.AlignBottom), strict=True):
                beside = QRectF(0, TOP / 2, self.width() - 4, self.height() - BAND - TOP / 2)
                painter.drawText(beside, side | Align.AlignRight, text)
        return picture

    def _draw(self, painter: QPainter, frames: Ints, shares: Floats, ink: str) -> None:
        """With gaps where the track has any. Of many frames in one pixel, the extremes."""
        known = ~np.isnan(shares)
        frames, y = frames[known], TOP + 1 + (1 - shares[known]) * (self.height() - TOP - BAND - 4)
        x = self.x_of(frames)
        if len(starts := np.flatnonzero(np.diff(x.round(), prepend=-np.inf))):
            ends = np.append(starts[1:], len(x)) - 1
            top, bottom = (
                np.column_stack([x[starts], each.reduceat(y, starts)])
                for each in (np.minimum, np.maximum)
            )
            joined, points = frames[starts[1:]] - frames[ends[:-1]] == 1, np.column_stack([x, y])
            froms = np.vstack([top, points[ends[:-1]][joined]])
            tos = np.vstack([bottom + np.array([0, 0.1]), points[starts[1:]][joined]])
            marks.draw_segments(painter, froms, tos, marks.pen(ink, 1.3))
