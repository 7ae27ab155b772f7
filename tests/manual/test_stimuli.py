import csv
from pathlib import Path

from PIL import Image


def test_the_worked_stimuli_differ_as_the_page_says(follow):
    assert "Wrote 40 pictures to pairs. 20 faces went in" in follow("stimuli.md")
    assert sorted(path.name for path in Path("prototypes").glob("*.png")) == [
        "female.png",
        "male.png",
    ]
    assert len(list(Path("continuum").glob("*.png"))) == 5
    with Image.open("pairs/synthetic_01_minus50.png") as picture:
        assert picture.size == (300, 400)
    rows = list(csv.DictReader(Path("check.csv").read_text("utf-8-sig").splitlines()))
    assert [row["percent"] for row in rows] == ["-50", "50"] * 20
    widths = [float(row["jaw_width"]) for row in rows]
    assert all(less < more for less, more in zip(widths[::2], widths[1::2], strict=True))
