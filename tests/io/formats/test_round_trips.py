"""Every format that is written and read, driven by the table of formats."""

from dataclasses import fields, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal

from tests.file_names import allowed
from tests.io.formats.samples import KITE, SCHEME, kite, labels_of, make_photo, target_for
from workbench.core.labels import Face, Source, Status
from workbench.io.formats import FORMATS, read_labels, write_labels
from workbench.io.formats.base import Holds
from workbench.io.schemes import load_scheme, typical_shape

BOTH_WAYS = [format for format in FORMATS.values() if format.read and format.plan]
each_format = pytest.mark.parametrize("format", BOTH_WAYS, ids=lambda format: format.name)


def trip(labels, format, folder, **options):
    target = target_for(format, folder)
    notes = write_labels(labels, target, format)
    return read_labels(target, **options), " ".join(notes)


def assert_same_points(back, labels, format):
    """Photos are told by content, since some formats take copies along."""

    def by_photo(each):
        return {i.path.read_bytes(): [f.points for f in i.faces] for i in each.images if i.faces}

    found, expected = by_photo(back), by_photo(labels)
    assert found.keys() == expected.keys()
    for photo, points in expected.items():
        assert_allclose(found[photo], points, atol=0.5 if format.name == "dlib" else 1e-5)


@each_format
@pytest.mark.parametrize(
    "names",
    [
        ["=1+1.jpg", "<b>&'.jpg", "@sum.png", "-2.png", 'a,b;"c".png', "#1 [x].png"],
        ["照片/脸 1.jpg", "фото/é.png", "وجه.jpg"],
        ["a.jpg", "a.png", "a_2.jpg", "a.b.jpg", "one/a.jpg", "two/a.jpg"],
    ],
    ids=["markup", "scripts", "namesakes"],
)
@pytest.mark.parametrize("place", ["photos", "out", "."])
def test_points_return_to_their_photos(tmp_path, format, names, place):
    labels = labels_of(
        {
            make_photo(tmp_path / place / allowed(n)): [kite(i), kite(-i - 1)]
            for i, n in enumerate(names)
        }
    )
    assert_same_points(trip(labels, format, tmp_path)[0], labels, format)


@each_format
@pytest.mark.parametrize("orientation", range(1, 9))
def test_rotated_photos(tmp_path, format, orientation):
    labels = labels_of({make_photo(tmp_path / "a.jpg", (200, 130), orientation): [kite()]})
    back, notes = trip(labels, format, tmp_path)
    assert_same_points(back, labels, format)
    assert ("EXIF" in notes) == (format.ignores_exif and orientation != 1)


@each_format
def test_what_is_not_kept_is_told(tmp_path, format):
    points = KITE.copy()
    points[3] = points[3] if format.needs_every_point else np.nan
    face = kite(
        points=points,
        hidden=np.array([False, True, False, False]),
        status=Status.APPROVED,
        anchors=KITE[:2] + 1,
        confidence=0.5,
        subject="ann",
        extras={"id": "7", "scale": "0.01"},
    )
    labels = labels_of({make_photo(tmp_path / "a.png"): [face], make_photo(tmp_path / "b.png"): []})
    back, notes = trip(labels, format, tmp_path)
    assert_same_points(back, labels, format)
    found = back.images[0].faces[0]
    kept = {
        "Hidden": found.hidden[1],
        "Status": found.status is Status.APPROVED,
        "Anchors": found.anchors is not None,
        "Confidence": found.confidence == 0.5,
        "Subjects": found.subject == "ann",
        "scales": found.extras == face.extras,
        "Images without": len(back.images) == 2,
        "point names": back.scheme.names == SCHEME.names,
        "contours": list(back.scheme.contours.values()) == [SCHEME.contours["rim"]],
        "anchor groups": back.scheme.anchors == SCHEME.anchors,
        "mirror": back.scheme.mirror == SCHEME.mirror,
    }
    assert {word for word in kept if word in notes} == {word for word in kept if not kept[word]}
    assert ("NaN" in notes) == (format.name == "pts")


@each_format
@pytest.mark.parametrize("name", ["ibug68", "frl189", "imm58"])
def test_a_bundled_scheme_is_recognised_again(tmp_path, format, name):
    scheme = load_scheme(name)
    shape = typical_shape(name)
    points = 1 + 98 * (shape - shape.min()) / np.ptp(shape)
    points[[] if format.needs_every_point else [0, -1]] = np.nan
    face = Face.of(points, Source.IMPORT, Status.EDITED)
    labels = labels_of({make_photo(tmp_path / "a.png"): [face]}, scheme)
    back, _ = trip(labels, format, tmp_path)
    assert back.scheme == scheme
    assert_same_points(back, labels, format)


@each_format
def test_point_names_stay_text(tmp_path, format):
    scheme = replace(SCHEME, names=("=1+1", "<b>&'\"", "no", "眼 10"))
    labels = labels_of({make_photo(tmp_path / "a.png"): [kite()]}, scheme)
    back, _ = trip(labels, format, tmp_path)
    assert (back.scheme.names == scheme.names) == (Holds.NAMES in format.holds)
    assert len(back.scheme.contours) == (Holds.CONTOURS in format.holds)


def test_a_project_survives_the_table(tmp_path):
    edited = kite(
        hidden=np.array([False, True, True, False]),
        sources=np.array([Source.MODEL, Source.PERSON, Source.IMPORT, Source.MODEL], np.uint8),
        pinned=np.array([False, True, False, False]),
        status=Status.APPROVED,
        anchors=KITE[:2] - 0.5,
        confidence=0.875,
        uncertainty=np.array([0.5, 0, 1.25, 2]),
        subject="=cmd|' /C calc'!A0",
        extras={"id": "'+7", "comment": 'two\nlines, "quoted"'},
    )
    unfitted = replace(Face.of(KITE * np.nan, Source.MODEL, Status.UNFITTED), anchors=KITE[:2])
    labels = labels_of({make_photo(tmp_path / "a.png"): [edited, unfitted], tmp_path / "b.png": []})
    back = labels
    for name in ("first.lmproj", "table.csv", "second.lmproj"):
        assert write_labels(back, tmp_path / name) == []
        back = read_labels(tmp_path / name)
    assert back.scheme == SCHEME
    assert [(i.path, len(i.faces)) for i in back.images] == [
        (i.path, len(i.faces)) for i in labels.images
    ]
    for found, face in zip(back.images[0].faces, [edited, unfitted], strict=True):
        for field in fields(Face):
            assert_equal(getattr(found, field.name), getattr(face, field.name), field.name)


def test_tps_scale_names_and_curves_survive_a_project(tmp_path):
    make_photo(tmp_path / "photo.png")
    text = (
        "LM=2\n20.000000 90.000000\n-1.000000 -1.000000\nCURVES=1\nPOINTS=2\n"
        "150.000000 70.000000\n80.500000 10.000000\nIMAGE=photo.png\nID=wing 7\nSCALE=0.001250\n"
    )
    (tmp_path / "a.tps").write_text(text)
    write_labels(read_labels(tmp_path / "a.tps"), tmp_path / "a.lmproj")
    write_labels(read_labels(tmp_path / "a.lmproj"), tmp_path / "b.tps")
    assert (tmp_path / "b.tps").read_text() == text
