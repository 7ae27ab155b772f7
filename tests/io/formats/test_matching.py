"""Which scheme a file gets."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.io.formats.samples import POINTS, only_face, write_sample
from workbench.core.errors import WorkbenchError
from workbench.core.scheme import Scheme
from workbench.io.formats import read_labels
from workbench.io.schemes import save_scheme, typical_shape


def table(folder, points):
    titles = [f"{axis}{index}" for index in range(len(points)) for axis in "xy"]
    cells = map(str, np.ravel(points))
    (folder / "t.csv").write_text(f"image,{','.join(titles)}\na.png,{','.join(cells)}\n")
    return folder / "t.csv"


def circle(count):
    return 50 + 40 * np.exp(2j * np.pi * np.arange(count) / count)[:, None].view(float)


def test_a_scheme_beside_the_table_comes_first_where_the_count_fits(tmp_path):
    own = Scheme("own", Scheme.numbered(68), anchors=((0,), (1,)))
    save_scheme(own, tmp_path / "scheme.toml")
    assert read_labels(table(tmp_path, circle(68))).scheme == own
    assert read_labels(table(tmp_path, typical_shape("imm58"))).scheme.name == "imm58"
    assert read_labels(table(tmp_path, circle(7))).scheme == Scheme("t", Scheme.numbered(7))


@pytest.mark.parametrize("count", [12, 20, 58, 68, 189])
def test_a_common_count_alone_makes_no_wing_or_face(tmp_path, count):
    assert read_labels(table(tmp_path, circle(count))).scheme.name == "t"


@pytest.mark.parametrize(
    ("data", "name"),
    [("flywings", "wing12"), ("bioid", "bioid20"), ("imm", "imm58"), ("300w", "ibug68")],
)
def test_real_wings_and_faces_are_known_by_their_shape(real_data, tmp_path, data, name):
    points = read_labels(real_data / data / "train.csv").images[0].faces[0].points
    assert read_labels(table(tmp_path, points * [3, -3])).scheme.name == name


@pytest.mark.parametrize("format", ["coco", "labelme", "cvat"])
def test_named_points_are_put_in_the_schemes_order(tmp_path, format):
    path = write_sample(tmp_path, format)
    assert read_labels(path).scheme.names == ("a", "b", "c")
    face = only_face(read_labels(path, scheme=Scheme("s", ("C", "new", "a", "b"))))
    assert_allclose(face.points, [POINTS[2], [np.nan] * 2, POINTS[0], POINTS[1]])
    with pytest.raises(WorkbenchError, match="has no point named 'c'"):
        read_labels(path, scheme=Scheme("s", ("b", "a", "d")))


def test_another_count_is_refused(tmp_path):
    with pytest.raises(WorkbenchError, match=r"photo\.pts: has 3 points, but .* ibug68 has 68"):
        read_labels(write_sample(tmp_path, "pts"), scheme="ibug68")


@pytest.mark.parametrize("first", [0, 1])
def test_numbered_parts_count_from_zero_or_one(tmp_path, first):
    shape = typical_shape("ibug68")
    parts = "".join(
        f"<part name='{n + first}' x='{x}' y='{y}'/>" for n, (x, y) in enumerate(shape) if n != 30
    )
    (tmp_path / "a.xml").write_text(
        f"<dataset><image file='a'><box>{parts}</box></image></dataset>"
    )
    labels = read_labels(tmp_path / "a.xml")
    assert labels.scheme.name == "ibug68"
    assert_allclose(only_face(labels).points[[0, 30, 67]], [shape[0], [np.nan] * 2, shape[67]])


def test_lines_of_its_own_keep_a_file_from_a_bundled_scheme(tmp_path):
    pairs = "".join(f"{x} {y}\n" for x, y in typical_shape("ibug68"))
    (tmp_path / "a.tem").write_text("68\n" + pairs + "1\n0\n3\n0 30 60\n")
    expected = Scheme("a", Scheme.numbered(68))
    assert read_labels(tmp_path / "a.tem").scheme == replace(
        expected, contours={"line_1": (0, 30, 60)}
    )
