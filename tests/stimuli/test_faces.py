"""Stimuli of drawn faces, whose every part has a colour of its own."""

import cv2
import numpy as np
import pytest
from PIL import Image

from workbench.analysis import Specimens
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.shape.geometry import carried, smooth_curve
from workbench.io.schemes import load_scheme, typical_shape
from workbench.stimuli import Order, Pictures, Recipe
from workbench.stimuli.mouth import Lips
from workbench.stimuli.recipe import typed_amounts

BACKDROP, SKIN, LIP, TEETH = (225, 225, 225), (170, 120, 90), (170, 30, 50), (240, 240, 235)


def polygon(points, *edges):
    line = np.vstack([smooth_curve(points[list(edge)], closed=False) for edge in edges])
    return [np.rint(line).astype(np.int32)]


@pytest.fixture
def face(tmp_path):
    def face(name="ibug68", gap=0, skin=SKIN, width=1.0, grain=0, collar=None, loose=0):
        """`gap` pixels lie between its lips, and its points `loose` pixels outside its jaw."""
        scheme, shape = load_scheme(name), typical_shape(name)
        points = carried(shape, scheme.anchors_of(shape), np.array([[110, 170], [210, 170.0]]))
        top, upper, lower, bottom = Lips.of(scheme).edges
        points[points[:, 1] > points[bottom[3], 1], 1] += gap  # the chin drops
        for edge, down in ((top, -9), (upper, 0), (lower, gap), (bottom, gap + 13)):
            across = np.interp(points[list(edge), 0], points[[top[0], top[-1]], 0], [0, np.pi])
            points[list(edge), 1] = 275 + down * np.sin(across)
        points[list(scheme.outer), 0] = 160 + width * (points[list(scheme.outer), 0] - 160)
        pixels = np.full((460, 320, 3), BACKDROP, np.uint8)
        pixels[430:] = collar or BACKDROP
        head = np.vstack([points, [[90, 40], [230, 40]]]).astype(np.int32)
        region = cv2.fillConvexPoly(np.zeros((460, 320), np.uint8), cv2.convexHull(head), 1)
        region = cv2.erode(region, np.ones((2 * loose + 1,) * 2)) > 0
        seed = len(list(tmp_path.iterdir()))
        noise = cv2.GaussianBlur(
            np.random.default_rng(seed).normal(0, grain, (460, 320)), (0, 0), 1
        )
        pixels[region] = np.rint(skin + noise[region][:, None])
        cv2.fillPoly(pixels, polygon(points, top, bottom[::-1]), LIP)
        if gap:
            cv2.fillPoly(pixels, polygon(points, upper, lower[::-1]), TEETH)
        Image.fromarray(pixels).save(path := tmp_path / f"{seed}.png")
        image = LabelledImage(path, (Face.of(points, Source.IMPORT, Status.EDITED),))
        return Specimens.of(LabelSet(scheme, (image,)))

    return face


def made(kind, *sets, **recipe):
    pictures = Pictures(Order(kind, dict(zip("abc", sets, strict=False))), Recipe(**recipe))
    return [(pictures.pixels(each).astype(int), each.shape) for each in pictures]


def within(pixels, outline):
    region = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), outline, 1)
    return pixels[cv2.erode(region, np.ones((5, 5))) > 0]


@pytest.mark.parametrize("name", ["ibug68", "frl189"])
def test_teeth_and_lips_are_never_blended(face, name):
    shut, smiling = face(name), face(name, gap=24)
    top, upper, lower, bottom = Lips.of(shut.scheme).edges
    opened = [
        made("morph", shut, smiling, steps=3)[1],
        made("morph", shut, smiling, steps=2, changes="shape")[1],
        made("average", Specimens.joined([shut, smiling]))[0],
        made("transform", shut, shut, smiling, amount=70)[0],
    ]
    closed = [
        made("morph", shut, smiling, steps=2, changes="colour")[1],
        made("transform", smiling, smiling, shut, amount=100, changes="shape")[0],
        made("transform", shut, shut, smiling, amount=-20)[0],
    ]
    for pixels, shape in opened:
        assert within(pixels, polygon(shape, upper, lower[::-1]))[:, 1].min() > 200
        assert within(pixels, polygon(shape, lower, bottom[::-1]))[:, 1].max() < 70
    for pixels, shape in closed:
        assert within(pixels, polygon(shape, top, bottom[::-1]))[:, 1].max() < SKIN[1]
        assert shape[lower[3], 1] == pytest.approx(shape[upper[3], 1], abs=0.5)


