import csv
import os
import shutil
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import workbench
from workbench.batch import tasks
from workbench.cli.main import main
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.formats import FORMATS, read_labels, write_labels
from workbench.io.models.files import save_model
from workbench.io.project.layout import same_face
from workbench.io.project.records import Change, ImageLabels
from workbench.io.project.store import ProjectStore


def fit(*words):
    with pytest.raises(SystemExit) as ended:
        main(["fit", *map(str, words)])
    return ended.value.code or 0


@pytest.fixture
def folder(tmp_path, portrait_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("a.jpg", "b.jpg"):
        with shutil.copy(portrait_path, folder / name).open("ab") as file:
            file.write(name.encode())
    return folder


@pytest.fixture(scope="module")
def found(model, portrait):
    return workbench.find_faces(portrait, model)[0]


@pytest.fixture
def truth(folder, model, found):
    face = replace(Face.of(found.points + 1, Source.IMPORT, Status.EDITED), subject="ann")
    images = tuple(LabelledImage(folder / name, (face,)) for name in ("a.jpg", "b.jpg"))
    write_labels(LabelSet(model.scheme, images), path := folder.parent / "truth.csv")
    return path


def test_the_table_has_what_the_python_interface_gives_and_bad_input_is_passed(
    folder, tmp_path, found, capsys
):
    (folder / "a.jpg").write_bytes(b"not a photo")
    Image.new("L", (90, 60)).save(folder / "blank.png")
    assert fit(folder, tmp_path / "absent.jpg", "-o", tmp_path / "out.csv") == 1
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["image"], row["face"]) == ("photos/b.jpg", "0")
    assert_allclose([float(row["x8"]), float(row["y8"])], found.points[8], atol=0.01)
    assert_allclose(float(row["confidence"]), found.confidence, atol=0.001)
    errors = capsys.readouterr().err
    assert all(text in errors for text in ("a.jpg", "absent.jpg", "blank.png: no face"))


def test_a_photo_without_a_face_is_a_result(tmp_path):
    Image.new("L", (90, 60)).save(tmp_path / "blank.png")
    assert fit(tmp_path / "blank.png", "-o", tmp_path / "out.csv") == 0
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 1


def test_anchors_and_method_are_taken_as_given(folder, truth, tmp_path, model, portrait):
    out = tmp_path / "out.csv"
    assert fit(folder / "a.jpg", "--anchors-from", truth, "--method", "hough", "-o", out) == 0
    anchors = model.scheme.anchors_of(next(read_labels(truth).faces())[1].points)
    ((_, face),) = read_labels(out).faces()
    assert_allclose(face.points, model.fit(portrait, anchors, method="hough").points, atol=0.01)
    assert face.subject == "ann"


def test_anchors_off_the_photo_fail_that_face_alone(folder, tmp_path, capsys):
    for name, eyes in (("a", "9000 104 8000 101"), ("b", "247 104 203 101")):
        (folder / f"{name}.eye").write_text(f"#LX LY RX RY\n{eyes}\n")
    assert fit(folder, "--anchors-from", folder, "-o", tmp_path / "out.csv") == 1
    assert [path.name for path, _ in read_labels(tmp_path / "out.csv").faces()] == ["b.jpg"]
    assert "a.jpg: the anchors lie off" in capsys.readouterr().err


@pytest.mark.parametrize("name", [f.name for f in FORMATS.values() if f.read and f.plan])
def test_every_format_can_be_written(folder, truth, tmp_path, found, model, name):
    out = tmp_path / ("out" if FORMATS[name].per_image else f"out{FORMATS[name].suffixes[0]}")
    assert fit(folder / "a.jpg", "--anchors-from", truth, "-o", out, "--to", name) == 0
    ((_, face),) = read_labels(out, name, model.scheme).faces()
    assert np.linalg.norm(face.points - found.points, axis=1).mean() < 2


def test_two_jobs_give_what_one_gives(folder, tmp_path):
    assert fit(folder, "-o", tmp_path / "one.csv") == 0
    assert fit(folder, "-o", tmp_path / "two.csv", "--jobs", 2) == 0
    assert (tmp_path / "one.csv").read_text() == (tmp_path / "two.csv").read_text()


