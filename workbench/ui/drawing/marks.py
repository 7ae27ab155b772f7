"""Points, contours and the other marks that go on a photo. Positions are widget pixels."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from workbench.core.arrays import Floats, Mask
from workbench.core.labels import Face, Source
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import smooth_curve

# These lie on photos, so they are the same in both themes.
SOURCE_COLOURS = {Source.MODEL: "#4fe0e8", Source.IMPORT: "#c9a7ff", Source.PERSON: "#ffc53d"}
MODEL = SOURCE_COLOURS[Source.MODEL]
ANCHOR = "#ffffff"
PIN = SOURCE_COLOURS[Source.PERSON]
PROPOSAL = "#ff8a3d"
RIVAL = "#f53dff"
GHOST = "#b0ffffff"
PEAK = "#22f05a"
TRUTH = "#ff2d2d"
RIVAL_PEAK = "#a8ffc0"
REGION = "#d0ffffff"
MESH = "#a07fa6ff"
NORMAL = "#c0b6ff5c"
MISSING = "#d0d4dc"
OUTLINE, FAINT_OUTLINE = "#c0101318", "#50101318"
HAIRLINE = 0  # one pixel of the screen wide, which is many times quicker to draw than any other
DASHES = {REGION: Qt.PenStyle.DotLine, GHOST: Qt.PenStyle.DashLine}

_ARMS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
_CORNERS: dict[Source, list[tuple[float, float]]] = {
    Source.IMPORT: [(0, -1.45), (1.3, 0.85), (-1.3, 0.85)],
    Source.PERSON: [(-1, -1), (1, -1), (1, 1), (-1, 1)],
}


def pen(colour: str, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(colour), width, style)


def placed(points: Floats) -> list[QPointF]:
    return [QPointF(x, y) for x, y in points[np.isfinite(points).all(axis=1)].tolist()]


def contour_lines(points: Floats, contour: tuple[int, ...], smooth: bool) -> list[Floats]:
    """The contour as polylines, broken at missing points."""
    present = np.isfinite(points[:, 0]).tolist()
    runs = [list(run) for there, run in groupby(contour, present.__getitem__) if there]
    return [
        smooth_curve(points[run], run[0] == run[-1]) if smooth and len(run) > 2 else points[run]
        for run in runs
        if len(run) > 1
    ]


def draw_contours(
    painter: QPainter, points: Floats, scheme: Scheme, stroke: QPen, smooth: bool = True
) -> None:
    painter.setPen(stroke)
    for contour in scheme.contours.values():
        for line in contour_lines(points, contour, smooth):
            painter.drawPolyline([QPointF(x, y) for x, y in line.tolist()])


def draw_segments(painter: QPainter, starts: Floats, ends: Floats, stroke: QPen) -> None:
    both = np.hstack([starts, ends])
    painter.setPen(stroke)
    painter.drawLines([QLineF(*line) for line in both[np.isfinite(both).all(axis=1)].tolist()])


def draw_dots(painter: QPainter, points: Floats, colour: str, radius: float = 2.5) -> None:
    painter.setPen(pen(OUTLINE if radius > 2 else FAINT_OUTLINE))
    painter.setBrush(QColor(colour))
    for point in placed(points):
        painter.drawEllipse(point, radius, radius)


def draw_specks(painter: QPainter, points: Floats, colour: str, radius: float) -> None:
    """Dots without an outline, for a dimmed photo."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    for point in placed(points):
        painter.drawEllipse(point, radius, radius)


def draw_cursor(painter: QPainter, place: Floats) -> None:
    draw_segments(painter, place + 3 * _ARMS, place + 12 * _ARMS, pen("white"))


def draw_rings(painter: QPainter, points: Floats, colour: str, radius: float) -> None:
    if not len(points):
        return
    centres = placed(points)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for stroke in (pen(OUTLINE, 3.2), pen(colour, 1.5)):
        painter.setPen(stroke)
        for point in centres:
            painter.drawEllipse(point, radius, radius)


def draw_crosses(
    painter: QPainter,
    points: Floats,
    colour: str,
    radius: float = 4.5,
    *,
    upright: bool = False,
    halo: str = OUTLINE,
    gap: float = 0,
) -> None:
    """`gap` is the share of each arm that is left out, to show what lies in the middle."""
    if not len(points):
        return
    arms = np.array([[1.3, 0], [0, 1.3]] if upright else [[1, 1], [1, -1]]) * radius
    arms = np.vstack([arms, -arms])
    starts, ends = ((points[:, None] + share * arms).reshape(-1, 2) for share in (gap, 1))
    for stroke in (pen(halo, 3.4), pen(colour, 1.8)):
        draw_segments(painter, starts, ends, stroke)


def draw_peaks(painter: QPainter, points: Floats, is_open: bool = False, radius: float = 9) -> None:
    """An open one is a sight that leaves room for a point within it."""
    draw_crosses(
        painter, points, PEAK, radius if is_open else radius / 2, upright=True, gap=0.65 * is_open
    )