def test_all_amounts_share_a_frame_also_in_separate_runs(face):
    sets = face(width=1.1), face(), face(width=1.15)
    together = made("transform", *sets, amount=(-50, 0, 50))
    alone = [made("transform", *sets, amount=amount)[0] for amount in (-50, 0, 50)]
    for (pixels, shape), (same, _) in zip(together, alone, strict=True):
        assert (pixels == same).all()
        assert shape[36:48] == pytest.approx(together[0][1][36:48])
    assert np.diff([np.ptp(shape[:, 0]) for _, shape in together]) == pytest.approx(17.3, abs=0.5)


@pytest.mark.parametrize("name", ["ibug68", "frl189"])
def test_a_change_of_colour_keeps_to_the_face(face, name):
    other = face(name, skin=(140, 90, 60), collar=(0, 0, 0))
    (before, shape), (after, _) = made(
        "transform", *[face(name)] * 2, other, amount=(0, 100), margin=30
    )
    eyes, change = other.scheme.anchors_of(shape), after - before
    x, y = eyes.mean(axis=0).astype(int)
    assert change[[y - 50, y + 40], x].tolist() == [[-30] * 3] * 2
    assert not change[(before == BACKDROP).all(axis=2)].any()


@pytest.mark.parametrize("copies", [1, 2])
def test_a_fringe_is_not_printed_on_other_foreheads(face, copies):
    plain, fringed = face(), face()
    pixels = np.array(Image.open(path := fringed.places[0].path))
    pixels[50:115, 100:220:4] = pixels[50:115, 101:220:4] = pixels[50:115, 102:220:4] = 30
    Image.fromarray(pixels).save(path)
    ends = plain, Specimens.joined([fringed] * copies)
    (before, _), (after, _) = made("transform", plain, *ends, amount=(0, 100))
    assert np.abs(after - before).max() <= 4


@pytest.mark.parametrize("feather", [0, 2, 6])
@pytest.mark.parametrize("loose", [0, 6])
def test_an_outline_shows_no_backdrop_and_keeps_the_brows(face, feather, loose):
    recipe = {"mask": ("outline",), "ground": (0, 0, 0), "feather": feather}
    ((pixels, shape),) = made("align", face(loose=loose), **recipe)
    (left, top), (right, bottom) = (
        shape[48:].min(axis=0).astype(int),
        shape[48:].max(axis=0).astype(int),
    )
    pixels[top - 4 : bottom + 4, left - 4 : right + 4] = SKIN  # the lips' edge rings
    assert pixels[..., 2].max() <= SKIN[2] + 2
    x, y = shape[[19, 24, 30]].astype(int).T
    assert (pixels[y, x] == SKIN).all()


def test_an_outline_keeps_a_highlight_at_the_hairline(face):
    shiny = face()
    pixels = np.array(Image.open(path := shiny.places[0].path))
    pixels[48:90, 140:180] = BACKDROP
    Image.fromarray(pixels).save(path)
    plain, lit = (made("align", each, mask=("outline",), ground=None) for each in (face(), shiny))
    assert (plain[0][0][..., 3] == lit[0][0][..., 3]).all()


def test_a_close_crop_does_not_take_shadows_for_the_backdrop(face):
    shaded = face()
    pixels = np.array(Image.open(path := shaded.places[0].path))
    pixels[:, :70] = pixels[:, 250:] = pixels[:50] = np.multiply(SKIN, 0.6)
    Image.fromarray(pixels).save(path)
    crop = {"size": (200, 260), "places": (28, 45, 72, 45), "mask": ("outline",), "ground": None}
    plain, dark = (made("align", each, **crop)[0][0][..., 3] for each in (face(), shaded))
    assert (dark >= plain).all()


def test_texture_keeps_the_detail_of_a_morph_on_the_line_between_its_ends(face):
    ends = face(grain=20), face(grain=12, width=1.1)

    def detail(texture):
        found = []
        for pixels, shape in made("morph", *ends, steps=5, texture=texture):
            x, y = (shape[41] + [-30, 25]).astype(int)
            found.append(pixels[y : y + 45, x : x + 45, 1].std())
        return np.array(found) / np.linspace(found[0], found[-1], 5)

    assert detail(texture=False)[2] < 0.8
    assert detail(texture=True) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    "text", ["-50,0,12.5", "−50% 0% +12.5%", " -50; 0; 12.5;", "-50, 0, 12.5 %"]
)
def test_amounts_are_read_as_they_are_typed(text):
    assert typed_amounts(text) == (-50, 0, 12.5)


@pytest.mark.parametrize(
    ("text", "says"),
    [("12,5", "'12.5' for one"), ("half", "numbers"), ("", "give"), ("nan", "within")],
)
def test_unclear_amounts_are_refused(text, says):
    with pytest.raises(WorkbenchError, match=says):
        Recipe(amount=typed_amounts(text))
