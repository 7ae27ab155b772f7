"""Draws a step of the trace: the shape before it, its own proposal, and its mesh or normals."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from workbench.controller.session import Session
from workbench.core.fitting.fit import Step
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.view_state import ViewState

MESH = "#4d7dff"
NORMAL = "#b6ff5c"


class StepLayer:
    def __init__(self, session: Session, view: ViewState) -> None:
        self._session, self._view = session, view

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        view, scheme = self._view, self._session.document.scheme
        if (step := view.step) is None or step.stage == "anchors":
            return
        if step.stage == "finder":
            left, right = viewport.to_view(step.arrays["anchors"]).swapaxes(0, 1)
            marks.draw_segments(painter, left, right, marks.pen(marks.PROPOSAL, 1.5))
            marks.draw_dots(painter, np.vstack([left, right]), marks.PROPOSAL, 3.5)
            return
        ghost = viewport.to_view(view.trace[view.position - 1].points)
        dashes = marks.pen(marks.GHOST, 1, Qt.PenStyle.DashLine)
        marks.draw_contours(painter, ghost, scheme, dashes, view.options.smooth)
        marks.draw_dots(painter, ghost, marks.GHOST, 2)
        if "mesh_points" in step.arrays:
            _paint_mesh(painter, viewport, step)
        if "normals" in step.arrays:
            _paint_normals(painter, viewport, step)
        if "base_points" in step.arrays:
            marks.draw_dots(painter, viewport.to_view(step.arrays["base_points"]), marks.RIVAL, 2)
        points, proposal = viewport.to_view(step.points), viewport.to_view(step.proposal)
        differs = np.linalg.norm(points - proposal, axis=1) > 0.5
        marks.draw_segments(painter, points[differs], proposal[differs], marks.pen(marks.PROPOSAL))
        marks.draw_dots(painter, proposal[differs], marks.PROPOSAL)


def _paint_mesh(painter: QPainter, viewport: Viewport, step: Step) -> None:
    vertices, triangles = (
        viewport.to_view(step.arrays["mesh_points"]),
        step.arrays["mesh_triangles"],
    )
    edges = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    marks.draw_segments(painter, vertices[edges[:, 0]], vertices[edges[:, 1]], marks.pen(MESH))


def _paint_normals(painter: QPainter, viewport: Viewport, step: Step) -> None:
    """Each is as long as the search along it."""
    costs = step.maps["cost"]
    rows, columns = costs.values.shape[1:]
    centres = costs.to_image @ np.array([(columns - 1) / 2, (rows - 1) / 2, 1])
    cell = np.linalg.norm(costs.to_image[:, :, 0], axis=1, keepdims=True)
    reach = step.arrays["normals"] * cell * columns / 2
    starts, ends = viewport.to_view(centres - reach), viewport.to_view(centres + reach)
    marks.draw_segments(painter, starts, ends, marks.pen(NORMAL, 1.5))
