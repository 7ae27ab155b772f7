"""Draws the voting, response or fused maps on the photo, with their colour bar."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.core.cache import Cache
from workbench.core.fitting.fit import Maps
from workbench.ui.drawing import heat, marks
from workbench.ui.drawing.photo import draw_picture
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import ViewState

# The peaks of more maps than this would hide the points.
MOST_PEAKS = 12
Align = Qt.AlignmentFlag


@dataclass(frozen=True, eq=False)
class Overlay:
    title: str
    maps: Maps
    points: list[int]
    picture: QImage
    to_image: Floats


class MapLayer:
    def __init__(self, session: Session, view: ViewState) -> None:
        self._session, self._view = session, view
        self.cursor: Floats | None = None
        self._made = Cache[Hashable, Overlay]()

    @property
    def overlay(self) -> Overlay | None:
        """Made when it is first drawn, so a fit that is never shown costs nothing."""
        view, options = self._view, self._view.options
        step = view.step_with(view.overlay)
        if (shown := view.step) and shown.stage == "finder" and shown.maps:
            if options.overlay != "response" or "response" not in shown.maps:
                key: Hashable = (shown, options.log, options.colours)
                title = self._session.document.scheme.worded("Vote for $a_face")
                return self._made.obtain(key, lambda: self._make(title, shown.maps["found"]))
            step = shown
        # At any other stage, maps from a voting level would pass for that stage's own.
        if step is None or view.step not in (None, step):
            return None
        chosen = () if options.all_points else self._session.cursor.selection
        key = (step, chosen, options.overlay, options.log, options.colours)
        every = step.maps[options.overlay]
        maps = heat.of_points(every, list(chosen)) if chosen else every
        title = f"{options.overlay.capitalize()} map · {step.title}"
        return self._made.obtain(key, lambda: self._make(title, maps)) if maps else None

    def _make(self, title: str, maps: Maps) -> Overlay:
        options = self._view.options
        # The finder's maps are shown as they are: stretched, an empty photo would glow.
        joined = heat.join(maps, options.log, stretch=not self._is_finding)
        if len(maps.values) > 1:
            fade = heat.PEAKS_ONLY if heat.is_wide(maps) else heat.FADED
        else:
            fade = heat.FADED if heat.is_wide(maps) else heat.SOLID
        picture = heat.coloured(joined.shares, options.colours, fade)
        points = [] if maps.indices is None else maps.indices.tolist()
        return Overlay(title, maps, points, picture, joined.to_image)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if overlay := self.overlay:
            painter.setOpacity(self._view.options.opacity)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(overlay.points) == 1)
            draw_picture(painter, viewport, overlay.picture, overlay.to_image)

    @property
    def _is_finding(self) -> bool:
        return self._view.step is not None and self._view.step.stage == "finder"

    @property
    def shows_truth(self) -> bool:
        return self._view.truth is not None and self._view.options.fit_beside_truth

    @property
    def shows_peaks(self) -> bool:
        count = len(overlay.points) if (overlay := self.overlay) and not self._is_finding else 0
        return count > 0 and (count <= MOST_PEAKS or self.shows_truth)

    def paint_peaks(self, painter: QPainter, viewport: Viewport) -> None:
        """Under the points, and open in the middle, so that no peak passes for a point."""
        if self.shows_peaks and (overlay := self.overlay):
            marks.draw_peaks(painter, viewport.to_view(heat.peaks(overlay.maps)), is_open=True)

    def paint_marks(self, painter: QPainter, viewport: Viewport) -> None:
        if (overlay := self.overlay) is None:
            return
        if self.shows_peaks and self.shows_truth and (truth := self._view.truth) is not None:
            marks.draw_truth(painter, viewport.to_view(truth[overlay.points]))
        self._paint_bar(painter, self.bar_rect(viewport), overlay)

    @staticmethod
    def bar_rect(viewport: Viewport) -> QRectF:
        return QRectF(12, viewport.height - 72, 240, 60)

    def reading(self) -> str:
        """The value under the cursor, and whose map it is from."""
        if self.cursor is None or (overlay := self.overlay) is None:
            return ""
        if (found := heat.value_at(overlay.maps, self.cursor)) is None:
            return ""
        which, value = found
        if not overlay.points:
            return f"{value:.3g}"
        return f"{value:.3g} (point {self._session.document.scheme.names[overlay.points[which]]})"

    def _paint_bar(self, painter: QPainter, plate: QRectF, overlay: Overlay) -> None:
        options, values = self._view.options, overlay.maps.values
        marks.draw_plate(painter, plate)
        inside = plate.adjusted(10, 6, -10, -5)
        ramp = heat.coloured(np.linspace(0, 1, 128)[None], options.colours)
        painter.drawImage(QRectF(inside.left(), inside.center().y() - 4, inside.width(), 8), ramp)
        low, high = "lowest", "peak"
        if options.log:
            low = f"{10.0**-heat.LOG_DECADES:g}"
        elif not overlay.points:
            low, high = "0", "1"
        elif len(values) == 1:
            is_nought = abs(values.min()) < 1e-4 * abs(values.max())
            low, high = "0" if is_nought else f"{values.min():.2g}", f"{values.max():.2g}"
        painter.drawText(inside, Align.AlignTop | Align.AlignRight, "log" if options.log else "")
        painter.drawText(inside, Align.AlignTop | Align.AlignLeft, overlay.title)
        if reading := self.reading():
            painter.drawText(inside, Align.AlignBottom | Align.AlignHCenter, reading)
        else:
            painter.setOpacity(0.75)
            painter.drawText(inside, Align.AlignBottom | Align.AlignLeft, low)
            painter.drawText(inside, Align.AlignBottom | Align.AlignRight, high)
