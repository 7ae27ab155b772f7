import csv
from pathlib import Path

import workbench


def test_from_a_clip_to_the_report(follow):
    follow("examination.md")
    page = Path("report/signing-Track-0-report.html").read_text("utf-8")
    for text in ("P-017", "six weeks", "Blinks a minute", "Left over right", "0 of 51"):
        assert text in page
    assert "image/jpeg" not in page
    assert "image/png" not in page
    rows = list(csv.DictReader(Path("report/series.csv").read_text().splitlines()))
    moved = [float(row["subject_left_mouth_excursion"]) for row in rows]
    assert (len(moved), moved[0], max(moved) > 0) == (51, 0, True)

    Path("visit.lmproj").rename("work.lmproj")  # so that the clip is tracked only once
    follow("video.md")
    assert len(workbench.open_clip("points.mp4")) == 51
