from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import workbench
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scale import Scale, with_scale
from workbench.io.schemes import scheme_from_dict
from workbench.stimuli.warping import SplineWarp

KITE = np.array([[60, 80], [140, 80], [100, 40], [100, 170], [100, 110.0]])
SCHEME = {"name": "kite", "points": 5, "anchors": [[0], [1]], "mirror": [1, 0, 2, 3, 4]}
GROUND = (200, 220, 240)


@pytest.fixture(autouse=True)
def kites(run):
    """a, b and c: a red dot at each point. Each has a table, and all.csv has them all."""
    rng, images = np.random.default_rng(0), []
    scheme = scheme_from_dict({**SCHEME, "face": False})
    for name, size in zip("abc", (1, 1.2, 0.9), strict=True):
        points = np.rint((KITE + rng.normal(0, 5, KITE.shape)) * size - 25)
        draw = ImageDraw.Draw(picture := Image.new("RGB", (200, 200), GROUND))
        for x, y in points:
            draw.ellipse((x - 5, y - 5, x + 5, y + 5), (250, 0, 0))
        (exif := Image.Exif())[315] = "a photographer"
        picture.save(f"{name}.png", exif=exif)
        face = replace(
            Face.of(points, Source.IMPORT, Status.EDITED), extras={"kind": "xxy"[len(images)]}
        )
        images.append(
            LabelledImage(Path(f"{name}.png").resolve(), (with_scale(face, Scale(0.5, "mm")),))
        )
        workbench.write_labels(LabelSet(scheme, (images[-1],)), f"{name}.csv")
    workbench.write_labels(LabelSet(scheme, tuple(images)), "all.csv")


def made(run, line):
    status, said = run(f"{line} -o out --force")
    assert status == 0, said
    pairs = workbench.read_labels("out/labels.csv").faces()
    return {path.stem: (np.asarray(Image.open(path)).astype(int), face) for path, face in pairs}


@pytest.mark.parametrize(
    "line",
    [
        "align all.csv",
        "align all.csv --by 2,3 --size 300x400",
        "align all.csv --by procrustes",
        "average all.csv --texture",
        "morph a.csv b.csv --steps 4 --start -50 --end 150 --gif",
        "transform c.csv a.csv b.csv --only shape --amount 100",
        "symmetrise all.csv",
    ],
)
def test_points_lie_on_what_they_marked_and_nothing_is_black(run, line):
    for pixels, face in made(run, line).values():
        x, y = np.rint(face.points).astype(int).T
        assert pixels[y, x, 1].max() < 60
        assert np.abs(pixels[[0, 0, -1, -1], [0, -1, 0, -1]] - GROUND).max() <= 3
    assert b"photographer" not in next(Path("out").glob("*.png")).read_bytes()
    assert "c.png" in (settings := Path("out/settings.txt").read_text()) or "b.png" in settings


def test_a_morph_ends_at_the_aligned_sources(run):
    place = "--size 200 --anchors-at 30,40,70,40"
    aligned, steps = made(run, f"align all.csv {place}"), made(run, f"morph a.csv b.csv {place}")
    assert (list(aligned), len(steps)) == (["a", "b", "c"], 11)
    assert aligned["b"][1].points[:2] == pytest.approx(np.array([[59.5, 79.5], [139.5, 79.5]]))
    assert np.abs(steps["morph_00"][0] - aligned["a"][0]).max() <= 1
    assert np.abs(steps["morph_10"][0] - aligned["b"][0]).max() <= 1


def test_true_lengths_survive_and_true_size_keeps_them_in_proportion(run):
    spans = [
        np.ptp(face.points[:2], axis=0) for _, face in workbench.read_labels("all.csv").faces()
    ]
    for how, scales in (("anchors", 3), ("size", 1)):
        faces = [face for _, face in made(run, f"align all.csv --by {how} --size 99").values()]
        lengths = [np.hypot(*np.ptp(f.points[:2], axis=0)) * Scale.of(f).per_pixel for f in faces]
        assert lengths == pytest.approx(0.5 * np.hypot(*np.transpose(spans)), rel=1e-3)
        assert len({Scale.of(face) for face in faces}) == scales


