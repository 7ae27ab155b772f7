"""Malformed, damaged and oversized files."""

import contextlib
import os
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.io.formats.samples import SAMPLES, kite, labels_of, make_photo, write_sample
from workbench.core.errors import WorkbenchError
from workbench.io.formats import FORMATS, read_labels, write_labels
from workbench.io.limits import MAX_TABLE_BYTES


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("csv", "150", "abc", "line 2: 'abc' is not a number"),
        ("deeplabcut", "150", "abc", "line 4: 'abc' is not a number"),
        ("muct", "150", "abc", "line 2: 'abc' is not a number"),
        ("pts", "151 31", "151", "line 5: expected 2 numbers for point 2 of 3"),
        ("pts", "n_points:  3", "n_points:  2", "line 6: expected } after the 2 points"),
        ("pts", "n_points:  3", "n_points: 999999", "line 2: .* limit of 2,000"),
        ("tem", "0 1 2", "0 1 3", "line 8: a line names point 3 of only 3"),
        ("tem", "3\n20", "2\n20", "line 4: expected the count of lines"),
        ("tps", "LM=3", "LM=4", "line 1: the record of photo.png has 3 points where it states 4"),
        ("tps", "LM=3", "LM3=3", "line 1: these are 3-D"),
        ("tps", "0.0125", "fine", "line 7: 'fine' is not a scale"),
        (
            "tps",
            "ID=7",
            "LM=1\n1 1\nIMAGE=photo.png",
            "line 6: .* has 1 landmark, where the others have 3",
        ),
        ("nts", "Dim=2", "Dim=3", "these are 3-D"),
        ("nts", "6 1 -999 Dim=2\nphoto.png\n20 90\n150 70\n", "6 0\na\n1 2 3\n4 ", ".* 3-D"),
        ("nts", "150 70\n", "", "holds 5 labels and numbers, where .* calls for 7"),
        ("nts", "150", "abc", "photo.png: 'abc' is not a number"),
        ("nts", "1 1L", "3 1L", "line 2: expected a matrix's line"),
        ("imagej", "150", "abc", "line 3: 'abc' is not a number"),
        ("imagej", "Area,X,Y\n1,photo.png,0", "Z,X,Y\n1,photo.png,4", "line 2: these are 3-D"),
        ("imagej", "Area,X,Y\n1,photo.png,0", "Slice,X,Y\n1,photo.png,1", "line 3: .* slices"),
        ("stereomorph", "\t30", "", "line 4: expected a name, x and y"),
        ("stereomorph", "</shapes>", "", "line 6: the file ends before </shapes>"),
        ("stereomorph", "landmarks.pixel type", "landmarks ncol=3 type", "line 2: these are 3-D"),
        ("deeplabcut", "x,y\n", "x,z\n", "line 3: these are 3-D"),
        ("asf", "0.75", "x", "line 5: 'x' is not a number"),
        ("eye", "\t10", "", "line 2: expected 4 numbers"),
        ("yolo", "0.1025", "20.5", "line 1: points must be fractions"),
        ("dlib", "x='20'", "", "photo.png: <part> has no x"),
        ("dlib", "name='01'", "name='0'", "photo.png: one face has two points named '0'"),
        ("dlib", "</box>", "", "not valid XML: mismatched tag: line 7"),
        ("cvat", "20.5,10.5", "20.5", "photo.png: expected x,y"),
        ("cvat", "<image", "<track/><image", "this is CVAT for video"),
        ("coco", ", 80, 90, 2", "", "annotation 1: 2 keypoints, where its category has 3"),
        ("coco", '"image_id": 4', '"image_id": 5', "annotation 1: no image has the id '5'"),
        ("coco", "[2, 3]", "[2, 9]", "contour .* names point 8"),
        ("coco", "90, 2]}", "90, 2],}", "line 4: not valid JSON"),
        ("ljson", "[30, 150]", "[30]", "'points' must hold numbers in groups of 2"),
        ("labelme", '"b"', '"a"', "shape 3: one face has two points named 'a'"),
    ],
)
def test_name_place_and_cause(tmp_path, format, old, new, message):
    path = write_sample(tmp_path, format, old, new)
    with pytest.raises(WorkbenchError, match=f"{path.name}[,:] {message}"):
        read_labels(path)


