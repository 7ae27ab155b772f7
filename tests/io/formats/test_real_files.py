"""Files that other programs wrote."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from workbench.core.errors import WorkbenchError
from workbench.io.formats import read_labels
from workbench.io.images import read_image


@pytest.mark.parametrize(
    ("name", "scheme", "faces", "first_point"),
    [
        ("formats/pts/image_0008.pts", "ibug68", 1, (159.321854, 128.537748)),
        ("formats/pts", "ibug68", 2, (159.321854, 128.537748)),
        ("formats/tem", "frl189", 2, (565, 632)),
        ("formats/bioid", "eyes", 1, (161, 110)),
        ("formats/dlib", "ibug68", 18, (201, 107)),
        ("formats/ljson", "ibug68", 1, (200.534483, 268.62069)),
        ("formats/labelme", "labelme", 1, (262.5, 298.5)),
        ("imm/images/01-1m.asf", "imm58", 1, (0.35763609 * 640, 0.64077979 * 480)),
    ],
)
def test_values_read_off_the_file(real_data, name, scheme, faces, first_point):
    labels = read_labels(real_data / name)
    assert (labels.scheme.name, len(list(labels.faces()))) == (scheme, faces)
    assert all(image.path.is_file() for image in labels.images)
    assert_allclose(labels.images[0].faces[0].points[0], first_point)


@pytest.mark.parametrize(
    ("source", "table"),
    [("imm/images", "imm/train.csv"), ("flywings/tps-example.tps", "flywings/train.csv")],
)
def test_the_originals_agree_with_the_tables(real_data, source, table):
    originals = dict(read_labels(real_data / source).faces())
    for photo, face in read_labels(real_data / table).faces():
        assert_allclose(originals[photo].points, face.points, atol=0.006)


def test_one_pose_in_yolo_and_labelme(real_data):
    yolo = read_labels(real_data / "formats/yolo")
    labelme = read_labels(real_data / "formats/labelme", scheme=yolo.scheme)
    face = yolo.images[0].faces[0]
    assert [yolo.scheme.names[index] for index in np.flatnonzero(face.missing)] == ["right_ear"]
    assert_allclose(labelme.images[0].faces[0].points, face.points, atol=0.001)


def test_an_image_one_byte_short(real_data):
    with pytest.raises(WorkbenchError, match=r"BioID_1516\.pgm: the image is damaged"):
        read_image(real_data / "formats/damaged/BioID_1516.pgm")
