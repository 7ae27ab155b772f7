import csv
from pathlib import Path

import workbench
from workbench.io.sheets.joining import join_sheet


def p_values(folder):
    table = csv.DictReader(Path(folder, "anova.csv").read_text().splitlines())
    return {row["term"]: float(row["p"]) for row in table if row["p"]}


def check_the_finding(said):
    p = p_values("finding")
    assert p_values("other-order")["habitat"] < 0.05
    assert max(p["size"], p["habitat"]) < 0.05 < min(p["site"], p["habitat:site"])
    assert "habitat is largely confounded with size" in said
    for name in ("groups.svg", "size.svg", "components.svg", "R/analysis.R"):
        assert Path("finding", name).exists()


def test_from_photos_to_the_finding(follow, trunk_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_TRUNK", str(trunk_path))
    check_the_finding(follow("morphometrics.md"))
    (summary,) = csv.DictReader(Path("agreement/summary.csv").read_text().splitlines())
    assert float(summary["repeatability"]) > 0.9


def test_from_digitised_points_to_the_finding(follow):
    study = Path("sample_data/sun-and-shade")
    labels = join_sheet(workbench.read_labels(study / "all-points.tps"), study / "sheet.csv")
    workbench.write_labels(labels, "study.lmproj")
    check_the_finding(follow("morphometrics.md", "5. Ask your question"))
