import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

from workbench.core.shape.geometry import lengths

SHAPES = np.array([[10, 10], [50, 10], [50, 40], [10, 40]]) + np.random.default_rng(0).normal(
    size=(6, 4, 2)
)


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def write_tps(name, shapes, scaled=6):
    records = (
        "LM=4\n"
        + "".join(f"{x} {y}\n" for x, y in shape)
        + f"ID==s{n}\n"
        + "SCALE=0.5\n" * (n < scaled)
        for n, shape in enumerate(shapes)
    )
    Path(name).write_text("".join(records))


def test_measure_tells_scaled_from_unscaled_and_keeps_formulas_text(run):
    write_tps("a.tps", SHAPES, scaled=5)
    Path("m.toml").write_text("[measures]\nspan = { distance = [0, 1] }\n")
    status, said = run("measure a.tps -o out.csv --measures m.toml")
    assert (status, "without a scale" in said, "s5" in said) == (0, True, True)
    table, spans = rows("out.csv"), lengths(SHAPES[:, 0] - SHAPES[:, 1])
    assert list(table[0])[:5] == ["image", "face", "unit", "centroid_size", "span"]
    assert [float(row["span"]) for row in table] == pytest.approx(spans * ([0.5] * 5 + [1]))
    assert [row["unit"] for row in table[4:]] == ["units", "px"]
    assert not table[0]["image"].startswith("=")
    assert run("measure a.tps -o out.csv")[0] == 2


@pytest.mark.parametrize(
    "line",
    [
        "a = { distance = [0, 9] }",
        "a = { angle = [0, 1] }",
        "a = { volume = [0, 1] }",
        'a = { ratio = ["a", "b"] }',
        "image = { distance = [0, 1] }",
        "a = ",
    ],
)
def test_a_faulty_measure_names_its_file(run, line):
    write_tps("a.tps", SHAPES)
    Path("m.toml").write_text(f"[measures]\n{line}\n")
    status, said = run("measure a.tps -o out.csv --measures m.toml")
    assert (status, "m.toml" in said, Path("out.csv").exists()) == (2, True, False)


def test_analyse_and_compare_write_their_tables(run):
    write_tps("a.tps", SHAPES)
    write_tps("b.tps", SHAPES + np.random.default_rng(1).normal(0, 0.1, SHAPES.shape))
    assert run("analyse a.tps -o shapes")[0] == run("compare a.tps b.tps -o both")[0] == 0
    assert list(rows("shapes/aligned.csv")[0])[:4] == ["image", "centroid_size", "x0", "y0"]
    assert list(rows("shapes/scores.csv")[0])[:2] == ["image", "pc1"]
    assert sum(float(row["percent"]) for row in rows("shapes/components.csv")) == pytest.approx(100)
    assert "6 specimens went in" in Path("shapes/report.html").read_text("utf-8")
    assert 0.98 < float(rows("both/summary.csv")[0]["repeatability"]) < 1
    assert run("analyse both/consensus.csv -o again")[0] == 0
    assert run("analyse a.tps -o shapes")[0] == run("compare a.tps a.tps -o same")[0] == 2


def test_a_scale_travels_through_table_project_and_tps(run):
    write_tps("a.tps", SHAPES)
    for line in ("a.tps b.csv", "b.csv c.lmproj", "c.lmproj d.tps"):
        assert run(f"convert {line}")[0] == 0
    assert Path("d.tps").read_text().count("SCALE=0.5") == 6


def test_mosquitoes_and_trilobites(run, real_data):
    Path("data").symlink_to(real_data / "shapes")
    assert run("compare data/mosquito-1.tps data/mosquito-2.tps -o m")[0] == 0
    assert float(rows("m/summary.csv")[0]["repeatability"]) == pytest.approx(0.30, abs=0.005)
    status, said = run("analyse data/trilobites.tps -o t --slide bending")
    assert (status, len(rows("t/scores.csv"))) == (0, 300)
    assert "the 13 without a scale" in said


def test_the_salamanders_give_geomorphs_table(run, real_data):
    for name in ("plethodon.tps", "plethodon-sheet.csv"):
        shutil.copy(real_data / "shapes" / name, name)
    assert (
        run("analyse plethodon.tps -o out --sheet plethodon-sheet.csv --test species*site")[0] == 0
    )
    table = rows("out/anova.csv")
    assert [row["term"] for row in table] == [
        "species",
        "site",
        "species:site",
        "residuals",
        "total",
    ]
    assert [float(row["f"]) for row in table[:3]] == pytest.approx([14.544, 32, 15.352], abs=6e-4)
    squares = [0.029258, 0.064375, 0.030885, 0.072422]
    assert [float(row["ss"]) for row in table[:4]] == pytest.approx(squares, abs=5e-7)


def test_a_test_writes_its_table_and_figures_and_a_later_report_takes_them_away(run):
    write_tps("a.tps", SHAPES)
    Path("s.csv").write_text("id,kind\n" + "".join(f"=s{n},${n % 2}<$\n" for n in range(6)))
    status, said = run("analyse a.tps -o out --sheet s.csv --test size+kind --magnify 4 --for-r")
    assert (status, "residuals" in said, Path("out/R/analysis.R").exists()) == (0, True, True)
    assert list(rows("out/anova.csv")[0]) == ["term", "df", "ss", "r2", "f", "z", "p"]
    assert [row["specimens"] for row in rows("out/groups.csv")] == ["3", "3"]
    assert "$1&lt;$ (n = 3), magnified 4×" in Path("out/groups.svg").read_text("utf-8")
    for name in ("components", "size"):
        assert ">$0&lt;$<" in Path(f"out/{name}.svg").read_text("utf-8")
    assert run("analyse a.tps -o out --force --test kind")[0] == 2
    assert run("analyse a.tps -o out --force --groups kind")[0] == 2
    assert run("analyse a.tps -o out --force")[0] == 0
    assert [*Path("out").glob("anova*"), *Path("out").glob("groups*")] == []
