"""What exports write, refuse and leave alone."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose
from PIL import Image

from tests.io.formats.samples import (
    KITE,
    kite,
    labels_of,
    make_photo,
    only_face,
    snapshot,
    target_for,
)
from workbench.core.errors import WorkbenchError
from workbench.io.errors import OutputExistsError, RequestError
from workbench.io.formats import FORMATS, Convention, read_labels, write_labels
from workbench.io.images import read_image

WRITABLE = [format for format in FORMATS.values() if format.plan]
each_format = pytest.mark.parametrize("format", WRITABLE, ids=lambda format: format.name)


@pytest.fixture
def labels(tmp_path):
    return labels_of({make_photo(tmp_path / "a.png"): [kite(), kite(2)]})


@each_format
def test_existing_labels_are_replaced_only_when_allowed(tmp_path, labels, format):
    target = target_for(format, tmp_path)
    write_labels(labels, target, format)
    before, fewer = snapshot(tmp_path), labels_of({tmp_path / "a.png": [kite(1)]})
    with pytest.raises(OutputExistsError):
        write_labels(fewer, target, format)
    assert snapshot(tmp_path) == before
    write_labels(fewer, target, format, replace=True)
    assert len(list(read_labels(target).faces())) == 1  # the deleted face does not come back


@pytest.mark.parametrize(
    "format", [f for f in WRITABLE if f.name != "project"], ids=lambda f: f.name
)
def test_a_failed_save_keeps_the_old_files(tmp_path, labels, format, monkeypatch):
    target = target_for(format, tmp_path)
    write_labels(labels, target, format)
    before = snapshot(tmp_path)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(WorkbenchError, match="No space left"):
        write_labels(labels_of({tmp_path / "a.png": [kite(5)]}), target, format, replace=True)
    assert snapshot(tmp_path) == before


@each_format
@pytest.mark.parametrize("name", ["a.png", "other.png", "photo.csv"])
def test_no_export_replaces_a_photo(tmp_path, labels, format, name):
    make_photo(tmp_path / "b.png").replace(tmp_path / name)
    before = snapshot(tmp_path)
    with pytest.raises(WorkbenchError):
        write_labels(labels, tmp_path / name, format, replace=True)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(("format", "name"), [("pts", "a.png"), ("crops", "a_1.png")])
def test_copies_and_crops_do_not_replace_a_photo(tmp_path, labels, format, name):
    make_photo(tmp_path / "out" / name)
    before = snapshot(tmp_path)
    with pytest.raises(RequestError, match="photo"):
        write_labels(labels, tmp_path / "out", format, replace=True)
    assert snapshot(tmp_path) == before


def test_label_files_go_beside_the_photos_or_take_copies_along(tmp_path, labels):
    write_labels(labels, tmp_path, "pts")
    write_labels(labels, tmp_path / "with", "pts")
    write_labels(labels, tmp_path / "bare", "pts", copy_photos=False)
    write_labels(labels, tmp_path / "one" / "b.pts")
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("[!.]*.*")} == {
        *("a.png", "a.pts", "a_2.pts", "with/a.png", "with/a.pts", "with/a_2.pts"),
        *("bare/a.pts", "bare/a_2.pts", "one/b.pts", "one/b_2.pts"),
    }


def test_an_absent_photo_is_reported_and_the_rest_is_written(tmp_path, labels):
    both = labels_of({tmp_path / "gone.png": [kite()], tmp_path / "a.png": [kite()]})
    errors = []
    write_labels(both, tmp_path / "t.tps", on_error=errors.append)
    assert "gone.png" in str(errors[0])
    assert_allclose(only_face(read_labels(tmp_path / "t.tps")).points, KITE)


def test_yolo_keeps_every_value_between_0_and_1(tmp_path):
    labels = labels_of({make_photo(tmp_path / "a.png"): [kite(15)]})
    notes = write_labels(labels, tmp_path / "out", "yolo")
    row = np.loadtxt(tmp_path / "out/labels/a.txt")
    assert ((row[1:5] >= 0) & (row[1:5] <= 1)).all()
    assert_allclose(row[5:8], [55.75 / 200, 56 / 100, 2])
    assert list(row[-3:]) == [0, 0, 0]
    assert "Points outside the image are written as missing (1 point)." in notes
    config = yaml.safe_load((tmp_path / "out/data.yaml").read_text())
    assert (config["kpt_shape"], config["flip_idx"]) == ([4, 3], [1, 0, 2, 3])
    assert (tmp_path / "out" / config["train"] / "a.png").is_file()


def test_labelme_has_the_keys_that_it_demands(tmp_path, labels):
    write_labels(labels, tmp_path, "labelme")
    content = json.loads((tmp_path / "a.json").read_text())
    assert content["imageData"] is None
    assert (content["imagePath"], content["imageWidth"], content["imageHeight"]) == (
        "a.png",
        200,
        100,
    )
    assert [shape["group_id"] for shape in content["shapes"]] == [0] * 4 + [1] * 4
    assert content["shapes"][0]["points"] == [[40.75, 41]]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_unrotated_coordinates_name_the_stored_pixel(tmp_path, orientation):
    photo = make_photo(tmp_path / "a.png", (200, 130), orientation)
    with Image.open(photo) as stored:
        stored.paste(0, (0, 0, *stored.size))
        stored.putpixel((31, 7), 255)
        stored.save(photo, exif=stored.getexif())
    points = np.tile(np.argwhere(read_image(photo))[0, ::-1], (4, 1)).astype(float)
    unrotated = Convention(unrotated=True)
    write_labels(
        labels_of({photo: [kite(points=points)]}), tmp_path / "a.xml", convention=unrotated
    )
    assert 'x="31" y="7"' in (tmp_path / "a.xml").read_text()
    assert_allclose(only_face(read_labels(tmp_path / "a.xml", convention=unrotated)).points, points)


@pytest.mark.parametrize("format", ["pts", "tem", "ljson", "labelme", "yolo"])
def test_replacing_removes_what_the_earlier_export_wrote_and_nothing_else(tmp_path, format):
    photos = [make_photo(tmp_path / "in" / f"{name}.png") for name in "abcd"]
    write_labels(
        labels_of({photo: [kite(), kite(1)] for photo in photos}), out := tmp_path / "out", format
    )
    suffix = FORMATS[format].suffixes[0]
    (edited := next(out.rglob(f"c{suffix}"))).write_text(edited.read_text() + "\n")
    (foreign := edited.with_stem("mine")).write_text(edited.read_text())
    photos[3].unlink()  # its copy is now the only one
    notes = write_labels(labels_of({photos[0]: [kite()]}), out, format, replace=True)
    assert {path.stem for path in out.rglob(f"*{suffix}")} == {"a", edited.stem, foreign.stem}
    assert {path.stem for path in out.rglob("*.png")} == {"a", "d"}
    assert f"still there: c{suffix}, mine{suffix}" in " ".join(notes)


def test_other_photos_labels_stay_without_replace_or_in_a_partial_export(tmp_path):
    one, other = (labels_of({make_photo(tmp_path / name): [kite()]}) for name in ("a.png", "b.png"))
    write_labels(one, tmp_path / "out", "pts")
    write_labels(other, tmp_path / "out", "pts")
    write_labels(other, tmp_path / "out", "pts", replace=True, is_partial=True)
    assert read_labels(tmp_path / "out").face_count == 2


def test_copies_that_the_labels_live_on_are_never_removed(tmp_path):
    write_labels(
        labels_of({make_photo(tmp_path / n): [kite()] for n in ("a.png", "b.png")}),
        out := tmp_path / "out",
        "pts",
    )
    write_labels(labels_of({out / "a.png": [kite()]}), out, "pts", replace=True)
    left = sorted(path.name for path in out.glob("[!.]*"))
    assert left == ["a.png", "a.pts", "b.png", "b.pts.bak"]


def test_ultralytics_finds_a_label_for_every_photo(tmp_path):
    names = ["a.jpg", "a.png", "images/b.png", "labels/b.png", "c.pgm", "d.jfif"]
    labels = labels_of(
        {make_photo(tmp_path / "in" / name): [kite(i)] for i, name in enumerate(names)}
    )
    write_labels(labels, tmp_path / "out", "yolo")
    photos = [path for path in (tmp_path / "out/images").rglob("*") if path.is_file()]
    assert {photo.suffix for photo in photos} == {".jpg", ".png"}
    found = [
        Path("/labels/".join(p.as_posix().rsplit("/images/", 1))).with_suffix(".txt")
        for p in photos
    ]
    assert len({path.read_text() for path in found}) == len(names)
    assert {photo for photo, _ in read_labels(tmp_path / "out").faces()} == set(photos)


def test_cvat_has_a_task_s_names_and_order(tmp_path):
    photos = [make_photo(tmp_path / "photos" / name) for name in ("f2.jpg", "f10.jpg")]
    write_labels(labels_of({photo: [kite()] for photo in photos}), tmp_path / "a.xml", "cvat")
    images = ElementTree.parse(tmp_path / "a.xml").findall("image")
    assert [(each.get("id"), each.get("name")) for each in images] == [
        ("0", "f10.jpg"),
        ("1", "f2.jpg"),
    ]


def test_tem_leaves_out_a_face_with_a_missing_point_and_tps_explains_itself(tmp_path):
    gap = kite(points=KITE * [[1], [1], [np.nan], [1]], extras={"scale": "0.1"})
    labels = labels_of(
        {make_photo(tmp_path / "a.png"): [gap], make_photo(tmp_path / "b.png"): [kite()]}
    )
    assert "missing point are left out" in " ".join(write_labels(labels, tmp_path, "tem"))
    assert [path.name for path in tmp_path.glob("*.tem")] == ["b.tem"]
    notes = " ".join(write_labels(labels, tmp_path / "a.tps"))
    assert "negNA=TRUE" in notes
    assert "Only 1 of the 2 records have a scale" in notes


def test_a_webmorph_template_keeps_its_44_lines(tmp_path, real_data):
    source = real_data / "formats" / "tem" / "001_03.tem"
    write_labels(read_labels(source), tmp_path / "a.tem")
    ours, theirs = (
        path.read_text().split()[1 + 2 * 189 :] for path in (tmp_path / "a.tem", source)
    )
    assert (ours[0], ours) == ("44", theirs)
