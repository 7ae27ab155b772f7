"""What holds for every command."""

import pytest

from tests.evaluation.made_up import leaves
from tests.io.formats.samples import make_photo, snapshot
from workbench.io.formats import write_labels


@pytest.fixture(autouse=True)
def labels(tmp_path):
    labels = leaves(tmp_path, 4)
    for name in ("leaves.csv", "leaves.lmproj"):
        write_labels(labels, tmp_path / name)
    (tmp_path / "bare.csv").write_text("image,x0,y0,x1,y1,x2,y2\nleaf0.png,1,2,30,4,5,60\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("convert leaves.csv ./leaves.csv --force", "also the input"),
        ("convert leaves.lmproj leaves.lmproj --force", "also the input"),
        ("fit leaves.csv -o leaves.csv --force", "also the input"),
        ("fit leaf0.png --anchors-from leaves.csv -o leaves.csv --force", "also the input"),
        ("convert leaves.csv leaves.csv/out.csv", "cannot be written"),
        ("train leaves.csv -o leaves.csv/out.npz", "cannot be written"),
        ("check leaves.csv -o leaves.csv/out.csv", "cannot be written"),
        (f"convert leaves.csv {'long' * 100}.csv", "cannot be written"),
        ("train leaves.csv -o out.npz --scheme absent", "bundled scheme"),
        ("check leaves.csv --scheme absent", "bundled scheme"),
        ("train leaves.csv -o out.npz --base absent", "no such model"),
        ("check leaves.csv --model absent", "no such model"),
        ("fit leaves.csv --anchors-from leaves.csv -o out.csv", "not faces"),
        ("fit bare.csv --anchors-from bare.csv -o out.csv", "which of its 3 points"),
        ("convert leaves.csv out.csv --scheme ibug68", "ibug68 has 68"),
        ("evaluate leaves.csv --model ibug68", "ibug68 has 68"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(run, tmp_path, line, cause):
    before = snapshot(tmp_path)
    status, said = run(line)
    assert status == 2 and cause in said and snapshot(tmp_path) == before


@pytest.mark.parametrize("line", ["convert leaves.lmproj out.csv", "check leaves.lmproj"])
def test_a_photo_that_changed_under_its_labels_is_named(run, tmp_path, line):
    make_photo(tmp_path / "leaf2.png")
    said = run(line)[1]
    assert said.count("has changed") == said.count("leaf2.png has changed") == 1