def test_masks_grey_and_groups(run):
    pictures = made(run, "average all.csv --each kind --mask hull --ground none --grey")
    assert list(pictures) == ["x", "y"]
    pixels, face = pictures["x"]
    x, y = face.points[4].astype(int)
    assert (pixels.shape[2], pixels[0, 0].tolist(), pixels[y, x, 1]) == (2, [0, 0], 255)


def test_shrinking_does_not_alias(run):
    Image.fromarray(np.uint8(255 * (np.indices((200, 200)).sum(axis=0) % 2))).save("a.png")
    assert made(run, "align a.csv --size 37")["a"][0][10:25, 10:25].std() < 3


def test_crossed_points_make_no_fold():
    crossed = KITE.copy()
    crossed[4] = 100, 30
    down, across = np.gradient(SplineWarp(KITE, (200, 200)).shifts(crossed), 4, axis=(0, 1))
    assert ((1 + across[..., 0]) * (1 + down[..., 1]) > across[..., 1] * down[..., 0]).all()


def test_no_photo_is_replaced_and_a_lost_one_is_named(run):
    before = Path("a.png").read_bytes()
    assert run("align all.csv -o . --force")[0] == 2
    assert Path("a.png").read_bytes() == before
    Path("b.png").unlink()
    status, said = run("align all.csv -o out")
    assert (status, "b.png" in said, len(list(Path("out").glob("*.png")))) == (1, True, 2)


def change(table, edit):
    """`edit` changes the points of its first face in place."""
    labels = workbench.read_labels(table)
    edit(labels.images[0].faces[0].points)
    workbench.write_labels(labels, table, replace=True)


def test_swapped_left_and_right_do_not_spoil_an_average(run):
    good = made(run, "average all.csv")["average"]
    change("all.csv", lambda points: points.__setitem__([0, 1], points[[1, 0]]))
    mended = made(run, "average all.csv")["average"]
    assert (mended[0] == good[0]).all()
    assert "exchanged in: a.png" in Path("out/settings.txt").read_text()


def test_an_estimated_point_is_in_no_step_that_it_shapes(run):
    change("a.csv", lambda points: points[4].fill(np.nan))
    steps = made(run, "morph a.csv b.csv --steps 3").values()
    assert [face.missing.sum() for _, face in steps] == [1, 1, 0]


def test_a_face_or_a_group_that_fails_costs_no_other(run):
    Path("c.png").unlink()
    status, said = run("average all.csv --each kind -o groups")
    assert (status, "y: nothing is left" in said) == (1, True)
    change("all.csv", lambda points: points.__setitem__(1, points[0]))
    status, said = run("align all.csv -o faces")
    assert (status, "coincide in a.png" in said) == (1, True)
    assert sorted(path.as_posix() for path in Path().glob("*/*.png")) == [
        "faces/b.png",
        "groups/x.png",
    ]
    assert "../b.png -> b.png" in Path("faces/settings.txt").read_text()


def test_other_labels_are_not_replaced_unasked(run):
    Path("b.png").write_bytes(Path("b.png").read_bytes()[:-600])
    Path("out").mkdir()
    Path("out/labels.tps").write_text("mine")
    assert run("align all.csv -o out --to tps")[0] == 2
    assert [path.read_text() for path in Path("out").iterdir()] == ["mine"]


def test_amounts_name_their_pictures_and_each_face_counts_once(run):
    line = "transform all.csv all.csv all.csv --between Kind=X,y --amount -50 --amount 12.5%,0,-50"
    pictures = made(run, line)
    assert list(pictures)[:4] == ["a_minus50", "a_plus12.5", "a_0", "b_minus50"]
    assert [face.extras["percent"] for _, face in pictures.values()] == ["-50", "12.5", "0"] * 3
    settings = Path("out/settings.txt").read_text()
    assert "3 objects went in" in settings
    assert "c.png -> c_minus50.png, c_plus12.5.png, c_0.png" in settings
    status, said = run("morph all.csv all.csv --between kind=x,z -o other")
    assert (status, "it has x" in said) == (2, True)
