"""Commands that could replace their input, lose a mark, or double a project's photos."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import workbench
from tests.io.formats.samples import KITE, kite, labels_of, make_photo, snapshot
from workbench.batch import tasks
from workbench.io.files import bundled_folder


@pytest.fixture
def labelled(tmp_path):
    labels = labels_of({make_photo(tmp_path / "in" / f"{n}.bmp"): [kite(n)] for n in range(3)})
    for number, image in enumerate(labels.images):
        with image.path.open("ab") as file:
            file.write(bytes([number]))
        os.utime(image.path, (1e9, 1e9))
    return labels


@pytest.mark.parametrize(
    ("stored", "format", "command"),
    [
        ("in/labels.csv", "csv", "check in -o in/labels.csv --force"),
        ("in/labels.csv", "csv", "convert in in/labels.csv --force --approved-only"),
        ("in/faces.csv", "csv", "evaluate in --report in --force"),
        ("in/labels.csv", "csv", "fit in --anchors-from in -o in/labels.csv --force"),
        ("in", "pts", "convert in in --to pts --force --write-as from-0"),
        ("in", "pts", "convert in/1.pts in --to pts --force"),
    ],
)
def test_a_folder_s_own_labels_are_never_replaced(run, tmp_path, labelled, stored, format, command):
    workbench.write_labels(labelled, tmp_path / stored, format)
    before = snapshot(tmp_path)
    status, said = run(command)
    assert (status, "is also the input" in said) == (2, True)
    assert snapshot(tmp_path) == before


def test_photos_of_one_size_and_date_keep_their_labels_when_swapped(tmp_path, labelled):
    workbench.write_labels(labelled, project := tmp_path / "a.lmproj")
    first, second, _ = (image.path for image in labelled.images)
    spare = first.rename(tmp_path / "spare")
    second.rename(first)
    spare.rename(second)
    assert dict(workbench.read_labels(project).faces())[second].points.tolist() == KITE.tolist()


@pytest.mark.parametrize("between", ["b.lmproj", "b.csv"])
def test_a_changed_photo_stays_marked(run, tmp_path, labelled, between):
    workbench.write_labels(labelled, tmp_path / "a.lmproj")
    make_photo(labelled.images[1].path, (210, 100))
    for line in (
        f"convert a.lmproj {between}",
        f"convert {between} c.lmproj",
        "convert c.lmproj d.csv",
    ):
        assert "1.bmp has changed since it was labelled" in run(line)[1]


@pytest.mark.parametrize("fitted", [0, 1])
def test_an_interrupted_fit_goes_on_in_a_renamed_folder(
    run, tmp_path, labelled, monkeypatch, fitted
):
    fit, done = tasks._fit_photo, []

    def interrupted(*arguments):
        done.append(1)
        if len(done) == fitted + 1:
            raise KeyboardInterrupt
        return fit(*arguments)

    monkeypatch.setattr(tasks, "_fit_photo", interrupted)
    run("fit in -o a.lmproj")
    (tmp_path / "in").rename(tmp_path / "renamed")
    if fitted:
        assert all(image.path.exists() for image in workbench.read_labels("a.lmproj").images)
    assert run("fit renamed -o a.lmproj")[0] == 0
    assert [image.path.exists() for image in workbench.read_labels("a.lmproj").images] == [True] * 3


@pytest.mark.parametrize("typo", [2000, 20000, -999])
def test_a_mistyped_coordinate_is_named_and_left_out(run, tmp_path, typo):
    labels = workbench.read_labels(bundled_folder("sample_data") / "synthetic" / "labels.csv")
    few = [0, 1, 55, 87, 93, 129]
    scheme = replace(labels_of({}).scheme, names=tuple("abcdef"), mirror=None, face=False)
    faces = {}
    for path, face in list(labels.faces())[:4]:
        faces[path] = [type(face).of(face.points[few], face.sources[0], face.status)]
    faces[path][0].points[4, 0] = typo
    workbench.write_labels(labels_of(faces, scheme), tmp_path / "t.csv")
    status, said = run("train t.csv -o m.npz")
    assert (status, f"{path.name}: point e at ({typo}," in said) == (1, True)
    assert workbench.load_model(tmp_path / "m.npz").info.face_count == 3


def test_hidden_points_alone_teach_nothing(run, tmp_path, labelled):
    hidden = labelled.with_faces(lambda face: replace(face, hidden=~face.hidden))
    workbench.write_labels(hidden, tmp_path / "t.csv")
    status, said = run("train t.csv -o m.npz")
    assert (status, "every point is marked as hidden" in said) == (1, True)


def test_a_model_that_would_not_load_is_not_written(tmp_path, model):
    broken = replace(model, frame=replace(model.frame, left_anchor=(-900.0, -900.0)))
    with pytest.raises(workbench.WorkbenchError, match="would not load"):
        workbench.save_model(broken, tmp_path / "m.npz")
    assert not list(tmp_path.iterdir())


def test_output_in_a_narrow_encoding(tmp_path, labelled):
    workbench.write_labels(labelled, tmp_path / "t.csv")
    command = [sys.executable, "-c", "from workbench.cli.main import main; main()"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    arguments = ["convert", tmp_path / "t.csv", tmp_path / "Łukasz.csv"]
    ended = subprocess.run([*command, *arguments], env=environment, capture_output=True)
    assert (ended.returncode, b"ukasz.csv" in ended.stdout) == (0, True)


@pytest.mark.parametrize("output", ["set/labels.csv", "set --to pts"])
def test_fit_replaces_its_own_fits_among_the_photos_but_not_a_correction(
    run, portrait_path, output
):
    Path("set").mkdir()
    for name in "ab":
        Path(f"set/{name}.jpg").write_bytes(portrait_path.read_bytes())
    assert run(f"fit set -o {output}")[0] == run(f"fit set -o {output} --force")[0] == 0
    labels = next(path for path in Path("set").iterdir() if path.suffix in (".csv", ".pts"))
    labels.write_text(mine := labels.read_text().replace("fitted", "approved") + "\n")
    assert (run(f"fit set -o {output} --force")[0], labels.read_text()) == (2, mine)
