import os
import shutil

import numpy as np
import pytest

from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.formats import read_labels, write_labels
from workbench.io.project.records import ImageFile
from workbench.io.project.relink import Problem, survey


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "study").mkdir()
    for name in "abc":
        (folder / f"{name}.jpg").write_text(name * 10)
    return folder


@pytest.fixture
def files(folder):
    return {i: ImageFile.identify(folder / f"{name}.jpg") for i, name in enumerate("abc")}


def new_names(result):
    return {image: file.path.name for image, file in result.files.items()}


def test_a_renamed_photo_is_found_by_its_content(folder, files):
    (folder / "sorted").mkdir()
    (folder / "a.jpg").rename(folder / "sorted" / "z.jpg")
    result = survey(files, folder)
    assert (result.files[0].path, result.problems) == (folder / "sorted" / "z.jpg", {})


def test_labels_follow_photos_that_swapped_names(folder, files):
    for old, new in ("at", "ba", "tb"):
        (folder / f"{old}.jpg").rename(folder / f"{new}.jpg")
    for name in "ab":
        os.utime(folder / f"{name}.jpg", (1, 1))
    assert new_names(survey(files, folder)) == {0: "b.jpg", 1: "a.jpg"}


def test_missing_and_changed_photos_are_told_apart_from_touched_ones(folder, files):
    (folder / "a.jpg").unlink()
    (folder / "b.jpg").write_text("retouched")
    os.utime(folder / "c.jpg", (1, 1))
    assert survey(files, folder).problems == {0: Problem.MISSING, 1: Problem.CHANGED}


def test_a_lost_image_does_not_take_a_duplicate_that_has_its_own_labels(folder, files):
    shutil.copy(folder / "a.jpg", folder / "copy.jpg")
    files[3] = ImageFile.identify(folder / "copy.jpg")
    (folder / "a.jpg").unlink()
    assert survey(files, folder).problems == {0: Problem.MISSING}


def test_photos_are_looked_for_in_a_folder_that_the_user_names(folder, files):
    moved = folder.rename(folder.with_name("archive"))
    assert len(survey(files, folder).problems) == 3
    assert survey(files, folder, also_in=[moved]).files[2].path == moved / "c.jpg"


def labels_in(folder):
    faces = [Face.of([[i, 0.25], [3, i]], Source.IMPORT, Status.APPROVED) for i in range(3)]
    images = (LabelledImage(folder / f"{n}.jpg", (f,)) for n, f in zip("abc", faces, strict=True))
    return LabelSet(Scheme("two", ("p", "q")), tuple(images))


def test_reading_a_project_follows_renames_and_changes_nothing(folder):
    write_labels(labels_in(folder), project := folder / "study.lmproj")
    before = project.read_bytes()
    (folder / "a.jpg").rename(folder / "renamed.jpg")
    (folder / "b.jpg").unlink()
    read = [(path.name, face.points[0, 0]) for path, face in read_labels(project).faces()]
    assert read == [("renamed.jpg", 0), ("b.jpg", 1), ("c.jpg", 2)]
    assert project.read_bytes() == before


def test_a_project_moved_away_from_its_photos_still_finds_them(folder, tmp_path):
    write_labels(labels_in(folder), folder / "study.lmproj")
    (desk := tmp_path / "desk").mkdir()
    moved = (folder / "study.lmproj").rename(desk / "study.lmproj")
    assert [image.path.parent for image in read_labels(moved).images] == [folder] * 3


def test_a_project_survives_a_trip_through_the_table(folder):
    write_labels(labels := labels_in(folder), folder / "one.lmproj")
    write_labels(read_labels(folder / "one.lmproj"), folder / "table.csv")
    write_labels(read_labels(folder / "table.csv"), folder / "two.lmproj")
    pairs = zip(labels.faces(), read_labels(folder / "two.lmproj").faces(), strict=True)
    for (path, face), (path_back, back) in pairs:
        assert (path_back, back.status) == (path, Status.APPROVED)
        np.testing.assert_array_equal(back.points, face.points)
        np.testing.assert_array_equal(back.sources, face.sources)
