from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from tests.io.formats.samples import KITE, SCHEME, kite, labels_of, make_photo, only_face
from workbench.core.scheme import Scheme
from workbench.io.formats import read_labels, write_labels
from workbench.io.images import read_image


@pytest.mark.parametrize("side", [64, 600])
@pytest.mark.parametrize(
    "scheme",
    [SCHEME, replace(SCHEME, face=False), Scheme("bare", SCHEME.names)],
    ids=["face", "object", "no anchors"],
)
def test_points_stay_on_their_features(tmp_path, scheme, side):
    points = KITE @ [[0.8, 0.6], [-0.6, 0.8]] + [200, 100]
    rows, columns = np.mgrid[:400, :500]
    blobs = sum(np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 18) for x, y in points)
    Image.fromarray(np.rint(blobs * 200).astype(np.uint8)).save(tmp_path / "a.png")
    labels = labels_of({tmp_path / "a.png": [kite(points=points)]}, scheme)
    write_labels(labels, tmp_path / "out", "crops", crop_side=side)

    back = read_labels(tmp_path / "out")
    crop, found = read_image(back.images[0].path), only_face(back).points
    assert crop.shape == (side, side)
    assert found[0, 1] == pytest.approx(found[1, 1]) and found[0, 0] < found[1, 0]
    assert found.min() > 0 and found.max() < side - 1
    grid = np.mgrid[:side, :side][::-1].reshape(2, -1).T
    nearest = np.linalg.norm(grid[:, None] - found, axis=2).argmin(axis=1)
    centres = [np.average(grid, 0, crop.ravel() * (nearest == point)) for point in range(4)]
    assert_allclose(centres, found, atol=side / 1000)


def test_the_scale_follows_the_crop_and_bad_faces_are_told(tmp_path):
    no_anchor = KITE.copy()
    no_anchor[0] = np.nan
    faces = [kite(extras={"scale": "0.5"}), kite(points=no_anchor)]
    labels = labels_of({tmp_path / "gone.png": [kite()], make_photo(tmp_path / "a.png"): faces})
    errors = []
    notes = write_labels(labels, tmp_path / "out", "crops", on_error=errors.append)
    face = only_face(read_labels(tmp_path / "out"))
    length = np.linalg.norm(face.points[2] - face.points[3]) * float(face.extras["scale"])
    assert length == pytest.approx(np.linalg.norm(KITE[2] - KITE[3]) * 0.5)
    assert notes == ["Faces without both anchors are left out (1 face)."]
    assert "gone.png" in str(errors[0])