@pytest.mark.parametrize(
    "words",
    [
        ("-o", "taken.csv"),
        ("-o", "photos/a.jpg", "--to", "csv", "--force"),
        ("-o", "out.unknown"),
        ("-o", "taken.csv/out.csv"),
        ("-o", "out.csv", "--method", "magic"),
        ("-o", "out.csv", "--model", "absent"),
        ("-o", "out.csv", "--jobs", "0"),
        ("-o", "out.csv", "--anchors-from", "absent.csv"),
        ("-o", "wings.lmproj", "--model", "ibug68", "--force"),
        ("-o", "wings.lmproj"),
    ],
)
def test_a_wrong_call_changes_nothing(folder, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken.csv").write_text("mine")
    write_labels(LabelSet(Scheme("wing", ("a", "b")), ()), "wings.lmproj")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert fit(folder, *words) == 2
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_force_replaces_a_table(folder, truth):
    assert fit(folder / "a.jpg", "-o", truth, "--force") == 0
    assert len(read_labels(truth).images) == 1


def test_a_project_is_saved_as_it_goes_and_resumed(folder, tmp_path, monkeypatch):
    project, fit_photo, asked = tmp_path / "study.lmproj", tasks._fit_photo, []

    def interrupted_once(fitter, refit, task):
        asked.append(task.file.path.name)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return fit_photo(fitter, refit, task)

    monkeypatch.setattr(tasks, "_fit_photo", interrupted_once)
    assert fit(folder, "-o", project) != 0
    assert [len(image.faces) for image in read_labels(project).images] == [1, 0]
    (folder / "a.jpg").rename(folder / "renamed.jpg")
    assert fit(folder, "-o", project) == 0
    assert asked == ["a.jpg", "b.jpg", "b.jpg"]
    assert [path.name for path, _ in read_labels(project).faces()] == ["renamed.jpg", "b.jpg"]


def test_fitting_into_a_project_keeps_labels_and_deletions(folder, truth, tmp_path, found):
    write_labels(read_labels(truth), project := tmp_path / "study.lmproj")
    with closing(ProjectStore.open(project)) as store:
        kept = store.labels(1).faces[0]
        deleted = ImageLabels((), True, (tuple(found.anchors.ravel().tolist()),))
        store.write({2: Change(store.entries()[2].file, store.labels(2), deleted)})
    shutil.copy(folder / "a.jpg", folder / "c.jpg")
    for options in (("--force",), ("--anchors-from", truth)):
        assert fit(folder, "-o", project, *options) == 0
        images = read_labels(project).images
        assert [len(image.faces) for image in images] == [1, 0, 1]
        assert same_face(images[0].faces[0], kept)


def test_objects_need_their_anchors_without_a_finder(folder, truth, tmp_path, model, capsys):
    things, out = tmp_path / "things.npz", tmp_path / "out.csv"
    save_model(replace(model, scheme=replace(model.scheme, face=False), finder=None), things)
    assert fit(folder, "--model", things, "-o", out) == 2
    shutil.copy(folder / "a.jpg", folder / "c.jpg")
    assert fit(folder, "--model", things, "--anchors-from", truth, "-o", out) == 1
    assert [path.name for path, _ in read_labels(out).faces()] == ["a.jpg", "b.jpg"]
    assert "c.jpg: no anchors" in capsys.readouterr().err


def test_a_deleted_face_stays_deleted_after_a_trip_through_the_table(
    run, folder, truth, tmp_path, found
):
    write_labels(read_labels(truth), project := tmp_path / "study.lmproj")
    with closing(ProjectStore.open(project)) as store:
        deleted = ImageLabels((), True, (tuple(found.anchors.ravel().tolist()),))
        store.write({2: Change(store.entries()[2].file, store.labels(2), deleted)})
    assert run("convert study.lmproj study.csv")[0] == run("convert study.csv back.lmproj")[0] == 0
    assert run("fit photos -o back.lmproj")[0] == 0
    assert [len(image.faces) for image in read_labels("back.lmproj").images] == [1, 0]


@pytest.mark.parametrize(
    "columns", ["x0,y0,x1,y1", "left_anchor_x,left_anchor_y,right_anchor_x,right_anchor_y"]
)
def test_a_table_of_anchors_alone_starts_the_fit(run, folder, tmp_path, model, portrait, columns):
    (tmp_path / "eyes.csv").write_text(f"image,{columns}\nphotos/a.jpg,201,99,249,105\n")
    assert run("fit eyes.csv --anchors-from eyes.csv --method Hough -o out.csv")[0] == 0
    ((_, face),) = read_labels("out.csv").faces()
    expected = model.fit(portrait, [(201, 99), (249, 105)], method="hough")
    assert_allclose(face.points, expected.points, atol=0.01)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every file name is text")
def test_a_name_that_is_not_unicode_does_not_lose_the_batch(run, folder):
    (folder / "b.jpg").rename(folder / os.fsdecode(b"caf\xe9.jpg"))
    status, said = run("fit photos -o out.csv")
    assert status == 1 and "caf" in said
    assert [path.name for path, _ in read_labels("out.csv").faces()] == ["a.jpg"]


def test_one_file_for_many_photos_is_refused_before_fitting(run, folder):
    status, said = run("fit photos -o out.pts")
    assert status == 2 and "name a folder" in said and "Fitting" not in said


def test_fits_are_no_truth_until_they_are_approved(run, folder, tmp_path):
    assert run("fit photos/a.jpg -o out.csv")[0] == run("check out.csv")[0] == 0
    for line in ("evaluate out.csv", "train out.csv -o out.npz"):
        status, said = run(line)
        assert status == 1 and "status column" in said
    table = tmp_path / "out.csv"
    table.write_text(table.read_text().replace("fitted", "Approved"))
    assert run("evaluate out.csv")[0] == 0
