"""The native table, as spreadsheets and people save it."""

import csv

import pytest
from numpy.testing import assert_allclose

from tests.io.formats.samples import KITE, kite, labels_of, make_photo, only_face
from workbench.core.errors import WorkbenchError
from workbench.io.formats import read_labels, write_labels

HEADER, ROW = "image,subject,x0,y0,x1,y1", "in/a.png,ann,20.5,10.25,1150.125,30"


def semicolons(text):
    return text.replace(",", ";").replace(".", ",").replace("a,png", "a.png")


@pytest.mark.parametrize(
    "text",
    [
        semicolons(f"{HEADER}\n{ROW}\n"),
        semicolons(f"{HEADER}\n{ROW}\n").replace(";", "\t"),
        semicolons(f"sep=,\n{HEADER}\n{ROW}\n").replace("1150", "1.150"),
        f"{HEADER}\n{ROW}\n".replace(",", ";"),
        f"{HEADER}\n{ROW}\n".replace(",", "\t"),
        f"{HEADER}\n{ROW}\n".replace(",", " , "),
        f"\ufeff{HEADER}\r\n{ROW}\r\n",
        f"{HEADER}\r{ROW}",
        f" Image ,SUBJECT,X 0,y_0, X1,Y1\n{ROW}\n",
        f'"Image landmarks, batch 2",,,,,\n\n{HEADER}\n{ROW}\n',
        f"{HEADER}\n\n,,,,,\n{ROW}\n , ,,,,\n\n",
        f",notes,{HEADER},,\n1,fine,{ROW},,\n",
        f"{HEADER}\n{ROW}\n{HEADER}\n",
        f"{HEADER}\n,,px,px,px,px\n{ROW}\nTotal,,20.5,10.25,1150.125,30\n",
        semicolons(f"{HEADER}\n{ROW}\n").replace("1150", "1\u00a0150"),
        f"{HEADER}\n{ROW}\n".replace("/", "\\"),
        'image,subject,x0,y0,x1,y1\n"in/a.png","ann","20,5","10,25","1150,125","30"\n',
        'image,subject,x0,y0,x1,y1\nin/a.png,ann,20.5,10.25,"1,150.125",30\n',
        "y1,x1,y0,x0,subject,image\n30,1150.125,10.25,20.5,ann,in/a.png\n",
        f"image,subject,x1,y1,x2,y2\n{ROW}\n",
        f"image,subject,x0 (px),y0 (px),x1 [pixels],y1 [pixels]\n{ROW}\n",
        f"{HEADER}\n{ROW}\n\nExported on 1/2/2024\nChecked by Ann.,,,,,\n",
        f"{HEADER}\n{ROW}\n".replace("in/a.png", "IN\\A.PNG"),
    ],
)
def test_reads_like_a_clean_table(tmp_path, text):
    photo = make_photo(tmp_path / "in" / "a.png")
    (tmp_path / "t.csv").write_bytes(text.encode())
    labels = read_labels(tmp_path / "t.csv")
    assert [image.path for image in labels.images] == [photo]
    assert_allclose(only_face(labels).points, [[20.5, 10.25], [1150.125, 30]])
    assert only_face(labels).subject == "ann"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}\na.png,ann,20,5,10,25,150,5,30,0\n", "line 2: .*decimal commas"),
        (f'{HEADER}\na.png,ann,20,10,"1,150",30\n', "line 2: '1,150' may have decimals or thou"),
        (semicolons(HEADER) + "\na.png;ann;20,5;10;1.150;30\n", "line 2: '1.150' may have"),
        (f"{HEADER}\n{ROW}\n\na.png,ann,20,10\n", "line 4: the row ends after 4 of 6"),
        (f"{HEADER}\na.png,ann,20,,1,1\n", "line 2: point 0 has only one"),
        (f"{HEADER}\na.png,ann,inf,1,1,1\n", "line 2: 'inf' is past the limit"),
        (f"{HEADER}\n,ann,1,1,1,1\n", "line 2: the image cell is empty"),
        (f"{HEADER},hidden\n{ROW},no\n", "line 2: 'no' is not a number; .* column hidden"),
        (f"{HEADER}\n{ROW}\nmy photo.png\n", "line 3: the row ends after 1 of 6"),
        (f"{HEADER},status\n{ROW},done\n", "line 2: the status 'done' is none of"),
        (f'{HEADER},note\n{ROW},"wide\n{ROW},\n', "line 3: a quotation mark .* never closed"),
        ("image,x0,y0,x2,y2\n", "line 1: the column x1 is missing"),
        ("image,x0,y0,x0,y0\n", "line 1: two columns are named x0"),
        ("size,x0,y0\n5,1,1\n", "line 2: no column names the photos"),
    ],
)
def test_ambiguous_and_broken_tables_name_line_and_cause(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(WorkbenchError, match=rf"t\.csv, {message}"):
        read_labels(tmp_path / "t.csv")


def test_accents_as_macos_stores_them_find_the_same_photo_and_subject(tmp_path):
    photo = make_photo(tmp_path / "\u00e9.png")
    (tmp_path / "t.csv").write_text(f"{HEADER}\ne\u0301.png,Zoe\u0308,1,1,2,2\n", "utf-8")
    ((path, face),) = read_labels(tmp_path / "t.csv").faces()
    assert (path, face.subject) == (photo, "Zo\u00eb")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("été", "cp1252"),
        ("ÉÉÉÉ", "cp1252"),
        ("Иван", "utf-8"),
        ("Иван", "utf-16"),
        ("20°", "utf-8"),
    ],
)
def test_encodings(tmp_path, name, encoding):
    (tmp_path / "t.csv").write_text(f"image,x0,y0\n{name}.png,1,2\n", encoding=encoding)
    assert read_labels(tmp_path / "t.csv").images[0].path.name == f"{name}.png"


def test_no_cell_is_a_formula_and_paths_stay_true_for_other_programs(tmp_path):
    photo = make_photo(tmp_path / "=1+1.jpg")
    face = kite(subject="@SUM(A1)", extras={"id": "+1", "comment": "\t=2"}, confidence=0.5)
    write_labels(labels_of({photo: [face]}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert not [cell for cell in row.values() if cell.startswith(tuple("=+-@\t"))]
    assert (tmp_path / row["image"]).samefile(photo)
    assert (row["x0"], row["face"], float(row["confidence"])) == ("40.25", "0", 0.5)


def test_the_largest_and_the_finest_coordinates_keep_six_decimals(tmp_path):
    points = KITE.copy()
    points[:2] = [[9_999_999.123456, -1234.000001], [0.000001, 0]]
    write_labels(labels_of({tmp_path / "a.png": [kite(points=points)]}), tmp_path / "t.csv")
    assert only_face(read_labels(tmp_path / "t.csv")).points[:2].tolist() == points[:2].tolist()
