"""Draws one kind of a trace's maps on the photo, with their peaks."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtGui import QImage, QPainter

from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.core.cache import Cache
from workbench.core.fitting.fit import Maps, Role, Step
from workbench.explanation.maps import (
    COST,
    RESIDUAL,
    RESPONSE,
    VOTING,
    is_wide,
    of_points,
    peaks,
    value_at,
)
from workbench.explanation.mesh import on_mesh
from workbench.explanation.vote import SEARCH_LIMIT, vote_effect
from workbench.ui.drawing import heat, marks
from workbench.ui.drawing.photo import draw_picture
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import Subject, ViewState

# The peaks of more maps than this would hide the points.
MOST_PEAKS = 12


@dataclass(frozen=True, eq=False)
class Overlay:
    """What is drawn of a step's maps of one name. Each part is made when it is first needed."""

    step: Step
    name: str
    maps: Maps  # of the chosen points
    log: bool
    colours: str

    @property
    def points(self) -> list[int]:
        return [] if self.maps.indices is None else self.maps.indices.tolist()

    @cached_property
    def pictures(self) -> list[tuple[QImage, Floats]]:
        """Each with its transform to the image."""
        maps = self.step.maps[COST] if self.name == COST else self.maps  # costs never overlap
        if self.name == COST:  # The best place is the brightest, as in every other map.
            maps = Maps(-maps.values, maps.to_image)
        # The finder's map is shown as it is: stretched, an empty photo would glow.
        sheets = heat.sheets(maps, self.log, stretch=self.step.role is not Role.FINDER)
        return heat.pictures(sheets, self.colours, self._fade)

    @property
    def _fade(self) -> tuple[int, int]:
        if self.name == COST:
            return heat.SOLID
        if len(self.maps.values) > 1:
            return heat.PEAKS_ONLY
        if self.step.role is Role.FINDER:
            return heat.SHEER
        if self.name == RESIDUAL:
            return heat.VEILED
        return heat.FADED if is_wide(self.maps) else heat.SOLID

    @cached_property
    def peaks(self) -> Floats:
        """(k, 2); none where there are too many."""
        is_few = 0 < len(self.points) <= MOST_PEAKS and self.step.role is not Role.FINDER
        return peaks(self.maps, lowest=self.name == COST) if is_few else np.empty((0, 2))

    @cached_property
    def search_region(self) -> list[Floats]:
        """The outlines within which the vote leaves a single point's response alone."""
        if self.name not in (VOTING, RESPONSE) or len(self.points) != 1:
            return []
        votes = of_points(self.step.maps[VOTING], self.points) if VOTING in self.step.maps else None
        return heat.outlines(votes, SEARCH_LIMIT) if votes else []

    @cached_property
    def rival_peaks(self) -> Floats:
        is_due = self.name == RESPONSE and len(self.points) == 1
        effect = vote_effect(self.step, self.points[0]) if is_due else None
        return effect.rival.place[None] if effect and effect.rival else np.empty((0, 2))


class MapLayer:
    def __init__(self, session: Session, view: ViewState) -> None:
        self._session, self._view = session, view
        self.subject: Subject | None = None  # None: the overlay that the user has chosen
        self._made = Cache[Hashable, Overlay | None]()

    @property
    def name(self) -> str:
        return self.subject.name if self.subject else self._view.overlay

    @property
    def step(self) -> Step | None:
        return self._view.step_with(self.subject or Subject(self.name)) if self.name else None

    @property
    def overlay(self) -> Overlay | None:
        if (step := self.step) is None:
            return None
        name, options = self.name, self._view.options
        chosen = () if options.all_points else self._session.cursor.selection

        def make() -> Overlay | None:
            if (every := step.maps.get(name)) is None:
                return None
            if "mesh_cells" in step.arrays:
                mesh = (step.arrays[f"mesh_{part}"] for part in ("cells", "points", "triangles"))
                every = on_mesh(every, *mesh)
            maps = of_points(every, list(chosen)) or every
            return Overlay(step, name, maps, options.log, options.colours)

        return self._made.obtain((step, name, chosen, options.log, options.colours), make)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if overlay := self.overlay:
            painter.setOpacity(self._view.options.opacity)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for picture, to_image in overlay.pictures:
                draw_picture(painter, viewport, picture, to_image)

    def paint_peaks(self, painter: QPainter, viewport: Viewport) -> None:
        """Under the points, and open in the middle, so that no peak passes for a point."""
        if (overlay := self.overlay) is None:
            return
        if self.subject:
            painter.setPen(marks.pen(marks.REGION, 1, marks.DASHES[marks.REGION]))
            for outline in overlay.search_region:
                painter.drawPolyline(marks.placed(viewport.to_view(outline)))
            marks.draw_rings(painter, viewport.to_view(overlay.rival_peaks), marks.RIVAL_PEAK, 11)
        marks.draw_peaks(painter, viewport.to_view(overlay.peaks), is_open=True)

    def reading(self, cursor: Floats | None) -> str:
        """The value at an image point, and whose map it is from if there are several."""
        if cursor is None or (overlay := self.overlay) is None:
            return ""
        if (found := value_at(overlay.maps, cursor)) is None:
            return ""
        which, value = found
        if len(overlay.points) < 2:
            return f"{value:.3g}"
        return f"{value:.3g} (point {self._session.document.scheme.names[overlay.points[which]]})"
