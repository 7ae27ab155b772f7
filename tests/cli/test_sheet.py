import csv
import shutil
from pathlib import Path

import pytest
import typer

from workbench.cli.main import build_app


def column(path, name):
    return [row[name] for row in csv.DictReader(Path(path).read_text("utf-8").splitlines())]


@pytest.fixture
def study(run, portrait_path):
    for name in "ab":
        shutil.copy(portrait_path, f"{name}.jpg")
    Path("sheet.csv").write_text("Photo;Sex\nb;=m\nA.JPG;f\nc;f\n")


def test_every_command_that_reads_labels_takes_a_sheet():
    commands = typer.main.get_group(build_app()).commands
    lacking = [n for n, c in commands.items() if "sheet" not in {each.name for each in c.params}]
    assert lacking == []


def test_columns_go_into_every_table(run, study):
    status, said = run("fit a.jpg b.jpg -o fits.csv --sheet sheet.csv")
    assert (status, "c (line 4)" in said, column("fits.csv", "sex")) == (0, True, ["f", "'=m"])
    Path("fits.csv").write_text(Path("fits.csv").read_text().replace(",fitted,", ",approved,"))
    Path("more.csv").write_text("image,note\na,young\nb,old\n")
    for line, table, title in (
        ("measure fits.csv -o m.csv", "m.csv", "note"),
        ("convert fits.csv c.csv", "c.csv", "note"),
        ("evaluate fits.csv --report e", "e/faces.csv", "extra:note"),
    ):
        assert run(f"{line} --sheet more.csv")[0] == 0
        assert (column(table, title), column(table, "sex")) == (["young", "old"], ["f", "'=m"])
    assert run("average fits.csv -o means --each note --sheet more.csv --size 32")[0] == 0
    assert column("means/labels.csv", "note") == ["old", "young"]


def test_the_ranking_of_mistakes_has_them(run, portrait_path):
    shutil.copy(portrait_path.parent / "leaves" / "labels.csv", "leaves.csv")
    Path("sheet.csv").write_text("image,tree\nleaf_03,oak\n")
    run("check leaves.csv -o ranks.csv --model none --sheet sheet.csv")
    pairs = zip(column("ranks.csv", "image"), column("ranks.csv", "tree"), strict=True)
    assert {Path(image).name: tree for image, tree in pairs if tree} == {"leaf_03.jpg": "oak"}


def test_a_project_keeps_columns_for_photos_that_are_fitted_later(run, study):
    Path("list.csv").write_text("image,x0,y0\na.jpg,,\nb.jpg,,\n")
    assert run("convert list.csv work.lmproj --sheet sheet.csv")[0] == 0
    assert run("convert work.lmproj copy.lmproj")[0] == 0
    from workbench import read_labels

    assert [each.columns for each in read_labels("copy.lmproj").images] == [
        {"sex": "f"},
        {"sex": "=m"},
    ]


def test_a_sheet_is_never_replaced_and_a_wrong_one_stops_the_work(run, study):
    assert run("fit a.jpg -o sheet.csv --sheet sheet.csv --force")[0] == 2
    Path("other.csv").write_text("image,sex\nz,f\n")
    status, said = run("fit a.jpg -o out.csv --sheet other.csv")
    assert (status, "such as a.jpg" in said, Path("out.csv").exists()) == (2, True, False)
    assert "--sheet" in run("measure sheet.csv -o out.csv")[1]
