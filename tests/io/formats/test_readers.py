"""Values typed from each format's description, on a photo that is not square."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.io.formats.samples import POINTS, SAMPLES, make_photo, only_face, write_sample
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Status
from workbench.io.formats import FORMATS, format_of, read_labels


def test_every_readable_format_has_a_sample():
    assert {name for name, format in FORMATS.items() if format.read} == {*SAMPLES, "project"}


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize("as_folder", [False, True])
def test_sample_gives_the_known_points(tmp_path, format, as_folder):
    path = write_sample(tmp_path, format)
    source = tmp_path if as_folder else path
    assert format_of(source).name == format
    labels = read_labels(source)
    assert [image.path for image in labels.images] == [tmp_path / "photo.png"]
    assert_allclose(only_face(labels).points, POINTS[:2] if format == "eye" else POINTS)
    assert only_face(labels).is_truth


@pytest.mark.parametrize("format", SAMPLES)
def test_a_file_from_windows_reads_the_same(tmp_path, format):
    path = write_sample(tmp_path, format)
    text = path.read_text().replace("ISO-8859-1", "UTF-8").replace("\n", "\r\n")
    path.unlink()
    path = path.with_suffix(path.suffix.upper())
    path.write_bytes(text.encode("utf-8-sig") + b"\r\n")
    assert_allclose(only_face(read_labels(path)).points[:2], POINTS[:2])


@pytest.mark.parametrize("format", ["csv", "pts", "tps", "dlib", "coco", "cvat", "ljson", "muct"])
def test_content_tells_the_format_under_another_suffix(tmp_path, format):
    assert format_of(write_sample(tmp_path, format).rename(tmp_path / "photo.txt")).name == format


@pytest.mark.parametrize(
    ("format", "old", "new"),
    [
        ("csv", "80,90", ","),
        ("csv", "80,90", "NA,NA"),
        ("muct", "80,90", "0,0"),
        ("nts", "80 10", "-999 -999"),
        ("imagej", "80,90", "NaN,NaN"),
        ("stereomorph", "80\t90", "NA\tNA"),
        ("tps", "80. 10.", "-1 -1"),
        ("coco", "80, 90, 2", "0, 0, 0"),
        ("ljson", "[90, 80]", "[null, null]"),
        ("yolo", "0.4025 0.905 2", "0 0 0"),
        ("cvat", 'outside="0"', 'outside="1"'),
    ],
)
def test_missing_point(tmp_path, format, old, new):
    face = only_face(read_labels(write_sample(tmp_path, format, old, new)))
    assert_allclose(face.points, [*POINTS[:2], [np.nan, np.nan]])


@pytest.mark.parametrize("format", ["coco", "yolo", "cvat"])
def test_hidden_point(tmp_path, format):
    assert list(only_face(read_labels(write_sample(tmp_path, format))).hidden) == [0, 1, 0]


@pytest.mark.parametrize("format", ["tem", "coco", "ljson", "cvat", "asf"])
def test_the_files_lines_become_contours(tmp_path, format):
    scheme = read_labels(write_sample(tmp_path, format)).scheme
    assert list(scheme.contours.values()) == [(0, 1, 2)]


@pytest.mark.parametrize(
    ("format", "switch", "expected"),
    [
        ("pts", {"origin": 0}, [21, 11]),
        ("tps", {"y_up": False}, [20, 90]),
        ("csv", {"y_first": True}, [10, 20]),
        ("csv", {"origin": 0.5, "y_up": True}, [19.5, 89.5]),
    ],
)
def test_convention_switches(tmp_path, format, switch, expected):
    convention = replace(FORMATS[format].convention, **switch)
    labels = read_labels(write_sample(tmp_path, format), convention=convention)
    assert_allclose(only_face(labels).points[0], expected)


def test_pts_second_face_unless_it_has_its_own_photo(tmp_path):
    first = write_sample(tmp_path, "pts")
    for name in ("photo_2.pts", "photo_3.pts"):
        (tmp_path / name).write_text(first.read_text())
    make_photo(tmp_path / "photo_3.JPG")
    make_photo(tmp_path / "unlabelled.png")
    counts = {image.path.name: len(image.faces) for image in read_labels(tmp_path).images}
    assert counts == {"photo.png": 2, "photo_3.JPG": 1, "unlabelled.png": 0}


def test_eyes_are_the_anchors_of_any_scheme(tmp_path):
    labels = read_labels(write_sample(tmp_path, "eye"), scheme="ibug68")
    face = only_face(labels)
    assert_allclose(face.anchors_in(labels.scheme), POINTS[:2])
    assert face.missing.all() and face.status is Status.UNFITTED


def test_muct_from_the_centre_without_its_mirror_rows(tmp_path):
    photo = make_photo(tmp_path / "jpg" / "i007qa-fn.jpg")
    (tmp_path / "muct76.csv").write_text(
        "name,tag,x00,y00,x01,y01,x02,y02\n"
        "i007qa-fn,0,-80,40,50,20,0,0\nir007qa-fn,0,80,40,-50,20,0,0\n"
    )
    labels = read_labels(tmp_path / "muct76.csv")
    assert [image.path for image in labels.images] == [photo]
    assert_allclose(only_face(labels).points, [*POINTS[:2], [np.nan, np.nan]])
    assert only_face(labels).subject == "007"


def test_tem_passes_over_what_webmorph_appends(tmp_path):
    path = write_sample(tmp_path, "tem", "0 1 2\n", '0 1 2\n0\n{"description": "average"}\n')
    assert_allclose(only_face(read_labels(path)).points, POINTS)


def test_tps_with_curves_decimal_commas_and_an_empty_scale(tmp_path):
    make_photo(tmp_path / "photo.png")
    (tmp_path / "a.tps").write_text(
        "lm=1\n20,5 90,0\nCURVES=1\nPOINTS=2\n150 70\n80 10\n"
        "IMAGE=C:\\Lab\\wings\\PHOTO.PNG\nID=wing one\nSCALE=\n"
    )
    labels = read_labels(tmp_path / "a.tps")
    assert_allclose(only_face(labels).points, [[20.5, 10], *POINTS[1:]])
    assert labels.scheme.contours == {"curve_1": (1, 2)}
    assert only_face(labels).extras == {"id": "wing one"}


def test_dlib_parts_sort_by_number_and_may_be_left_out(tmp_path):
    def box(numbers):
        return "<box>" + "".join(f"<part name='{n}' x='{n}' y='1'/>" for n in numbers) + "</box>"

    boxes = box(sorted(range(11), key=str)) + box([10, 2]) + "<box/>"
    (tmp_path / "a.xml").write_text(f"<dataset><image file='a.jpg'>{boxes}</image></dataset>")
    whole, partial = read_labels(tmp_path / "a.xml").images[0].faces
    assert list(whole.points[:, 0]) == list(range(11))
    assert list(np.flatnonzero(~partial.missing)) == [2, 10]


def test_labelme_groups_are_faces_and_a_left_out_shape_is_missing(tmp_path):
    path = write_sample(tmp_path, "labelme", '1, "points": [[150', '2, "points": [[150')
    labels = read_labels(path)
    missing = [
        {name for name, gone in zip(labels.scheme.names, face.missing, strict=True) if gone}
        for _, face in labels.faces()
    ]
    assert missing == [{"b"}, {"a", "c"}]


def test_labelme_follows_a_photo_renamed_with_its_file(tmp_path):
    path = write_sample(tmp_path, "labelme").rename(tmp_path / "new.json")
    photo = (tmp_path / "photo.png").rename(tmp_path / "new.png")
    make_photo(tmp_path / "photo.png")
    assert read_labels(path).images[0].path == photo


def test_yolo_data_set_with_two_numbers_a_point(tmp_path):
    photo = make_photo(tmp_path / "images" / "train" / "a.jpg")
    (tmp_path / "labels" / "train").mkdir(parents=True)
    (tmp_path / "labels/train/a.txt").write_text("0 .4 .5 .6 .8 .1025 .105 .7525 .305 .4025 .905")
    (tmp_path / "labels/classes.txt").write_text("face\n")
    (tmp_path / "data.yaml").write_text("kpt_shape: [3, 2]\nflip_idx: [1, 0, 2]\n")
    for source in (tmp_path, tmp_path / "data.yaml", tmp_path / "labels/train/a.txt"):
        labels = read_labels(source)
        assert (labels.images[0].path, labels.scheme.mirror) == (photo, (1, 0, 2))
        assert_allclose(only_face(labels).points, POINTS)


def test_coco_finds_photos_in_the_usual_layout(tmp_path):
    photo = make_photo(tmp_path / "val2017" / "photo.png")
    (tmp_path / "annotations").mkdir()
    path = tmp_path / "annotations" / "person_keypoints_val2017.json"
    path.write_text(SAMPLES["coco"][1])
    assert read_labels(path).images[0].path == photo


def test_cvat_plain_points_shape_is_a_face(tmp_path):
    (tmp_path / "a.xml").write_text(
        '<annotations><image name="a.png">'
        '<points label="face" points="20.5,10.5;150.5,30.5;80.5,90.5"/></image></annotations>'
    )
    assert_allclose(only_face(read_labels(tmp_path / "a.xml")).points, POINTS)


def test_photos_in_another_folder(tmp_path):
    path = write_sample(tmp_path / "photos", "tps").rename(tmp_path / "labels.tps")
    with pytest.raises(WorkbenchError, match=r"labels\.tps.*photo's size.*photo\.png"):
        read_labels(path)
    assert_allclose(only_face(read_labels(path, photo_folder=tmp_path / "photos")).points, POINTS)


def test_an_absent_photo_is_not_taken_for_another_of_its_name(tmp_path):
    labels = read_labels(write_sample(tmp_path, "csv", "photo.png", "unplugged/photo.png"))
    assert labels.images[0].path == tmp_path / "unplugged" / "photo.png"


def test_a_bad_file_in_a_folder_is_reported_and_the_rest_is_read(tmp_path):
    good = write_sample(tmp_path, "pts").read_text()
    (tmp_path / "other.pts").write_text(good)
    (tmp_path / "short.pts").write_text("n_points: 1\n{\n1 1\n}")
    (tmp_path / "torn.pts").write_text(good[:30])
    (tmp_path / "._photo.pts").write_bytes(b"\0\5\x16\7")
    errors = []
    assert len(list(read_labels(tmp_path, on_error=errors.append).faces())) == 2
    assert "torn.pts, line" in str(errors[0]) and "short.pts: has 1 points" in str(errors[1])
    with pytest.raises(WorkbenchError, match=r"torn\.pts"):
        read_labels(tmp_path)


@pytest.mark.parametrize(("format", "name"), [("yolo", "other.txt"), ("labelme", "other.json")])
def test_a_file_too_damaged_to_recognise_is_still_reported(tmp_path, format, name):
    write_sample(tmp_path, format)
    make_photo(tmp_path / "other.png")
    (tmp_path / name).write_text("0 0.5 abc")
    with pytest.raises(WorkbenchError, match=f"{name}, line 1"):
        read_labels(tmp_path)


def test_a_folder_of_two_formats_asks_for_a_choice(tmp_path):
    write_sample(tmp_path, "pts"), write_sample(tmp_path, "tem")
    with pytest.raises(WorkbenchError, match=r"several formats \(pts: photo.pts; tem: photo.tem\)"):
        read_labels(tmp_path)
    assert_allclose(only_face(read_labels(tmp_path, "tem")).points, POINTS)


def test_two_tables_of_one_photo_are_not_merged(tmp_path):
    (tmp_path / "copy.csv").write_text(write_sample(tmp_path, "csv").read_text())
    with pytest.raises(WorkbenchError, match=r"both label photo\.png"):
        read_labels(tmp_path)
