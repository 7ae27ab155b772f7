"""Draws what a step holds beside its maps: its mesh or normals, and its own proposal."""

import numpy as np
from PySide6.QtGui import QPainter

from workbench.controller.session import Session
from workbench.core.fitting.fit import FUSED_MAPS, Role, Step
from workbench.explanation.maps import COST, from_cells
from workbench.explanation.stages import fitted_points
from workbench.ui.canvas.map_layer import MapLayer
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import ViewState


class StepLayer:
    def __init__(self, session: Session, view: ViewState, maps: MapLayer) -> None:
        self._session, self._view, self._maps = session, view, maps

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        view, subject, step = self._view, self._maps.subject, self._maps.step
        if subject is None or step is None or not view.options.points:
            return
        if step.role is Role.FINDER:
            left, right = viewport.to_view(step.arrays["anchors"]).swapaxes(0, 1)
            marks.draw_segments(painter, left, right, marks.pen(marks.PROPOSAL, 1.5))
            marks.draw_dots(painter, np.vstack([left, right]), marks.PROPOSAL, 3.5)
            return
        if "mesh_points" in step.arrays:
            _paint_mesh(painter, viewport, step)
        if "normals" in step.arrays:
            _paint_normals(painter, viewport, step)
        if "base_points" in step.arrays and step is view.step:
            marks.draw_specks(painter, viewport.to_view(step.arrays["base_points"]), "white", 1.5)
        if step is view.step:
            ghost = viewport.to_view(view.trace[view.position - 1].points)
            dashes = marks.pen(marks.GHOST, 1, marks.DASHES[marks.GHOST])
            marks.draw_contours(painter, ghost, self._session.document.scheme, dashes)
        if step is view.step or subject.name not in FUSED_MAPS:
            own = fitted_points(step)
            points, proposal = (
                viewport.to_view(each[own]) for each in (step.points, step.proposal)
            )
            marks.draw_segments(painter, points, proposal, marks.pen(marks.PROPOSAL))
            draw = (
                marks.draw_dots if subject.name == COST else marks.draw_specks
            )  # costs are bright
            draw(painter, proposal, marks.PROPOSAL, 2.2)


def _paint_mesh(painter: QPainter, viewport: Viewport, step: Step) -> None:
    vertices = viewport.to_view(step.arrays["mesh_points"])
    sides = np.sort(step.arrays["mesh_triangles"][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    starts, ends = np.divmod(np.unique(sides @ [len(vertices), 1]), len(vertices))
    marks.draw_segments(
        painter, vertices[starts], vertices[ends], marks.pen(marks.MESH, marks.HAIRLINE)
    )


def _paint_normals(painter: QPainter, viewport: Viewport, step: Step) -> None:
    """Each runs through the middle of its cost map, and a little past both ends."""
    costs = step.maps[COST]
    rows, columns = costs.values.shape[1:]
    starts, ends = (
        viewport.to_view(from_cells(costs, np.array([column, (rows - 1) / 2])))
        for column in (-2.5, columns + 1.5)
    )
    marks.draw_segments(painter, starts, ends, marks.pen(marks.NORMAL, marks.HAIRLINE))