@pytest.mark.parametrize("format", SAMPLES)
def test_a_file_past_the_size_limit_is_refused_unread(tmp_path, format):
    path = write_sample(tmp_path, format)
    os.truncate(path, MAX_TABLE_BYTES + 1)
    with pytest.raises(WorkbenchError, match=r"the limit is [\d,]+ MB"):
        read_labels(path, format)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"file_name": ' + "[" * 100_000),
        ("a.ljson", '{"a": ' * 65 + "1" + "}" * 65),
        ("a.xml", "<dataset>" + "<a>" * 100_000),
    ],
    ids=["coco", "ljson", "dlib"],
)
def test_deep_nesting(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(WorkbenchError, match="nested deeper than the limit of 64"):
        read_labels(tmp_path / name)


@pytest.mark.parametrize("entity", ['"photo.png"', 'SYSTEM "note.txt"'])
@pytest.mark.parametrize("root", ["dataset", "annotations"])
def test_xml_entities_are_not_expanded(tmp_path, root, entity):
    (tmp_path / "note.txt").write_text("a note")
    (tmp_path / "a.xml").write_text(f"<!DOCTYPE a [<!ENTITY e {entity}>]><{root}>&e;</{root}>")
    with pytest.raises(WorkbenchError, match="entities are not read"):
        read_labels(tmp_path / "a.xml")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("kpt_shape: !!python/tuple [3, 3]", "line 1: not valid YAML"),
        ("kpt_shape: " + "[" * 5000, "nested deeper"),
        ("kpt_shape: [3000, 3]", "limit of 2,000"),
        ("kpt_shape: 3", r"must be \[points, 2\]"),
    ],
    ids=["tag", "nesting", "points", "shape"],
)
def test_bad_yolo_settings(tmp_path, config, message):
    (tmp_path / "data.yaml").write_text(config)
    with pytest.raises(WorkbenchError, match=rf"data\.yaml.*{message}"):
        read_labels(write_sample(tmp_path, "yolo"))


VALUE = rb'\[[^][]*\]|"[^"]*"|[\w.]+'
PIECES = [
    *(b"", b"\n", b"\0", b"\xff", b"-", b",", b";", b'"', b"[", b"]", b"{", b"}", b"<", b"="),
    *(b"0", b"-1", b"1e999", b"nan", b"null", b"true", b"[]", b"{}", b'""', b"9" * 5000, b"/"),
]
damages = st.lists(
    st.tuples(
        st.integers(0, 9999), st.sampled_from([0, 1, 2, 5, 40, 10**6]), st.sampled_from(PIECES)
    ),
    min_size=1,
    max_size=3,
)


def damaged(data, damage):
    for place, length, piece in damage:
        if place % 2:  # One whole value changes, so that the syntax often stays valid.
            spans = [value.span() for value in re.finditer(VALUE, data)] or [(0, 0)]
            start, end = spans[place // 2 % len(spans)]
        else:
            start = place * 7919 % (len(data) + 1)
            end = start + length
        data = data[:start] + piece + data[end:]
    return data


@pytest.fixture
def valid_files(tmp_path, format):
    """The typed sample and our own export, whichever exist."""
    paths = [write_sample(tmp_path, format)] if format in SAMPLES else []
    if FORMATS[format].plan:
        labels = labels_of(
            {make_photo(tmp_path / "own" / "a.png"): [kite(confidence=0.5), kite(1)]}
        )
        name = "" if FORMATS[format].per_image else f"a{FORMATS[format].suffixes[0]}"
        write_labels(labels, tmp_path / "own" / name, format)
        own = sorted((tmp_path / "own").rglob("*"))
        paths += [path for path in own if path.suffix in FORMATS[format].suffixes]
    return {path: path.read_bytes() for path in paths}


@pytest.mark.parametrize("format", [name for name, format in FORMATS.items() if format.read])
@settings(
    max_examples=int(os.environ.get("WORKBENCH_EXAMPLES", 60)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(damage=damages)
def test_damage_gives_a_sound_result_or_our_own_error(valid_files, format, damage):
    for path, data in valid_files.items():
        path.write_bytes(damaged(data, damage))
        with contextlib.suppress(WorkbenchError):
            labels = read_labels(path)
            for _, face in labels.faces():
                assert face.points.shape == (labels.scheme.size, 2)
                assert not np.isinf(face.points).any()
        path.write_bytes(data)
