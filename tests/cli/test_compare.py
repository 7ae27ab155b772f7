import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import workbench

KITE = np.array([[20, 30], [60, 30], [40, 10], [45, 70.0]])
TITLES = "image,x0,y0,x1,y1,x2,y2,x3,y3"


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def write(table, shapes, names="abc", titles="", cells=""):
    lines = (
        f"{name}.png,{','.join(map(str, shape.ravel()))}{cells}"
        for name, shape in zip(names, shapes, strict=True)
    )
    Path(table).write_text("\n".join([TITLES + titles, *lines]))


@pytest.fixture
def shapes(run):
    """Of the photos a, b and c, as one.csv has them."""
    for shade, name in enumerate("abc"):
        Image.new("L", (300, 100), shade).save(f"{name}.png")
    write("one.csv", shapes := KITE + np.random.default_rng(0).integers(-5, 6, (3, 4, 2)))
    return shapes


@pytest.mark.parametrize("order", ["one.tps mail/two.tps", "mail/two.tps one.tps"])
def test_a_tps_file_that_came_without_its_photos_lies_on_those_of_the_other(run, shapes, order):
    assert run("convert one.csv one.tps")[0] == 0
    Path("mail").mkdir()
    shutil.copy("one.tps", "mail/two.tps")
    assert run(f"compare {order} -o out")[0] == 0
    consensus = list(workbench.read_labels("out/consensus.csv").faces())
    assert np.array([face.points for _, face in consensus]) == pytest.approx(shapes)
    assert all(path.exists() for path, _ in consensus)


def test_two_objects_of_one_photo_are_not_one_specimen(run, shapes):
    write("two.csv", shapes + np.array([[[200, 0]], [[1, 0]], [[1, 0]]]))
    assert run("compare one.csv two.csv -o out")[0] == 0
    assert [row["image"] for row in rows("out/specimens.csv")] == ["../b.png", "../c.png"]


def test_the_consensus_has_the_scale_and_columns_that_any_rater_gives(run, shapes):
    write("two.csv", shapes + 1, titles=",extra:scale,extra:unit,sex", cells=",0.5,mm,f")
    assert run("compare one.csv two.csv -o out")[0] == 0
    face = workbench.read_labels("out/consensus.csv").images[0].faces[0]
    assert face.extras == {"scale": "0.5", "unit": "mm", "sex": "f"}


def test_photos_that_were_saved_again_are_the_named_cause(run, shapes):
    Path("again").mkdir()
    for name in "abc":
        Image.new("L", (300, 100), 9).save(f"again/{name}.png")
    write("again/two.csv", shapes)
    status, said = run("compare one.csv again/two.csv -o out")
    assert (status, "same name (3)" in " ".join(said.split())) == (1, True)


def test_results_keep_the_order_of_the_rows_and_the_users_columns(run, shapes):
    both = np.concatenate([shapes[:2], shapes[1:] + np.array([200, 0])])
    write("two.csv", both, "abab", ",Scale,distance,folder", ",7,far,x")
    assert run("analyse two.csv -o out")[0] == 0
    aligned, scores = rows("out/aligned.csv"), rows("out/scores.csv")
    assert [row["image"][3] + row["face"] for row in aligned] == ["a0", "b0", "a1", "b1"]
    assert (aligned[0]["unit"], aligned[0]["scale_column"]) == ("px", "7")
    assert (scores[0]["extra:distance"], scores[0]["folder"]) == ("far", "x")
