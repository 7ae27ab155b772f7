import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench
from tests.turned_heads import HEAD, PUPILS, person, turned
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.measure import Measure
from workbench.core.scheme import Scheme
from workbench.io.schemes import load_scheme
from workbench.training.head_places import placed_on_head

IBUG68 = load_scheme("ibug68")


def write(shapes, scheme=IBUG68, source=Source.IMPORT, name="faces.csv", **fields):
    status = Status.FITTED if source is Source.MODEL else Status.EDITED
    faces = (replace(Face.of(points, source, status), **fields) for points in shapes)
    images = (LabelledImage(Path(f"{n}.jpg").absolute(), (face,)) for n, face in enumerate(faces))
    workbench.write_labels(LabelSet(scheme, tuple(images)), name)


def measured(run, name="faces.csv"):
    run(f"measure {name} -o measures.csv")
    with Path("measures.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return lambda name: np.array([float(row[name] or "nan") for row in rows])


def test_millimetres_do_not_swell_as_the_head_turns(run):
    # The stated scale is stale, as that of a table from 0.2.0 is.
    known = {"scale": "9", "unit": "mm", "scale_from": f"pupil_distance = {PUPILS}"}
    write([turned(yaw) for yaw in (0, 20, -40, 80)], extras=known)
    column = measured(run)
    height = 10 * (HEAD["mean"][21, 1] - HEAD["mean"][51, 1])
    assert column("yaw") == pytest.approx([0, 20, -40, 80], abs=0.1)
    assert column("upper_face_height")[:3] == pytest.approx(height, rel=0.005)
    assert column("pupil_distance")[1] == pytest.approx(PUPILS * np.cos(np.radians(20)), rel=1e-3)
    assert column("frontal_pupil_distance")[:3] == pytest.approx(PUPILS)
    assert column("mouth_opening")[3] == pytest.approx(column("mouth_opening")[0], abs=0.4)
    assert np.isnan(column("frontal_mouth_opening")[3])


def test_frontal_measures_undo_the_turn_and_keep_a_lopsided_smile(run):
    looks, views = ({}, {"mouthSmile_L": 0.7, "browOuterUp_L": 1}), ((0, 0, 0), (30, 15, 9))
    write([turned(*v, person(n, **look)) for look in looks for v in views for n in range(20)])
    column = measured(run)
    seen, frontal, asymmetry = (
        column(name).reshape(2, 2, 20)
        for name in ("mouth_width", "frontal_mouth_width", "frontal_asymmetry")
    )
    assert np.abs(seen[:, 1] / seen[:, 0] - 1).mean() > 0.13
    assert np.abs(frontal[:, 1] / seen[:, 0] - 1).mean() < 0.035
    even, lopsided = asymmetry.mean(axis=2)
    # At 30° the picture itself holds cos² of a sideways offset; the rest is the head's guess.
    assert 0.75 < lopsided[1] / lopsided[0] < 1.05
    assert even[1] < 0.5 * lopsided[1]


def test_a_measure_on_a_hidden_point_is_empty(run):
    write([turned(0), turned(70), turned(-70)], hidden=np.arange(68) == 62)
    column = measured(run)
    assert np.isnan(column("subject_left_eye_ratio")).tolist() == [False, True, False]
    assert np.isnan(column("subject_right_eye_ratio")).tolist() == [False, False, True]
    assert np.isnan([column("mouth_opening"), column("frontal_mouth_opening")]).all()
    assert np.isfinite(column("centroid_size")).all()
    write([turned(0), turned(70)], name="two.csv")
    assert "by the head's turn, in: 1.jpg." in run("measure two.csv -o m.csv")[1]


@pytest.mark.parametrize("name", ["faces.csv", "faces.json"])
@pytest.mark.parametrize("source", [Source.MODEL, Source.IMPORT])
def test_files_mark_a_model_s_points_that_are_turned_away(run, name, source, portrait_path):
    for number in (0, 1):
        Path(f"{number}.jpg").write_bytes(portrait_path.read_bytes())
    write([turned(0), turned(70)], source=source, name=name)
    frontal, profile = (face.hidden for _, face in workbench.read_labels(name).faces())
    assert not frontal.any() and not profile[36]
    assert profile[45] == (source is Source.MODEL)


def test_shapes_without_photos_have_y_up(run):
    lines = "".join(f"{x} {-y}\n" for x, y in turned(25, 0, 0))
    Path("faces.tps").write_text(f"LM=68\n{lines}ID=a\n")
    assert measured(run, "faces.tps --scheme ibug68")("yaw") == pytest.approx([25], abs=0.1)


def test_a_user_s_measure_keeps_the_name_pitch(run):
    write([turned(20)], replace(IBUG68, measures={"pitch": Measure("distance", ((27,), (8,)))}))
    column = measured(run)
    assert column("pitch") == pytest.approx([113], abs=1)
    assert column("yaw") == pytest.approx([20], abs=0.1)


@pytest.mark.parametrize("command", ["analyse", "average"])
def test_the_turned_face_is_named(run, command, portrait_path):
    for number in range(4):
        Path(f"{number}.jpg").write_bytes(portrait_path.read_bytes())
    write([turned(35 * (n == 2), shape=person(n)) for n in range(4)])
    assert "than the rest, which alters shape: 2.jpg." in run(f"{command} faces.csv -o out")[1]


def test_own_points_get_their_places_on_the_head_from_a_base(model, portrait, portrait_path):
    points = workbench.find_faces(portrait, model)[0].points
    pairs = [
        (36, 39),
        (42, 45),
        (17, 19),
        (24, 26),
        (27, 28),
        (30, 30),
        (31, 48),
        (35, 54),
        (8, 57),
    ]
    pairs += [(50, 52), (36, 36), (45, 45)]
    scheme = Scheme("mine", Scheme.numbered(len(pairs)))
    face = Face.of(points[pairs, :].mean(axis=1), Source.PERSON, Status.APPROVED)
    scheme = placed_on_head(LabelSet(scheme, (LabelledImage(portrait_path, (face,)),)), model)
    yaw = workbench.head_pose(turned(35)[pairs, :].mean(axis=1), scheme)[0]
    assert yaw == pytest.approx(35, abs=6)
