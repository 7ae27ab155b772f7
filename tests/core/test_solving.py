import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.stats import multivariate_normal

from workbench.core.scheme import Scheme
from workbench.core.shape.covariance import ErrorCovariance
from workbench.core.shape.geometry import Similarity
from workbench.core.shape.measurements import Measurements
from workbench.core.shape.shape_model import POSE
from workbench.core.stages.hough.fusion import image_targets
from workbench.core.stages.hough.response import square_grid
from workbench.core.stages.hough.voting import DENSITY_FLOOR, AnchorVotes
from workbench.training.shapes import train_shape_model

SCHEME = Scheme("test", Scheme.numbered(10), ((0, 1), (2,)))


@pytest.fixture
def shapes():
    rng = np.random.default_rng(0)
    return rng.uniform(0, 100, (10, 2)) + rng.normal(0, 3, (200, 10, 2))


def random_covariances(rng, count):
    roots = rng.normal(size=(count, 2, 2))
    return roots @ roots.mT + 0.1 * np.eye(2)


@pytest.mark.parametrize("seed", range(4))
def test_shape_solve_is_the_gaussian_posterior_mean(shapes, seed):
    rng, model = np.random.default_rng(seed), train_shape_model(shapes, 6)
    targets, covariances = shapes[seed] + rng.normal(size=(10, 2)), random_covariances(rng, 10)
    unmeasured = Measurements.of(SCHEME, SCHEME.anchors_of(targets), {}, anchor_error=1e6)
    pose = Similarity.between(model.mean, targets)
    basis, mean = model.basis(pose.factor), pose(model.mean).ravel()
    prior = basis @ basis.T + model.residual_variance * np.eye(20)
    gain = prior @ np.linalg.inv(prior + block_diag(*covariances))

    solved = model.solve(targets, targets, covariances, unmeasured, limit=99)

    assert np.allclose(solved.ravel(), mean + gain @ (targets.ravel() - mean), atol=1e-5)


def test_shape_solve_keeps_the_modes_within_their_limit(shapes):
    model = train_shape_model(shapes, 6)
    wild = model.instance([6, -6])
    unmeasured = Measurements.of(SCHEME, SCHEME.anchors_of(wild), {}, anchor_error=1e6)
    rigid = type(model)(model.mean, model.modes, model.deviations, 1e-9)

    solved = rigid.solve(wild, wild, np.tile(0.01 * np.eye(2), (10, 1, 1)), unmeasured, limit=2)

    assert np.allclose(model.weights_of(solved)[:2], [2, -2], atol=0.02)
    assert model.basis().shape == (20, POSE + 6)


def test_conditioning_matches_the_information_form():
    rng = np.random.default_rng(0)
    spread = ErrorCovariance(rng.normal(size=(20, 5)), rng.uniform(0.5, 1, 20))
    points, pin = rng.normal(size=(10, 2)), np.array([3.0, -2.0])
    measured = Measurements.of(SCHEME, rng.normal(size=(2, 2)), {7: pin})
    seen, noise = np.kron(measured.weights, np.eye(2)), np.repeat(measured.variances, 2)
    precision = np.linalg.inv(spread.matrix)
    posterior = np.linalg.inv(precision + seen.T / noise @ seen)
    mean = posterior @ (precision @ points.ravel() + seen.T / noise @ measured.positions.ravel())

    estimate = spread.given(measured).estimate(points)

    assert np.allclose(np.delete(estimate.points - mean.reshape(10, 2), 7, axis=0), 0)
    assert np.array_equal(estimate.points[7], pin)
    assert np.allclose(estimate.covariances[4], posterior[8:10, 8:10])


def test_a_pin_takes_the_place_of_its_groups_anchor():
    measured = Measurements.of(SCHEME, np.array([[0.0, 0], [9, 0]]), {1: np.array([1.0, 2])})

    assert measured.positions.tolist() == [[1, 2], [9, 0]]


@pytest.mark.parametrize("width", [2.0, 4.0])
def test_votes_follow_equation_10(shapes, width):
    anchors = np.array([[-20.0, -10.0], [44.0, -10.0]])
    positions = shapes.mean(axis=0)[:, None] + square_grid(np.linspace(-9, 9, 7))

    votes = AnchorVotes(shapes, anchors).density(np.arange(10), positions, width) - DENSITY_FLOOR

    for point, found in enumerate(votes):
        expected = np.zeros(49)
        for anchor in anchors:
            known, asked = (
                (each - anchor) @ [1, 1j] for each in (shapes[:, point], positions[point])
            )
            apart = np.abs(asked)[:, None] - np.abs(known)
            arc = np.angle(asked[:, None] / known) * np.abs(known).mean()
            expected += np.exp(-(apart**2 + arc**2) / (2 * width**2)).mean(axis=1)
        assert np.allclose(found / found.max(), expected / expected.max(), atol=0.02)


def test_targets_are_what_is_left_when_the_vote_is_divided_out():
    grid = square_grid(np.arange(81) * 0.25)
    covariance = [[2.0, 0.6], [0.6, 1.0]]
    image = multivariate_normal([11.3, 8.6], covariance).logpdf(grid)
    vote = multivariate_normal([9.5, 10.5], 4).logpdf(grid)

    means, covariances = image_targets((image + vote)[None], vote[None], grid, 0.25)

    assert np.allclose(means[0], [11.3, 8.6], atol=0.02)
    assert np.allclose(covariances[0], covariance, atol=0.03)
