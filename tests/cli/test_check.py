import csv

import pytest

from tests.evaluation.made_up import changed, leaves, points_of, portraits
from workbench.io.formats import write_labels


def test_the_wrong_face_comes_first_with_its_reason(run, tmp_path, model, portrait):
    labels = portraits(tmp_path, model, portrait, 4)
    swapped = points_of(labels, 2)[list(labels.scheme.mirror)]
    write_labels(changed(labels, 2, points=swapped), tmp_path / "faces.csv")
    status, text = run("check faces.csv --top 2 -o new/ranking.csv")
    headline, _, _, first, second = text.splitlines()[:5]
    assert status == 0
    assert headline == "1 likely mistake among 4 faces, checked with the model ibug68."
    assert first.endswith("person1_2.png  left and right are swapped on the whole face")
    assert second.endswith("probably right")
    rows = csv.DictReader((tmp_path / "new" / "ranking.csv").read_text().splitlines())
    assert [row["likely"] for row in rows] == ["yes", "no", "no", "no"]
    assert "checked against each other" in run("check faces.csv --model none")[1]


def test_a_lost_photo_is_named_and_the_rest_is_checked(run, tmp_path):
    write_labels(leaves(tmp_path, 6), tmp_path / "leaves.csv")
    (tmp_path / "leaf3.png").unlink()
    status, text = run("check leaves.csv")
    assert status == 1
    assert text.startswith("0 likely mistakes among 6 objects")
    assert "leaf3.png" in text


@pytest.mark.parametrize("output", ["leaves.csv --force", "leaf0.png --force", "old.csv"])
def test_the_ranking_replaces_no_labels_photo_or_other_file(run, tmp_path, output):
    write_labels(leaves(tmp_path, 2), tmp_path / "leaves.csv")
    (tmp_path / "old.csv").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(f"check leaves.csv -o {output}")[0] == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
