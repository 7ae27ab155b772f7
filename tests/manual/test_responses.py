import csv
import runpy
import sys
from pathlib import Path

import pytest

import workbench
from tests.made_up_maps import apart


def test_from_pytorch_to_the_report(follow, monkeypatch, tmp_path):
    pytest.importorskip("torch")
    labels = Path("sample_data/synthetic/labels.csv")
    labels.write_text("".join(labels.read_text("utf-8").splitlines(True)[:3]), "utf-8")
    for photo in sorted(labels.parent.glob("*.jpg"))[2:]:
        photo.unlink()
    monkeypatch.syspath_prepend(tmp_path)
    follow("responses.md")
    del sys.modules["my_network"]
    rows = csv.DictReader(Path("report/summary.csv").read_text("utf-8-sig").splitlines())
    errors = {
        row["method"]: float(row["value"])
        for row in rows
        if (row["measure"], row["unit"]) == ("Mean error", "% of anchor distance")
    }
    assert errors["combined"] < 1 < 5 < errors["peaks"]
    (_, true), _ = workbench.read_labels(labels).faces()
    assert apart(runpy.run_path("vote.py")["fit"].points, true.points) < 1
