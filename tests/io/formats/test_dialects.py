"""The ways in which other programs write what is one format to us."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.io.formats.samples import POINTS, SAMPLES, make_photo, only_face, write_sample
from workbench.core.errors import WorkbenchError
from workbench.io.formats import FORMATS, Convention, read_labels, write_labels

NUMBERS = "20,10,150,30,80,90"


def read(folder, name, text, **options):
    make_photo(folder / "photo.png")
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return read_labels(folder / name, **options)


@pytest.mark.parametrize(
    ("titles", "names"),
    [
        ("nose_x,nose_y,apex_x,apex_y,body_x,body_y", ("nose", "apex", "body")),
        ("noseX,noseY,apexX,apexY,bodyX,bodyY", ("nose", "apex", "body")),
        ("x.nose,y.nose,x.apex,y.apex,x.body,y.body", ("nose", "apex", "body")),
        ("left eye (x),left eye (y),X tip,Y tip,c-x [px],c-y [px]", ("left eye", "tip", "c")),
        ("lm1_x,lm1_y,lm2_x,lm2_y,lm3_x,lm3_y", ("0", "1", "2")),
        ("1X,1Y,2X,2Y,3X,3Y", ("0", "1", "2")),
        ("point_x_0,point_y_0,point_x_1,point_y_1,point_x_2,point_y_2", ("0", "1", "2")),
    ],
)
def test_columns_pair_up_by_name(tmp_path, titles, names):
    labels = read(tmp_path, "t.csv", f"bbox_x,bbox_y,{titles},picture\n1,2,{NUMBERS},photo.png\n")
    assert labels.scheme.names == names
    assert_allclose(only_face(labels).points, POINTS)


@pytest.mark.parametrize(
    "text",
    [
        # py-feat, with a photo that has no face
        ",FaceRectX,FaceRectY,x_0,x_1,x_2,y_0,y_1,y_2,input,frame\n0,1,2,20,150,80,10,30,90,photo.png,0\n"
        "1,,,,,,,,,other.png,1\n",
        # ml-morph's predictions
        f"id,box_id,box_top,X0,Y0,X1,Y1,X2,Y2\nphoto.png,0,5,{NUMBERS}\n",
        # R's row names, and a name without its suffix
        f'"","specimen","X1","Y1","X2","Y2","X3","Y3"\n"1","photo",{NUMBERS}\n',
        # DeepLabCut on Windows, before it split the paths
        "scorer,a,a,a,a,a,a\nbodyparts,p,p,q,q,r,r\ncoords,x,y,x,y,x,y\n"
        f"labeled-data\\v1\\photo.png,{NUMBERS}\n",
        # DeepLabCut's predictions
        "scorer,a,a,a,a,a,a,a,a,a\nbodyparts,p,p,p,q,q,q,r,r,r\ncoords"
        + ",x,y,likelihood" * 3
        + "\nphoto.png,20,10,0.9,150,30,0.9,80,90,0.9\n",
    ],
    ids=["py-feat", "ml-morph", "R", "DeepLabCut", "predictions"],
)
def test_tables_of_other_programs(tmp_path, text):
    ((photo, face),) = read(tmp_path, "t.csv", text).faces()
    assert photo == tmp_path / "photo.png"
    assert_allclose(face.points, POINTS)


@pytest.mark.parametrize(("score", "confidence"), [("0.8", 0.8), ("1.0", None)])
def test_a_coco_annotation_with_a_score_is_a_prediction(tmp_path, score, confidence):
    path = write_sample(tmp_path, "coco", '"image_id"', f'"score": {score}, "image_id"')
    face = only_face(read_labels(path))
    assert (face.confidence, face.is_truth) == (confidence, confidence is None)


@pytest.mark.parametrize("format", ["csv", "tps", "dlib", "coco", "cvat", "deeplabcut"])
def test_a_photo_s_name_may_lack_its_suffix(tmp_path, format):
    labels = read_labels(write_sample(tmp_path, format, "photo.png", "photo"))
    assert [photo for photo, _ in labels.faces()] == [tmp_path / "photo.png"]


@pytest.mark.parametrize("format", ["csv", "pts", "dlib", "coco", "labelme", "stereomorph"])
def test_labels_of_absent_photos_are_kept_and_mentioned(tmp_path, format):
    path, notes = write_sample(tmp_path, format), []
    read_labels(path, on_note=notes.append)
    assert not notes
    (tmp_path / "photo.png").unlink()
    assert read_labels(path, on_note=notes.append).face_count == 1
    assert ["1 file that cannot be found: photo." in note for note in notes] == [True]


def test_frames_of_a_video_are_not_faces_of_one_photo(tmp_path):
    text = "frame,confidence,x_0,x_1,y_0,y_1\n1,0.9,20,50,10,30\n2,0.9,21,51,10,30\n"
    with pytest.raises(WorkbenchError, match="line 3: the rows are frames of a video"):
        read(tmp_path, "photo.csv", text)


def test_a_photo_named_mean_is_no_total(tmp_path):
    make_photo(tmp_path / "mean.png")
    notes, rows = [], "".join(f"{name},{NUMBERS}\n" for name in ("photo", "mean", "Total"))
    labels = read(tmp_path, "t.csv", f"image,x0,y0,x1,y1,x2,y2\n{rows}", on_note=notes.append)
    assert [photo.name for photo, _ in labels.faces()] == ["photo.png", "mean.png"]
    assert ["line 4: 'Total'" in note for note in notes] == [True]


def test_several_animals_go_into_a_deeplabcut_project_and_back(tmp_path):
    labels = read(
        tmp_path, "t.csv", "image,a_x,a_y,b_x,b_y\nphoto.png,1,2,30,40\nphoto.png,5,6,,\n"
    )
    table = tmp_path / "project/labeled-data/v1/CollectedData_ann.csv"
    write_labels(labels, table, "deeplabcut")
    assert table.read_text().splitlines() == [
        "scorer,,," + ",".join(["ann"] * 8),
        "individuals,,," + ",".join(["individual1"] * 4 + ["individual2"] * 4),
        "bodyparts,,,a,a,b,b,a,a,b,b",
        "coords,,,x,y,x,y,x,y,x,y",
        "labeled-data,v1,photo.png,1,2,30,40,5,6,,",
    ]
    (image,) = read_labels(table).images
    assert (image.path, len(image.faces)) == (table.with_name("photo.png"), 2)
    assert image.path.is_file()


@pytest.mark.parametrize("count", [4, 5, 6, 17, 68])
@pytest.mark.parametrize(("width", "spare"), [(2, []), (3, []), (3, [0.87]), (2, [0.87])])
def test_yolo_rows_of_any_layout(tmp_path, count, width, spare):
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    points = np.column_stack([0.3 + 0.1 * np.cos(turns), 0.6 + 0.2 * np.sin(turns)])
    rows = np.column_stack([points, np.linspace(0.6, 1, count)])[:, :width]
    text = " ".join(f"{value:g}" for value in (0, 0.3, 0.6, 0.2, 0.4, *rows.ravel(), *spare))
    face = only_face(read(tmp_path, "photo.txt", text))
    assert_allclose(face.points, points * [200, 100] - 0.5, atol=1e-3)
    assert not face.hidden.any()
    assert face.is_truth == (width == 2 and not spare)


def test_cvat_subsets_may_use_one_name(tmp_path):
    photos = [
        make_photo(tmp_path / "images" / subset / "photo.png") for subset in ("Train", "Test")
    ]
    images = "".join(
        f'<image name="photo.png" subset="{photo.parent.name}">'
        '<points label="f" points="1,2;30,40"/></image>'
        for photo in photos
    )
    labels = read(tmp_path, "annotations.xml", f"<annotations>{images}</annotations>")
    assert [photo for photo, _ in labels.faces()] == photos


def test_cvat_groups_tie_the_parts_of_each_face(tmp_path):
    shapes = "".join(
        f'<points label="{part}" group_id="{group}" points="{group}0,{y};{group}5,{y}"/>'
        for part, y in (("eyes", 10), ("lips", 30))
        for group in (1, 2)
    )
    labels = read(
        tmp_path, "a.xml", f'<annotations><image name="photo.png">{shapes}</image></annotations>'
    )
    assert labels.scheme.names == ("eyes_0", "eyes_1", "lips_0", "lips_1")
    assert [face.points[2].tolist() for _, face in labels.faces()] == [[9.5, 29.5], [19.5, 29.5]]


def test_tps_curves_of_differing_lengths_are_resampled(tmp_path):
    def record(xs):
        return f"LM=1\n5 5\nCURVES=1\nPOINTS={len(xs)}\n" + "".join(f"{x} 7\n" for x in xs)

    notes = []
    labels = read(tmp_path, "s.tps", record([0, 1, 10]) * 2 + record([0, 4]), on_note=notes.append)
    assert [face.points[1:, 0].tolist() for _, face in labels.faces()] == [[0, 5, 10]] * 2 + [
        [0, 2, 4]
    ]
    assert "curve 1 has 2 to 3 points" in notes[0]


def curved(name, *heights, turn=1):
    """Each curve runs level at its height; `turn` multiplies all places, as complex numbers."""

    def pairs(*places):
        return "".join(f"{(turn * z).real:g} {(turn * z).imag:g}\n" for z in places)

    curves = "".join(f"POINTS=2\n{pairs(2 + y * 1j, 8 + y * 1j)}" for y in heights)
    return f"LM=2\n{pairs(1 + 5j, 9 + 5j)}CURVES={len(heights)}\n{curves}ID={name}\n"


def test_a_tps_record_that_lacks_a_curve_has_missing_points_there(tmp_path):
    records = [curved("a", 2, 9), curved("b", 2, 9), curved("c"), curved("d", 2), curved("e", 9)]
    records += [curved("f", 9, turn=-3), curved("g"), curved("h")]
    notes = []
    labels = read(tmp_path, "s.tps", "".join(records), on_note=notes.append)
    lacking = [face.missing[2::2].tolist() for _, face in labels.faces()]
    first, second, both = [True, False], [False, True], [True, True]
    assert lacking == [[False, False]] * 2 + [both, second, first, first, both, both]
    assert "a curve is lacking in c, d, e, f and 2 more" in notes[0]


def test_an_empty_tps_curve_leaves_the_others_as_they_are(tmp_path):
    text = "LM=1\n5 5\nCURVES=1\nPOINTS=3\n0 7\n1 7\n10 7\nLM=1\n5 5\nCURVES=1\nPOINTS=0\n"
    (_, whole), (_, empty) = read(tmp_path, "s.tps", text).faces()
    assert (whole.points[1:, 0].tolist(), empty.missing[1:].all()) == ([0, 1, 10], True)


@pytest.mark.parametrize(
    "matrix",
    [
        "1 2L 4 0 DIM=2\nw1 w2\n1 2 30 4\n5 6 70 8\n",
        "'made up\n1 2b 4 0\nw1 1 2\n30 4\nw2 5,0 6,0\n70 8\n",
        "1 2E 4L 1 999\nx1 y1 x2 y2\n1 2 30 4 w1\n5 6 70 8 w2\n",
    ],
)
def test_nts_labels_come_first_or_with_each_row(tmp_path, matrix):
    found = [(p.name, f.points.tolist()) for p, f in read(tmp_path, "s.nts", matrix).faces()]
    assert found == [("w1", [[1, 2], [30, 4]]), ("w2", [[5, 6], [70, 8]])]


def test_an_nts_file_of_one_specimen_has_a_row_a_point(tmp_path):
    labels = read(tmp_path, "photo.nts", "1 3 2 0 dim=2\n20 90\n150 70\n80 10\n")
    assert_allclose(only_face(labels).points, POINTS)


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("photo.csv", "X,Y", "{x},{y}"),
        ("photo.xls", " \tArea\tX\tY\tSlice", "{n}\t0\t{x}\t{y}\t1"),
        ("photo.csv", " ,XM,YM", "{n},{x}.5,{y}.5"),
        ("Results.csv", " ,Label,X,Y,BX,BY,FeretX,FeretY", "{n},photo.png:00{n},{x},{y},1,1,1,1"),
        ("Results.csv", " ,Label,X,Y", "{n},photo,{x},{y}"),
        ("long.csv", "image,landmark,x,y", "photo.png,lm{n},{x},{y}"),
    ],
)
def test_a_row_a_point(tmp_path, name, header, row):
    rows = [row.format(n=n, x=x, y=y) for n, (x, y) in enumerate(POINTS, 1)]
    ((photo, face),) = read(tmp_path, name, "\n".join([header, *rows])).faces()
    assert photo == tmp_path / "photo.png"
    assert_allclose(face.points, POINTS)


def test_points_in_rows_are_matched_by_name_and_keep_what_they_share(tmp_path):
    rows = "a,f,ok,tip,1,2\na,f,torn,base,30,4\nb,m,ok,base,70,8\n"
    labels = read(tmp_path, "t.csv", f"specimen,sex,note,point,x,y\n{rows}")
    (_, a), (_, b) = labels.faces()
    assert (labels.scheme.names, b.missing.tolist()) == (("tip", "base"), [True, False])
    assert (a.extras["sex"], "note" in a.extras) == ("f", False)


def test_an_imagej_photo_with_a_point_too_few_is_named(tmp_path):
    rows = "".join(f"1,{name}.png,{x},9\n" for name in "abc" for x in range(0, 30, 10))
    faults, text = [], " ,Label,X,Y\n" + rows.replace("1,b.png,10,9\n", "")
    assert read(tmp_path, "t.csv", text, on_error=faults.append).face_count == 2
    assert "line 5: b.png has 2 points, where the others have 3" in str(faults[0])


def test_stereomorph_keeps_its_shapes_beside_the_folder_of_photos(tmp_path):
    curves = "<curves.pixel type=list>\n<rim ncol=2 >\n1\t2\n</rim>\n</curves.pixel>\n</shapes>"
    text, notes = SAMPLES["stereomorph"][1].replace("</shapes>", curves), []
    photos = [make_photo(tmp_path / "Images" / f"{name}.jpg") for name in "ab"]
    for name in "ab":
        read(tmp_path, f"Shapes/{name}.txt", text)
    labels = read_labels(tmp_path / "Shapes", on_note=notes.append)
    assert [photo for photo, _ in labels.faces()] == photos
    assert ["not its curves" in note for note in notes] == [True]


def test_specimens_without_photos_keep_their_numbers_and_outlines(tmp_path):
    text = (
        "LM=1\n0.250000 -0.500000\nCURVES=1\nPOINTS=2\n0.100000 0.200000\n0.300000 0.400000\n"
        "OUTLINES=1\nPOINTS=3\n0.000000 0.100000\n0.200000 0.100000\n0.100000 0.300000\nID=s.1\n"
    )
    write_labels(read(tmp_path, "s.tps", text), tmp_path / "t.csv")
    labels = read_labels(tmp_path / "t.csv")
    assert only_face(labels).points[0].tolist() == [0.25, -0.5]
    assert labels.scheme.contours == {"curve_1": (1, 2), "outline_1": (3, 4, 5, 3)}
    write_labels(labels, tmp_path / "back.tps")
    assert (tmp_path / "back.tps").read_text() == text


@pytest.mark.parametrize(
    ("name", "text", "word"),
    [
        (
            "t.csv",
            "image,x0,y0,x1,y1,x2,y2\nphoto.png,.1025,.105,.7525,.305,.4025,.905\n",
            "fractions",
        ),
        ("s.tps", "LM=3\n20 -10\n150 -30\n80 -90\nIMAGE=photo.png\n", "negative-y"),
        ("s.tps", "LM=3\n.4 1.8\n3 1.4\n1.6 .2\nIMAGE=photo.png\nSCALE=0.02\n", "scaled"),
    ],
)
def test_the_likely_convention_is_named_and_reads_the_file(tmp_path, name, text, word):
    with pytest.raises(WorkbenchError, match=f"photo.png .* --read-as {word}"):
        read(tmp_path, name, text)
    convention = FORMATS[name[-3:]].convention.switched(word)
    assert_allclose(only_face(read_labels(tmp_path / name, convention=convention)).points, POINTS)
    notes = []
    read_labels(tmp_path / name, convention=FORMATS[name[-3:]].convention, on_note=notes.append)
    assert word in notes[0]


def test_one_face_off_its_photo_is_named_and_kept(tmp_path):
    rows = "".join(f"{make_photo(tmp_path / f'{x}.png').name},{x},5,{x},9\n" for x in (1, 2, 999))
    notes = []
    assert (
        read(tmp_path, "t.csv", f"image,x0,y0,x1,y1\n{rows}", on_note=notes.append).face_count == 3
    )
    assert "999.png all lie off the photo" in notes[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps([{"image_id": 1, "keypoints": [1, 2, 1]}])),
        ("a.json", json.dumps({"instance_info": [{"keypoints": [[1, 2]]}]})),
        ("a.json", json.dumps({"people": []})),
        ("a.xml", "<annotation><filename>a.png</filename></annotation>"),
        ("a.xml", "<catalog><dataset/></catalog>"),
        ("a.txt", "0 0.5 0.5 0.2 0.2\n"),
        ("a.csv", "image,x,y\nphoto.png,1,2\n"),
        ("a.csv", "point,x,y\nnose,1,2\n"),
        ("a.yaml", "names: [face]\n"),
        ("a.mat", "MATLAB 5.0"),
    ],
)
def test_a_foreign_file_gets_no_parse_error(tmp_path, name, text):
    with pytest.raises(WorkbenchError, match=r"not a known format; these are csv, .* deeplabcut"):
        read(tmp_path, name, text)


def test_a_folder_s_fullest_labels_are_read_and_the_others_named(tmp_path):
    write_sample(tmp_path, "pts"), make_photo(tmp_path / "b.png")
    (tmp_path / "t.csv").write_text(
        f"image,x0,y0,x1,y1,x2,y2\nphoto.png,{NUMBERS}\nb.png,{NUMBERS}\n"
    )
    notes = []
    assert read_labels(tmp_path, on_note=notes.append).face_count == 2
    assert notes == [f"{tmp_path}: only its csv files are read, not photo.pts."]
    (tmp_path / "t.csv").write_text(f"image,x0,y0,x1,y1,x2,y2\nb.png,{NUMBERS}\n")
    with pytest.raises(WorkbenchError, match=r"several formats .*t\.csv"):
        read_labels(tmp_path)


def test_a_disk_that_ignores_case_gives_one_entry(tmp_path, ignoring_case):
    make_photo(tmp_path / "Wings" / "wing1.JPG", (200, 100))
    (tmp_path / "t.csv").write_text(f"image,x0,y0,x1,y1,x2,y2\nwings/wing1.jpg,{NUMBERS}\n")
    labels = read_labels(tmp_path, convention=Convention())
    assert [image.path for image in labels.images] == [tmp_path / "Wings" / "wing1.JPG"]
