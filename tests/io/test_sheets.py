import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from workbench.core.columns import columns_of
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Moment, Source, Status
from workbench.core.scale import Scale
from workbench.core.scheme import Scheme
from workbench.io.clips.names import frame_path
from workbench.io.project.records import project_images, records_of
from workbench.io.sheets import tables
from workbench.io.sheets.joining import join_sheet
from workbench.io.sheets.partners import Target
from workbench.io.sheets.stored import with_cells

FACE = Face.of(np.eye(3, 2), Source.IMPORT, Status.EDITED)
SCHEME = Scheme("three", Scheme.numbered(3))
PHOTOS = Path("/study/photos").absolute()
WANTED = [{"sex": "f", "line": "A"}, {"sex": "m", "line": "B"}, {"sex": "m"}]


def labelled(faces):
    return LabelSet(SCHEME, tuple(LabelledImage(PHOTOS / n, own) for n, own in faces.items()))


def named(*names):
    return labelled(dict.fromkeys(names, (FACE,)))


@pytest.fixture
def join(tmp_path):
    def join(text, labels=None, encoding="utf-8"):
        (path := tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        notes = []
        joined = join_sheet(labels or named("007.jpg", "é 2.jpg", "c.3.JPG"), path, notes.append)
        return [columns_of(face) for _, face in joined.faces()], " ".join(notes)

    return join


@pytest.mark.parametrize(
    "text",
    [
        "image,sex,line\n007.jpg,f,A\né 2.jpg,m,B\nc.3.JPG,m,\n",
        "\ufeffSex;Line;Wing\r\nm;;C.3\r\nm;B;É 2\r\nf;A;7\r\n;;\r\n",
        "Wings, 24\n\nPhoto\tSEX\tline\t\n7.0\t f \tA\t\ne\u0301 2.tif\tm\tB\tsee notes\nc.3\tm",
        "sep=|\nfile|sex|line\nC:\\old\\007.jpg|f|A\nx/é 2.jpg|m|B\nfile|sex|line\n./c.3.jpg|m|",
        '"","sex","line","wing"\n"1","f","A","007"\n"2","m","B","é 2"\n"3","m","","c.3"\n',
        '"wing" "sex" "line"\n"1" "007" "f" "A"\n"2" "é 2" "m" "B"\n"3" "c.3" "m" ""\n',
        "wing,sex,line\ngone,f,C\n007,f,A\né 2,m,B\nc.3,m,\n007,f,A\n",
    ],
)
def test_a_sheet_as_people_save_it_gives_the_same_columns(join, text):
    assert join(text)[0] == WANTED


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings(join, encoding):
    assert join("image,sex,line\n007,f,A\né 2,m,B\nc.3,m,\n", encoding=encoding)[0] == WANTED


def test_rows_and_photos_without_a_partner_are_named(join):
    columns, said = join("image,sex\n007.jpg,f\nlost.jpg,m\n")
    assert columns == [{"sex": "f"}, {}, {}]
    assert "no partner: 1 (lost.jpg (line 3))" in said
    assert "Photos without a row: 2 (é 2.jpg, c.3.JPG)" in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,sex\nx,f\n", "no column holds the photos' names"),
        ("", "no column holds"),
        ("007,f\né 2,m\n", "title"),
        ("image,sex\n007,f\n007.jpg,m\n", "line 3: '007.jpg' is in line 2 too, with another sex"),
        ("image,mass\n007,1,5\n", "decimal commas"),
        ('image,sex\n007,"f\nc.3,m\n', "line 2 is never closed"),
        ("a,b,sex\n007,c.3,f\nc.3,007,m\n", "both a and b"),
        ("image,extra:scale\n007,big\n", "line 2: 'big' is not a scale"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(join, text, cause):
    with pytest.raises(WorkbenchError, match=r"sheet\.csv") as error:
        join(text)
    assert cause in str(error.value)


def test_photos_of_one_name_are_told_apart_by_their_folder_or_not_at_all(join):
    labels = named("a/1.jpg", "b/1.jpg", "b/2.jpg", "b/02.jpg")
    columns, _ = join("image,sex\nb/1.jpg,m\nA\\1,f\n02,x\n2,y\n", labels)
    assert [each["sex"] for each in columns] == ["f", "m", "y", "x"]
    columns, said = join("image,sex\n1.jpg,m\n2.jpg,f\n", labels)
    assert columns == [{}, {}, {"sex": "f"}, {}]
    assert "fit several photos, and need the folder too: 1 (1.jpg" in said


def test_ids_and_subjects_join_and_row_numbers_do_not(join):
    faces = {
        f"p{n}.jpg": (replace(FACE, extras={"id": str(n)}, subject="Ann" if n < 3 else "Bo"),)
        for n in (1, 2, 3)
    }
    columns, _ = join("row,ID,sex\n1,3,m\n2,1,f\n3,2,x\n", labelled(faces))
    assert [each["sex"] for each in columns] == ["f", "x", "m"]
    columns, _ = join("person,age\nann,2\nBo,2\n", labelled(faces))
    assert [each["age"] for each in columns] == ["2"] * 3


def test_ids_that_look_like_the_names_of_other_photos_never_shift_the_rows(join):
    labels = labelled({f"{n + 1}.jpg": (replace(FACE, extras={"id": str(n)}),) for n in range(3)})
    for text in (
        "id,sex\n0,a\n1,b\n2,c",
        "id,sex\n1,a\n2,b\n3,c",
        "n,w,sex\n1,1.jpg,a\n0,2.jpg,b\n2,,c",
    ):
        assert [each.get("sex") for each in join(text, labels)[0][:2]] == ["a", "b"]
    with pytest.raises(WorkbenchError, match="names or their IDs"):
        join("id,sex\n1,a\n2,b\n", labels)


def test_the_faces_of_a_photo_and_the_tracks_of_a_clip(join):
    frames = {
        frame_path(Path("talk.mp4"), n): tuple(replace(FACE, moment=Moment(n, 0, t)) for t in "ab")
        for n in range(2)
    }
    labels = labelled({"pair.jpg": (FACE, FACE), **frames})
    text = "image,face,track,sex\npair.jpg,1,,f\ntalk.mp4,,a,m\ntalk,,B,x\n"
    columns, said = join(text, labels)
    assert [each.get("sex") for each in columns] == [None, "f", "m", "x", "m", "x"]
    assert "pair.jpg (1 of 2)" in said
    with pytest.raises(WorkbenchError, match="counts from 0"):
        join("image,face,sex\npair.jpg,1,f\npair.jpg,2,m\n", labels)
    assert join("image,face\n007,12\n")[0][0] == {"face": "12"}


def test_names_that_are_ours_are_kept_apart(join):
    columns, said = join("image,Status,scale,extra:scale,subject\n007,ill,5,8 px/mm,Ann\n")
    wanted = {"status_column": "ill", "scale_column": "5", "scale": "0.125", "unit": "mm"}
    assert columns[0] == wanted | {"subject": "Ann"}
    assert "Status is kept as status_column" in said


def test_a_workbook_is_read_as_it_is_shown(tmp_path, monkeypatch):
    book, path = openpyxl.Workbook(), tmp_path / "sheet.xlsx"
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet("Wings")
    for row in (["Wings of 2024"], [], [None, "ID", "Mass", "Caught", "Wild"]):
        sheet.append(row)
    sheet.append([None, 7, 0.1 + 0.2, datetime(2024, 5, 1), True, "a note"])
    book.save(path)
    joined = join_sheet(named("007.jpg"), path)
    assert joined.images[0].faces[0].extras == {
        "mass": "0.3",
        "caught": "2024-05-01",
        "wild": "TRUE",
    }
    monkeypatch.setattr(tables, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(WorkbenchError, match="limit"):
        join_sheet(named("007.jpg"), path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("other", "")
    with pytest.raises(WorkbenchError, match=r"sheet\.xlsx: is damaged"):
        join_sheet(named("007.jpg"), path)


def test_a_photo_keeps_columns_for_faces_to_come_and_one_face_can_lose_them():
    def after(records, cells):
        new = with_cells(records, cells)
        return [(image, file, new.get(image, labels)) for image, file, labels in records]

    def shown(records):
        return [columns_of(face) for image in project_images(records) for face in image.faces]

    photo, cells = PHOTOS / "a.jpg", {"sex": "f", "subject": "Ann", "scale": "2", "unit": "mm"}
    ((image, file, labels),) = after(
        [*records_of([LabelledImage(photo, ())])], {Target(photo): cells}
    )
    assert labels.scale == Scale(2, "mm")
    records = [(image, file, replace(labels, faces=(FACE, FACE), scale=None))]
    assert shown(records) == [{"sex": "f", "subject": "Ann"}] * 2
    records = after(records, {Target(photo, 0): {"sex": "", "subject": "Bo"}})
    assert shown(records) == [{"subject": "Bo"}, {"sex": "f", "subject": "Ann"}]
    assert shown(after(records, {Target(photo): {"sex": "m", "subject": ""}})) == [{"sex": "m"}] * 2
