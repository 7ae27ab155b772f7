import numpy as np
import pytest
from scipy.spatial import procrustes as scipy_procrustes

from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, contour_neighbours, normals, procrustes


@pytest.mark.parametrize("seed", range(5))
def test_similarity_is_the_weighted_least_squares_one(seed):
    rng = np.random.default_rng(seed)
    source, target, weights = rng.normal(size=(9, 2)), rng.normal(size=(9, 2)), rng.random(9)
    design = np.array([row for x, y in source for row in ([x, -y, 1, 0], [y, x, 0, 1])])
    root = np.repeat(np.sqrt(weights), 2)
    solution = np.linalg.lstsq(design * root[:, None], target.ravel() * root)[0]

    move = Similarity.between(source, target, weights)

    assert np.allclose(move(source).ravel(), design @ solution)
    assert np.allclose(move.inverse(move(source)), source)
    assert np.allclose(np.c_[source, np.ones(9)] @ move.matrix.T, move(source))
    assert np.allclose(np.stack(move.move(*source.T), axis=1), move(source))


def test_procrustes_leaves_nothing_for_scipy_to_turn_or_shift():
    rng = np.random.default_rng(0)
    base = rng.normal(size=(12, 2))
    poses = [
        Similarity(complex(*rng.normal([1, 0], 0.3)), complex(*rng.normal(size=2)))
        for _ in range(20)
    ]
    shapes = np.array([pose(base + rng.normal(0, 0.05, base.shape)) for pose in poses])

    mean, aligned = procrustes(shapes)

    assert scipy_procrustes(base, mean)[2] < 1e-3
    for shape, ours in zip(shapes, aligned, strict=True):
        theirs = scipy_procrustes(mean, shape)[1]
        centred = ours - ours.mean(axis=0)
        assert np.allclose(
            centred / np.linalg.norm(centred), theirs / np.linalg.norm(theirs), atol=1e-4
        )


def test_normals_of_a_closed_contour_and_of_a_lone_point_are_radial():
    angles = np.arange(8) * np.pi / 4
    points = np.vstack([np.c_[np.cos(angles), np.sin(angles)], [[0, -3]]])
    scheme = Scheme("ring", Scheme.numbered(9), contours={"ring": (*range(8), 0)})

    across = normals(points, contour_neighbours(scheme))

    radial = points / np.linalg.norm(points, axis=1, keepdims=True)
    assert np.allclose(np.abs((across * radial).sum(axis=1)), 1)
