import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import workbench
from benchmarks.support.clips import write_clip
from tests.made_up_maps import apart, misleading
from workbench import Face, Source, Status

SPAN = 64
GREY = np.full((240, 480, 3), 128, np.uint8)


def points_in(path):
    return np.array([face.points for _, face in workbench.read_labels(path).faces()])


def save(name, *faces):
    made = [misleading(face, SPAN) for face in faces]
    np.savez(f"maps/{name}.npz", **{key: [each[key] for each in made] for key in made[0]})


@pytest.fixture
def true(run, model):
    """a.png has one face and b.png two, which only their maps show."""
    shape = model.shape.instance([1, -1, 1])
    faces = shape - shape.mean(axis=0) + np.array([[[200, 120]], [[110, 110]], [[350, 130]]])
    Path("maps").mkdir()
    images = []
    for name, own in (("a", faces[:1]), ("b", faces[1:])):
        Image.fromarray(GREY).save(path := Path(f"{name}.png").absolute())
        save(name, *own)
        images.append(
            workbench.LabelledImage(
                path, tuple(Face.of(each, Source.IMPORT, Status.APPROVED) for each in own)
            )
        )
    workbench.write_labels(workbench.LabelSet(model.scheme, tuple(images)), "true.csv")
    return faces


@pytest.mark.parametrize("options", ["", "--jobs 2", "--anchors-from true.csv", "--method hough"])
def test_fit(run, true, options):
    assert run(f"fit a.png b.png --responses maps -o out.csv {options}")[0] == 0
    found = points_in("out.csv")
    assert len(found) == 3
    assert all(min(apart(face, each) for each in found) < 1 for face in true)


def test_a_photo_without_good_maps_is_reported_and_can_be_fitted_later(run, true, portrait_path):
    shutil.copy(portrait_path, "c.jpg")
    Path("maps/b.npz").write_text("no maps")
    status, said = run("fit a.png b.png c.jpg --responses maps -o study.lmproj")
    assert status == 1
    assert "b.npz: damaged" in said
    assert "c.npz: there is no such file" in said
    assert apart(points_in("study.lmproj"), true[:1]) < 1
    save("b", true[1])
    save("c.jpg", true[2])
    status, said = run("fit a.png b.png c.jpg -o study.lmproj")
    assert (status, "is fitted to the response maps in" in said) == (0, True)
    assert apart(points_in("study.lmproj"), true) < 1


@pytest.mark.parametrize(
    "line",
    [
        "fit a.png -o out.csv --responses nowhere",
        "fit a.png -o out.csv --responses maps --method aam",
        "evaluate true.csv --responses maps --methods combined,clm",
    ],
)
def test_wrong_calls(run, true, line):
    assert run(line)[0] == 2
    assert not Path("out.csv").exists()


def test_each_frame_of_a_clip_is_fitted_to_its_own_maps(run, true):
    picture = (
        np.random.default_rng(0).integers(0, 255, (30, 60, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    )
    write_clip(Path("talk.mp4"), [picture] * 7)
    moving = true[0] + np.arange(7)[:, None, None] * [2, 1]
    for frame in (0, 1, 2, 3, 5, 6):
        save(f"talk_{frame:06}", moving[frame])
    status, said = run("fit talk.mp4 --responses maps -o out.csv")
    assert (status, "talk_000004.npz: there is no such file" in said) == (1, True)
    assert apart(points_in("out.csv"), np.delete(moving, 4, axis=0)) < 1


@pytest.mark.parametrize("anchors", ["true", "auto"])
def test_evaluate_puts_the_plain_peaks_beside_the_vote(run, true, anchors):
    save("b", true[2])
    status, said = run(f"evaluate true.csv --responses maps --anchors {anchors} --report r")
    assert (status, "peaks" in said, "response maps in maps" in said) == (0, True, True)
    rows = csv.DictReader(Path("r/summary.csv").read_text("utf-8-sig").splitlines())
    figures = {(r["method"], r["measure"]): r["value"] for r in rows if r["unit"][:7] in "% of an"}
    assert float(figures["peaks", "Mean error"]) == pytest.approx(50 * 12 / 68, abs=0.6)
    assert float(figures["combined", "Mean error"]) < 1.5
    assert figures["peaks", "Not found"] == figures["combined", "Not found"] == "1"
    assert "peaks" in Path("r/report.html").read_text("utf-8")
