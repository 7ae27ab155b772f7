import csv
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

from tests.evaluation.made_up import changed, points_of
from tests.file_names import allowed
from workbench.core.labels import LabelSet
from workbench.core.pyramid import Pyramid
from workbench.evaluation.cutouts import OUTSIDE_GREY, cut
from workbench.evaluation.report import write_report
from workbench.evaluation.report.tables import csv_text
from workbench.evaluation.runner import Trial, evaluate
from workbench.evaluation.summary import sections_of

AWKWARD = allowed("<blink>&'\"$x$.png")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.fixture(scope="module")
def reported(model, labels, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    awkward = shutil.copy(labels.images[1].path, folder / AWKWARD)
    few = LabelSet(labels.scheme, labels.images[:3])
    few = changed(few, 1, awkward, points=points_of(labels, 1) + 4)
    evaluation = evaluate(model, changed(few, 2, folder / "absent.png"), [Trial(), Trial("hough")])
    return evaluation, write_report(evaluation, sections_of(evaluation), folder / "new" / "out")


def test_the_page_stands_alone_and_keeps_names_as_text(reported):
    page = Page(reported[1])
    assert page.tags.count("img") == 5  # the curves, and two plots for each method
    assert page.tags.count("figure") == 6
    assert all(address.startswith("data:image/") for address in page.addresses)
    assert not {"script", "link", "blink"} & set(page.tags)
    names = [text for text in page.texts if text in ("absent.png", AWKWARD, "person0_0.png")]
    assert names == ["absent.png", AWKWARD, "person0_0.png"] * 2


def test_the_tables_hold_the_numbers(reported):
    evaluation, page = reported
    errors = evaluation.runs[1].errors
    faces = [row for row in rows(page.with_name("faces.csv")) if row["method"] == "hough"]
    assert [row["found"] for row in faces] == ["yes", "yes", "no"]
    assert faces[1]["image"].endswith(AWKWARD)
    assert float(faces[1]["error (% of anchor distance)"]) == pytest.approx(errors[1], abs=1e-4)
    mean = next(
        row
        for row in rows(page.with_name("summary.csv"))
        if (row["method"], row["measure"]) == ("hough", "Mean error")
    )
    assert float(mean["value"]) == pytest.approx(errors[:2].mean(), abs=1e-4)
    assert len(rows(page.with_name("points.csv"))) == 2 * 68


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_report_of_nothing_but_failures(model, labels, tmp_path):
    lost = changed(LabelSet(labels.scheme, labels.images[:1]), 0, tmp_path / "absent.png")
    evaluation = evaluate(model, lost)
    page = Page(write_report(evaluation, sections_of(evaluation), tmp_path))
    assert "100.0" in page.texts
    assert "nan" not in page.texts


def test_cells_are_never_formulas():
    assert csv_text([["=1+1", 100, 0, 0.25, np.nan]]) == "'=1+1,100,0,0.25,\n"


def test_a_cutout_is_registered_with_its_photo():
    image = np.zeros((60, 90), np.uint8)
    image[20, 70] = 255
    cutout = cut(Pyramid(image), np.array([74.0, 18.0]), 40 * np.exp(0.3j), 120)
    bright = np.where(cutout.pixels[..., 0] == OUTSIDE_GREY, 0, cutout.pixels[..., 0])
    centre = [np.average(axis, weights=bright) for axis in np.indices(bright.shape)[::-1]]
    assert centre == pytest.approx(cutout.place(np.array([70.0, 20.0])), abs=0.2)
    assert (cutout.pixels[60, -1] == OUTSIDE_GREY).all()
