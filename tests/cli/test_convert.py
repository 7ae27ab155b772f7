import pytest
from numpy.testing import assert_allclose

from tests.io.formats.samples import (
    KITE,
    POINTS,
    kite,
    labels_of,
    make_photo,
    only_face,
    snapshot,
    write_sample,
)
from workbench.core.labels import Status
from workbench.io.formats import read_labels, write_labels
from workbench.io.images import image_size


@pytest.fixture
def convert(run):
    return lambda words: run(f"convert {words}")


def test_suffixes_choose_the_formats_and_losses_are_told(tmp_path, convert):
    write_sample(tmp_path, "tps")
    status, said = convert("labels.tps new/out.json")
    assert status == 0 and "1 face in 1 image" in said and "scales" in said
    assert_allclose(only_face(read_labels("new/out.json", "coco")).points, POINTS)


@pytest.mark.parametrize("output", ["out.csv", "out.lmproj", "out --to pts"])
def test_existing_output_needs_force(tmp_path, convert, output):
    write_sample(tmp_path, "tem")
    assert convert(f"photo.tem {output}")[0] == 0
    write_sample(tmp_path, "tem", "20.0", "25.0")
    before = snapshot(tmp_path)
    status, said = convert(f"photo.tem {output}")
    assert status == 2 and "--force" in said and snapshot(tmp_path) == before
    assert convert(f"photo.tem {output} --force")[0] == 0
    assert only_face(read_labels(output.split()[0])).points[0, 0] == 25


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("absent.csv out.csv", "absent.csv"),
        ("photo.pts out.doc", "which format"),
        ("photo.pts out --to asf", "can only be read"),
        ("photo.pts out.csv --from doc", "no format"),
        ("photo.pts out.csv --from crops", "not read"),
        ("photo.pts out.csv --scheme ibug69", "bundled scheme"),
        ("photo.pts out.csv --read-as sideways", "no convention"),
        ("photo.pts photo.png --to csv --force", "never replaced"),
        ("photo.pts out --to crops --crop-size 0", "side must be"),
    ],
)
def test_wrong_calls(tmp_path, convert, words, cause):
    write_sample(tmp_path, "pts")
    before = snapshot(tmp_path)
    status, said = convert(words)
    assert status == 2 and cause in said and snapshot(tmp_path) == before


def test_a_malformed_file_changes_nothing(tmp_path, convert):
    write_sample(tmp_path, "pts", "151", "x")
    (tmp_path / "out.csv").write_text("old")
    status, said = convert("photo.pts out.csv --force")
    assert status == 1 and "photo.pts, line 5" in said
    assert (tmp_path / "out.csv").read_text() == "old"


def test_nothing_is_written_where_no_face_could_be_read(tmp_path, convert):
    write_sample(tmp_path, "tps", "photo.png", "gone.png")
    assert convert("labels.tps out.csv")[0] == 1
    assert not (tmp_path / "out.csv").exists()


def test_the_rest_of_a_folder_is_still_written(tmp_path, convert):
    write_sample(tmp_path / "in", "pts")
    (tmp_path / "in" / "[b]ad.pts").write_text("n_points: 3")
    status, said = convert("in out.csv")
    assert status == 1 and "[b]ad.pts" in said
    assert_allclose(only_face(read_labels("out.csv")).points, POINTS)


def test_convention_switches(tmp_path, convert):
    write_sample(tmp_path, "pts")
    assert convert("photo.pts out.csv --read-as from-0 --write-as yx,from-corner")[0] == 0
    assert_allclose(only_face(read_labels("out.csv")).points[0], [11.5, 21.5])


def test_approved_only(tmp_path, convert):
    faces = {
        make_photo(tmp_path / "a.png"): [kite(1), kite(status=Status.APPROVED)],
        make_photo(tmp_path / "b.png"): [kite(2)],
    }
    write_labels(labels_of(faces), "all.csv")
    assert convert("all.csv good.xml --to cvat --approved-only")[0] == 0
    assert len(read_labels("good.xml").images) == 1
    assert_allclose(only_face(read_labels("good.xml")).points, KITE)
    status, said = convert("good.xml none.csv --approved-only")
    assert status == 1 and "no face is approved" in said


def test_crops_from_photos_in_another_folder(tmp_path, convert):
    write_sample(tmp_path / "photos", "tps").rename("a.tps")
    assert convert("a.tps out --to crops --crop-size 40 --images photos")[0] == 0
    assert image_size(tmp_path / "out" / "photo_1.png") == (40, 40)