def draw_truth(painter: QPainter, points: Floats, radius: float = 4.5) -> None:
    # White around it, since half of a warm colour map is red too.
    draw_crosses(painter, points, TRUTH, radius, halo="white")


def draw_marker(
    painter: QPainter, at: QPointF, source: Source, hidden: bool, radius: float = 3.2
) -> None:
    """A disc for a model's point, a triangle for an import's, a square for a person's.

    A hidden point is hollow.
    """
    colour = SOURCE_COLOURS[source]
    radius += hidden
    painter.setBrush(Qt.BrushStyle.NoBrush if hidden else QColor(colour))
    for stroke in (pen(OUTLINE, 3), pen(colour, 1.3)) if hidden else (pen(OUTLINE),):
        painter.setPen(stroke)
        if source is Source.MODEL:
            painter.drawEllipse(at, radius, radius)
        else:
            corners = [at + QPointF(x, y) * radius for x, y in _CORNERS[source]]
            painter.drawPolygon(QPolygonF(corners))


def draw_markers(painter: QPainter, points: Floats, face: Face, which: Mask, radius: float) -> None:
    """`face` tells the points' states; a pin has a ring around it."""
    plain = (face.sources == Source.MODEL) & ~face.hidden
    draw_dots(painter, points[which & plain], MODEL, radius)
    for index in np.flatnonzero(which & ~plain & np.isfinite(points[:, 0])):
        source, hidden = Source(face.sources[index]), bool(face.hidden[index])
        draw_marker(painter, QPointF(*points[index]), source, hidden, radius)
    draw_rings(painter, points[which & face.pinned], PIN, radius + 4)


def anchor_radius(anchors: Floats) -> float:
    """Wide enough to go around an eye's points and leave them free to be seen and dragged."""
    return float(np.clip(0.25 * np.linalg.norm(anchors[-1] - anchors[0]), 14, 60))


def draw_anchors(painter: QPainter, anchors: Floats, radius: float | None = None) -> None:
    """A broken ring each, with a sight at its centre."""
    ring = _broken_ring(
        round(radius or anchor_radius(anchors)), painter.device().devicePixelRatioF()
    )
    half = ring.deviceIndependentSize().width() / 2
    for centre in placed(anchors):
        painter.drawImage(centre - QPointF(half, half), ring)


@lru_cache(maxsize=8)
def _broken_ring(radius: int, ratio: float) -> QImage:
    """Made once, as wide curves are slow to stroke and this is drawn at every move of a drag."""
    side = round((2 * radius + 8) * ratio)
    ring, arcs = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied), QPainterPath()
    ring.setDevicePixelRatio(ratio)
    ring.fill(0)
    box, width = QRectF(4, 4, 2 * radius, 2 * radius), min(radius / 6, 2.5)
    for start in range(25, 360, 90):
        arcs.arcMoveTo(box, start)
        arcs.arcTo(box, start, 40)
    with QPainter(ring) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for stroke in (pen(OUTLINE, width + 1.5), pen(ANCHOR, width)):
            stroke.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.strokePath(arcs, stroke)
        centre = np.full(2, radius + 4)
        draw_segments(painter, centre + 2 * _ARMS, centre + 8 * _ARMS, pen(ANCHOR, 1.4))
    return ring


def draw_names(painter: QPainter, points: Floats, names: Iterable[str], offset: float = 4) -> None:
    """Above and to the right of their points."""
    metrics = painter.fontMetrics()
    for (x, y), name in zip(points.tolist(), names, strict=True):
        if np.isfinite(x):
            width, height = metrics.horizontalAdvance(name) + 4, metrics.height()
            rect = QRectF(x + offset, y - offset - height, width, height)
            painter.fillRect(rect, QColor(16, 19, 24, 150))
            painter.setPen(QColor("white"))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, name)


def draw_sample(painter: QPainter, colour: str, at: Floats) -> None:
    """For a legend: the mark that has this colour, at (1, 2)."""
    sources = {each: source for source, each in SOURCE_COLOURS.items()}
    if colour == PEAK:
        draw_peaks(painter, at, is_open=True, radius=6)
    elif colour == RIVAL_PEAK:
        draw_rings(painter, at, colour, 5.5)
    elif colour == TRUTH:
        draw_truth(painter, at, 4)
    elif colour in (REGION, GHOST):
        reach = np.array([7, 0])
        draw_segments(painter, at - reach, at + reach, pen(colour, 1, DASHES[colour]))
    elif colour in sources:
        draw_marker(painter, placed(at)[0], sources[colour], hidden=False, radius=4)
    else:
        draw_dots(painter, at, colour, 4)


def draw_plate(painter: QPainter, rect: QRectF, rounding: float = 6) -> None:
    """A dark ground for white text on a photo; leaves the pen white."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(16, 19, 24, 205))
    painter.drawRoundedRect(rect, rounding, rounding)
    painter.setPen(QColor("white"))
