import re

import pytest

from tests.evaluation.made_up import changed, leaves, portraits
from workbench.evaluation.runner import Trial, evaluate
from workbench.io.formats import write_labels


@pytest.fixture
def labels(tmp_path, model, portrait):
    labels = portraits(tmp_path, model, portrait, 2)
    write_labels(labels, tmp_path / "faces.csv")
    return labels


def test_it_prints_each_method_with_its_divisor(run, labels, model):
    status, text = run("evaluate faces.csv --methods Hough,combined --anchors auto")
    trials = [Trial("hough", automatic=True), Trial(automatic=True)]
    means = [f"{each.errors.mean():.2f}" for each in evaluate(model, labels, trials).runs]
    assert status == 0
    assert "ibug68 on 2 faces, with automatic anchors" in text
    assert re.search(rf"Mean error +% of anchor distance +{means[0]} +\S+ +{means[1]}", text)
    assert "hough, after each stage" in text


def test_a_report_replaces_nothing_unasked_and_never_the_labels(run, labels, tmp_path):
    (tmp_path / "out").mkdir()
    page = tmp_path / "out" / "report.html"
    page.write_text("mine")
    assert (
        run("evaluate faces.csv --report out")[0]
        == run("evaluate faces.csv --report . --force")[0]
        == 2
    )
    assert page.read_text() == "mine"
    assert run("evaluate faces.csv --report out --force")[0] == 0
    assert "Cumulative error" in page.read_text(encoding="utf-8")


def test_an_unreadable_image_is_named_and_the_rest_is_measured(run, labels, tmp_path):
    write_labels(changed(labels, 0, tmp_path / "[red]gone.png"), tmp_path / "some.csv")
    status, text = run("evaluate some.csv")
    assert status == 1
    assert "[red]gone.png" in text
    assert re.search(r"Failures above 8 +% of faces +50.0", text)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("faces.csv --methods magic", "no method 'magic'"),
        ("faces.csv --methods ,", "at least one method"),
        ("faces.csv --threshold 0", "above 0"),
        ("leaves.csv", "8 points a face"),
        ("faces.csv --model absent", "no such model"),
        ("faces.csv --report faces.csv/out", "cannot be written"),
        ("absent.csv", "does not exist"),
    ],
)
def test_wrong_calls(run, labels, tmp_path, line, cause):
    write_labels(leaves(tmp_path, 1), tmp_path / "leaves.csv")
    status, text = run(f"evaluate {line}")
    assert status == 2
    assert cause in text
