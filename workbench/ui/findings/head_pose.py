"""The head's axes and angles, drawn on the photo."""

import numpy as np
from PySide6.QtGui import QPainter

from workbench.core.head.pose import ANGLES, Poses
from workbench.core.shape.geometry import radius
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.window import Window

# Of the head's axes: across it, up it, and out of the nose.
COLOURS = ("#ff6b6b", "#7ee06b", "#5aa9ff")
LENGTHS = np.array([1.0, 1.0, 1.8])  # in radii of the inner face


def _shown(window: Window) -> Poses | None:
    view = window.view
    is_wanted = view.options.pose and view.step is None and not view.is_loading
    poses = window.session.pose.poses if is_wanted else None
    return poses if poses and np.isfinite(poses.turns[0]) else None


def paint_pose(window: Window, painter: QPainter, viewport: Viewport) -> None:
    if (poses := _shown(window)) is None:
        return
    known = ~np.isnan(poses.frontal[0, :, 0])
    centre = viewport.to_view(poses.points[0, known].mean(axis=0))
    reach = LENGTHS * radius(poses.frontal[0, known]) * viewport.scale
    ends = centre + (poses.rotations[0, :2] * reach).T * [1, -1]
    for colour, end in zip(COLOURS, ends, strict=True):
        for stroke in (marks.pen(marks.OUTLINE, 5), marks.pen(colour, 2.6)):
            marks.draw_segments(painter, centre[None], end[None], stroke)
        marks.draw_dots(painter, end[None], colour, 4)


def pose_legend(window: Window) -> list[tuple[str, str]]:
    if (poses := _shown(window)) is None:
        return []
    angles = (f"{name} {angle:z.0f}°" for name, angle in zip(ANGLES, poses.angles[0], strict=True))
    return [(COLOURS[-1], f"Nose: {', '.join(angles)}".replace("-", "−"))]
