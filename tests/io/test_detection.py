import cv2
import numpy as np
import pytest

import workbench
from workbench.core.shape.geometry import Similarity, lengths

EYES = np.array([[203.5, 101.0], [246.5, 103.5]])


@pytest.mark.parametrize("name", ["ibug68", "frl189"])
def test_the_portrait_has_one_face(portrait, name):
    [fit] = workbench.find_faces(portrait, workbench.load_model(name))

    assert lengths(fit.anchors - EYES).max() < 3


def test_every_face_is_found_most_confident_first(model, portrait):
    face = portrait[20:220, 125:325]
    turned = cv2.warpAffine(face, cv2.getRotationMatrix2D((100, 100), 35, 1), (200, 200))
    small = np.pad(
        cv2.resize(face, (110, 110), interpolation=cv2.INTER_AREA), ((45, 45), (45, 45), (0, 0))
    )

    fits = workbench.find_faces(np.hstack([face, turned, small, face[:, ::-1]]), model)

    assert sorted(int(fit.anchors[0, 0] // 200) for fit in fits) == [0, 1, 2, 3]
    assert [fit.confidence for fit in fits] == sorted((f.confidence for f in fits), reverse=True)


@pytest.mark.parametrize("degrees", [-45, -22, 15, 45])
def test_a_turned_face_is_found(model, portrait, degrees):
    factor = np.exp(1j * np.radians(degrees))
    move = Similarity(factor, (1 - factor) * (225 + 120j))

    fits = workbench.find_faces(cv2.warpAffine(portrait, move.matrix, (512, 400)), model)

    assert lengths(fits[0].anchors - move(EYES)).max() < 3


def test_a_photo_without_a_face_gives_none(model, portrait):
    noise = np.random.default_rng(0).integers(0, 256, (200, 300), dtype=np.uint8)
    for image in (
        portrait[230:],
        noise,
        np.zeros((1, 1), np.uint8),
        np.zeros((2, 900, 3), np.uint8),
    ):
        assert workbench.find_faces(image, model) == []


def test_real_faces_are_found_and_fitted(model, real_data):
    labels = workbench.read_labels(real_data / "300w" / "test.csv")
    given, automatic = [], []
    for path, face in list(labels.faces())[::14]:
        image, anchors = workbench.read_image(path), face.anchors_in(labels.scheme)
        percent = 100 / lengths(anchors[1] - anchors[0])
        given.append(percent * lengths(model.fit(image, anchors).points - face.points).mean())
        found = [
            lengths(fit.points - face.points).mean() for fit in workbench.find_faces(image, model)
        ]
        automatic.append(percent * min(found, default=np.inf))

    assert np.mean(given) < 4.3
    assert np.mean(np.array(automatic) < 25) >= 0.95
    assert np.median(automatic) < 4.7
