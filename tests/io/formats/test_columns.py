"""A table's columns beside x and y: names, depths, scales, and the user's own."""

import csv

import pytest

from tests.io.formats.samples import make_photo, only_face, target_for, write_sample
from workbench.core.errors import WorkbenchError
from workbench.core.scale import Scale
from workbench.io.formats import FORMATS, read_labels, write_labels

TITLES, NUMBERS = "x0,y0,x1,y1", "20,10,150,30"


@pytest.fixture
def notes():
    return []


@pytest.fixture
def read(tmp_path, notes):
    def read(*lines):
        make_photo(tmp_path / "a.png")
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_labels(tmp_path / "t.csv", on_note=notes.append)

    return read


@pytest.mark.parametrize("format", [name for name, each in FORMATS.items() if each.plan])
def test_own_columns_are_kept_or_named_by_every_export(read, tmp_path, format):
    labels = read(f"image,Sex,line,{TITLES}", f"a.png,f,7,{NUMBERS}")
    target = target_for(FORMATS[format], tmp_path / "to")
    said = write_labels(labels, target, format)
    if format in ("csv", "project", "crops"):
        assert only_face(read_labels(target)).extras == {"sex": "f", "line": "7"}
    else:
        assert "Your own columns are not kept: sex, line." in said


def test_own_columns_keep_their_titles_where_those_are_free(read, tmp_path):
    titles = "sex,note,note,=1+1,frame,time,success,id,extra:status,extra:x7"
    labels = read(f"image,{titles},{TITLES}", f"a.png,f,a,b,c,3,noon,0,7,old,d,{NUMBERS}")
    write_labels(labels, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["sex"], row["'=1+1"], row["extra:time"], row["extra:id"]) == ("f", "c", "noon", "7")
    assert len(only_face(labels).extras) == 10
    assert only_face(read_labels(tmp_path / "out.csv")).extras == only_face(labels).extras


def test_a_tool_s_many_results_give_way_to_the_user_s_column(read, notes):
    results = [f"eye_lmk_x_{number}" for number in range(200)]
    titles = f"image,confidence,success,{','.join(results)},sex,{TITLES}"
    assert only_face(read(titles, f"a.png,1,1,{'5,' * 200}f,{NUMBERS}")).extras == {"sex": "f"}
    assert "left out: eye_lmk_x_0," in notes[0]


@pytest.mark.parametrize(
    ("titles", "row"),
    [
        ("Flügel", "{name}"),
        ("subject", "{name}"),
        ("weight,wing", "1.5,{name}"),
        (",wing", "{number},{name}"),
        ("sex,wing", "f,{name}"),
        ("extra:scale,wing", "{number}.5 mm,{name}"),
    ],
)
@pytest.mark.parametrize("has_photos", [False, True])
def test_a_column_of_text_names_the_specimens(read, tmp_path, titles, row, has_photos):
    names = ["w1", "w.2"]
    photos = [make_photo(tmp_path / f"{name}.jpg") for name in names if has_photos]
    rows = (f"{row.format(name=name, number=n)},{NUMBERS}" for n, name in enumerate(names))
    labels = read(f"{titles},{TITLES}", *rows)
    assert [path for path, _ in labels.faces()] == (photos or [tmp_path / name for name in names])
    write_labels(labels, tmp_path / "out.tps")
    text = (tmp_path / "out.tps").read_text()
    assert "ID=w.2" in text and ("20.000000 10.000000" in text) != has_photos


def test_the_column_whose_photos_exist_comes_before_any_other(read, tmp_path):
    labels = read(f"id,site,wing,{TITLES}", f"1,north,a,{NUMBERS}", f"2,south,a,{NUMBERS}")
    assert [path for path, _ in labels.faces()] == [tmp_path / "a.png"] * 2


@pytest.mark.parametrize(
    "titles",
    [
        "x0,y0,z0,x1,y1,z1",
        "X1,Y1,Z1,X2,Y2,Z2",
        "a.x,a.y,a.z,b.x,b.y,b.z",
        "1X,1Y,1Z,2X,2Y,2Z",
        "X_0,Y_0,Z_0,X_1,Y_1,Z_1",
    ],
)
def test_a_depth_is_refused_unless_it_is_flat(read, titles):
    with pytest.raises(WorkbenchError, match="line 2: these are 3-D"):
        read(f"image,{titles}", "a.png,20,10,0,150,30,4")
    face = only_face(read(f"image,{titles}", "a.png,20,10,0,150,30,"))
    assert (face.points.tolist(), face.extras) == ([[20, 10], [150, 30]], {})


@pytest.mark.parametrize("typed", ["0.125 mm", "0,125mm", "0.125 mm/px", "8 px/mm"])
def test_a_scale_with_its_unit(read, tmp_path, typed):
    table = read(f"image,extra:scale,{TITLES}", f'a.png,"{typed}",{NUMBERS}')
    for labels in (table, read_labels(write_sample(tmp_path, "tps", "0.0125", typed))):
        assert Scale.of(only_face(labels)) == Scale(0.125, "mm")
    write_labels(table, tmp_path / "out.tps")
    assert "SCALE=0.125\n" in (tmp_path / "out.tps").read_text()


@pytest.mark.parametrize("typed", ["about 3", "1:10", "-2"])
def test_what_is_no_scale_is_named(read, typed):
    with pytest.raises(WorkbenchError, match=f"line 2: '{typed}' is not a scale"):
        read(f"image,extra:scale,{TITLES}", f"a.png,{typed},{NUMBERS}")


def test_a_column_that_is_only_named_scale_is_mentioned(read, notes):
    face = only_face(read(f"image,Scale,{TITLES}", f"a.png,0.125 mm,{NUMBERS}"))
    assert face.extras == {"scale_column": "0.125 mm"}
    assert "title it extra:scale" in notes[0]
