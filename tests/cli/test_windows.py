"""What Windows does otherwise, brought about on any system."""

import errno
import ntpath
import os
from pathlib import Path

import pytest

import workbench
from tests.io.formats.samples import kite, labels_of, make_photo, snapshot
from workbench.cli.main import build_app
from workbench.cli.patterns import with_patterns_expanded
from workbench.io.files import portable_name
from workbench.io.output import output

GROUPS = ["con", "NUL", "com1.x", "a:b?", "..", "顔" * 100]


@pytest.fixture(autouse=True)
def labels(run, tmp_path):
    faces = {
        make_photo(tmp_path / "set [1]" / f"{n * 2}.png", (200 + n, 100)): [
            kite(n, extras={"kind": kind})
        ]
        for n, kind in enumerate(GROUPS)
    }
    for name in ("a/t.csv", "b/t.csv"):
        workbench.write_labels(labels_of(faces), name)


def test_patterns_are_expanded_in_order_but_not_in_options():
    def expanded(*words):
        return [Path(w).as_posix() for w in with_patterns_expanded([*words], build_app(words[:1]))]

    photos = [f"set [1]/{n}.png" for n in range(0, 12, 2)]
    assert expanded("fit", "--force", "set [1]/*.png") == ["fit", "--force", *photos]
    assert expanded("window", "**/?.png", "*.jpg") == ["window", *photos[:-1], "*.jpg"]
    assert expanded("train", "a/*.csv", "--terms", "*") == ["train", "a/t.csv", "--terms", "*"]


def test_commands_take_patterns(run, portrait_path):
    Path("p.jpg").write_bytes(portrait_path.read_bytes())
    assert run("fit *.jpg -o t.csv")[0] == run("compare */t.csv -o out")[0] == 0
    assert [image.path.name for image in workbench.read_labels("t.csv").images] == ["p.jpg"]


@pytest.mark.parametrize(
    "line",
    ["compare a/t.csv b/t.csv -o out", "align a/t.csv -o out", "convert a/t.csv y --to yolo"],
)
def test_paths_on_other_drives(run, monkeypatch, line):
    real, on_windows = os.path.relpath, ntpath.relpath

    def relpath(path, start=os.curdir):
        is_within = Path(path).absolute().is_relative_to(Path(start).absolute())
        if is_within and Path(start).absolute() != Path.cwd():
            return real(path, start)
        return on_windows("C:/a", "D:/b")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", relpath)
        assert run(line)[0] == run(f"{line} --force")[0] == 0


def test_any_group_gets_a_picture_under_a_name_that_windows_allows(run):
    assert run("average a/t.csv -o out --each kind --size 20")[0] == 0
    names = {image.path.name for image in workbench.read_labels("out/labels.csv").images}
    assert names == {f"{n}.png" for n in ("con_", "NUL_", "com1_.x", "a_b_", "_", "顔" * 40)}
    assert names == {path.name for path in Path("out").glob("*.png")}


@pytest.mark.parametrize("name", ["control", "bacon", "com10", "a.con"])
def test_other_names_stay(name):
    assert portable_name(name) == name


def test_a_device_is_no_output(run, monkeypatch):
    monkeypatch.setattr(output, "HAS_DEVICE_NAMES", True)
    status, said = run("measure a/t.csv -o aux.csv")
    assert (status, "for a device" in said) == (2, True)


@pytest.mark.parametrize(
    ("method", "name"), [("open", "labels.csv"), ("replace", "4.png"), ("open", "t.csv")]
)
def test_a_file_that_is_open_elsewhere(run, tmp_path, monkeypatch, method, name):
    run("align a/t.csv -o out --size 20")
    before, real = snapshot(tmp_path), getattr(Path, method)

    def denied(path, *arguments, **options):
        if path.name == name:
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, method, denied)
        status, said = run("align a/t.csv -o out --size 30 --force")
    assert status and name in said and "open in another program" in said
    assert snapshot(tmp_path) == before
