"""What is drawn lies where its coordinates say, judged from the painted pixels alone."""

import numpy as np
import pytest
from matplotlib import colormaps
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter
from scipy.ndimage import map_coordinates

from workbench.core.fitting.fit import Maps
from workbench.core.labels import Source
from workbench.core.pyramid import Pyramid
from workbench.explanation.maps import peaks, shares_of_range, value_at
from workbench.ui.drawing import heat, marks
from workbench.ui.drawing.photo import CRISP_SCALE, draw_photo, draw_picture
from workbench.ui.drawing.viewport import Viewport

SIDE = 300


def painted(paint, ratio=1):
    picture = QImage(SIDE * ratio, SIDE * ratio, QImage.Format.Format_RGB32)
    picture.setDevicePixelRatio(ratio)
    picture.fill(0)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter)
    return np.array(picture.constBits()).reshape(SIDE * ratio, -1, 4)[..., 1].astype(float)


def centroid(brightness, ratio=1):
    """In widget coordinates, where a screen pixel's centre is at a half."""
    rows, columns = np.indices(brightness.shape) + 0.5
    return np.array([np.average(at, weights=brightness) for at in (columns, rows)]) / ratio


def blob(shape, x, y, width):
    rows, columns = np.indices(shape)
    return np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * width**2))


def turned_grid(angle, step, origin):
    cos, sin = step * np.cos(angle), step * np.sin(angle)
    return np.array([[cos, -sin, origin[0]], [sin, cos, origin[1]]])


@pytest.mark.parametrize("ratio", [1, 2])
@pytest.mark.parametrize("scale", [0.07, 0.3, 1, 3.7, 24])
def test_photo_map_and_marker_meet_at_any_zoom(qapp, scale, ratio):
    spot = np.array([803.0, 411.0])
    width = max(8 / scale, 1)
    photo = Pyramid(np.rint(255 * blob((901, 1403), *spot, width)).astype(np.uint8))
    viewport = Viewport(SIDE, SIDE, *(spot + np.array([11.3, -7.6]) / scale), scale)
    expected = np.array([SIDE / 2 - 11.3, SIDE / 2 + 7.6])

    grid = turned_grid(0.4, 6 / scale, (0, 0))
    grid[:, 2] = spot - grid[:, :2] @ (8, 6)
    (joined,) = heat.sheets(Maps(blob((13, 17), 8, 6, 1.3)[None], grid[None]))
    picture = heat.coloured(joined.shares, "grey", fade=heat.FADED)
    # The edges of a photo's crisp squares can only fall on whole screen pixels.
    slack = 0.5 / ratio if scale >= CRISP_SCALE else 0.3
    seen = painted(lambda painter: draw_photo(painter, viewport, photo), ratio)
    assert centroid(seen, ratio) == pytest.approx(expected, abs=slack)
    for paint in (
        lambda painter: draw_picture(painter, viewport, picture, joined.to_image),
        lambda painter: marks.draw_dots(painter, viewport.to_view(spot[None]), "white", 4),
    ):
        assert centroid(painted(paint, ratio), ratio) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize("count", [1, 7, 40])
def test_joined_maps_are_the_highest_of_each_resampled_by_scipy(count):
    random = np.random.default_rng(count)
    values = random.normal(size=(count, 9, 11))
    grids = np.array([turned_grid(-0.7, 2.3, at) for at in random.uniform(0, 60, (count, 2))])
    (joined,) = heat.sheets(Maps(values, grids))

    rows, columns = np.indices(joined.shares.shape).reshape(2, -1)
    places = joined.to_image @ np.stack([columns, rows, np.ones_like(rows)])
    expected = np.full(len(rows), -1.0)
    for one, grid in zip(values, grids, strict=True):
        x, y = np.linalg.inv(grid[:, :2]) @ (places - grid[:, 2:])
        read = map_coordinates((one - one.min()) / np.ptp(one), [y, x], order=1, mode="nearest")
        inside = (np.abs(x - 5) < 5.5) & (np.abs(y - 4) < 4.5)
        expected[inside] = np.maximum(expected, read)[inside]
    # On its very rim a map may or may not claim a cell.
    assert np.isclose(joined.shares.ravel(), expected, atol=1e-4).mean() > 0.985


def test_peak_and_reading_of_a_turned_map():
    values = np.zeros((1, 5, 7))
    values[0, 1, 4] = 2.5
    maps = Maps(values, turned_grid(np.pi / 2, 2, (100, 50))[None])
    assert peaks(maps)[0] == pytest.approx([98, 58])
    assert value_at(maps, np.array([98.4, 57.3])) == (0, 2.5)
    assert value_at(maps, np.array([98, 56.0])) == (0, 0)
    assert value_at(maps, np.array([102, 58.0])) is None


@pytest.mark.parametrize("name", heat.COLOUR_MAPS)
def test_the_colour_maps_are_matplotlibs(name):
    expected = 255 * colormaps[name](np.arange(256))[:, :3]
    assert heat.colour_table(name) == pytest.approx(expected, abs=1)


def test_a_flat_map_and_a_log_scale():
    assert not shares_of_range(np.full((1, 3, 3), 7.0)).any()
    assert heat.on_log_scale(np.array([0, 1e-4, 1e-2, 1])) == pytest.approx([0, 0, 0.5, 1])


def test_zoom_keeps_the_point_under_the_cursor():
    viewport, cursor = Viewport(400, 300, 50, 60, 2), np.array([31.0, 277.0])
    for factor in (0.3, 5, 1e9):
        zoomed = viewport.zoomed(factor, QPointF(*cursor))
        assert zoomed.to_image(cursor) == pytest.approx(viewport.to_image(cursor))


def test_a_smooth_contour_passes_through_its_points_and_breaks_at_a_missing_one():
    angles = np.arange(8) * np.pi / 4
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    (ring,) = marks.contour_lines(points, (*range(8), 0), smooth=True)
    assert np.linalg.norm(ring, axis=1) == pytest.approx(1, abs=0.01)  # chords would give 0.92
    assert np.linalg.norm(ring[:, None] - points, axis=2).min(axis=0) == pytest.approx(0)
    points[3] = np.nan
    assert [len(line) for line in marks.contour_lines(points, tuple(range(8)), False)] == [3, 4]


def test_point_states_differ_in_shape_and_not_only_in_colour(qapp, monkeypatch):
    monkeypatch.setattr(marks, "SOURCE_COLOURS", dict.fromkeys(Source, "white"))
    centre = QPointF(SIDE / 2, SIDE / 2)
    shapes = [
        painted(lambda p, look=(source, hidden): marks.draw_marker(p, centre, *look), 2) > 128
        for source in Source
        for hidden in (False, True)
    ]
    for number, shape in enumerate(shapes):
        assert all((shape ^ other).sum() > 15 for other in shapes[:number])
