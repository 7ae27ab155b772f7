from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import center_of_mass
from sklearn.decomposition import PCA
from sklearn.linear_model import GammaRegressor, Ridge
from sklearn.svm import SVC

from workbench.core.errors import WorkbenchError
from workbench.core.features import Frame
from workbench.core.pyramid import Pyramid
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, procrustes
from workbench.core.stages.hough.response import SvmExperts
from workbench.core.stages.regression import Descriptors
from workbench.core.stages.two_step.asm import ProfileReader, vhe_bands
from workbench.training.confidence import _weights_of
from workbench.training.data.augmentation import Augmentation, AugmentedView
from workbench.training.data.gaps import fill_gaps
from workbench.training.data.samples import Sample, TrainingSet, assign_folds
from workbench.training.ridge import FoldSums, solve_ridge
from workbench.training.shapes import train_shape_model
from workbench.training.stages.aam import build_mesh, build_warp, picture_gradient
from workbench.training.stages.asm import train_profiles
from workbench.training.stages.fusion import target_maps, train_fusion_weights
from workbench.training.stages.regression_examples import Examples
from workbench.training.stages.regression_network import Network, train_network


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_fold_sums_give_the_ridge_without_that_fold(rng):
    inputs, outputs = rng.standard_normal((2, 90, 6), np.float32)
    folds, sums = np.arange(90) % 3, FoldSums((None, 0, 1))
    for fold in range(3):
        sums.add(fold, inputs[folds == fold], outputs[folds == fold])

    for fold in (None, 1):
        expected = Ridge(2.5, fit_intercept=False).fit(
            inputs[folds != fold], outputs[folds != fold]
        )
        assert np.allclose(solve_ridge(*sums.without(fold), 2.5), expected.coef_.T, atol=1e-5)


def test_the_networks_slopes_match_finite_differences(rng):
    network = Network(3, 5, rng.uniform(1, 2, 4), rng)
    network.weights = [each + rng.normal(0, 0.3, each.shape) for each in network.weights]
    batch = (
        rng.normal(size=(3, 6, 5)),
        *rng.normal(size=(2, 6, 4)),
        1.2 * (rng.random((3, 6, 1)) > 0.2),
    )

    cost, slopes = network.slopes(*batch)

    for weights, slope in zip(network.weights, slopes, strict=True):
        nudge = rng.normal(0, 1e-7, weights.shape)
        weights += nudge
        assert network.slopes(*batch)[0] - cost == pytest.approx(np.vdot(slope, nudge), rel=1e-3)
        weights -= nudge


def test_a_network_learns_what_no_linear_regression_can(rng, monkeypatch):
    monkeypatch.setattr(
        "workbench.training.stages.regression_network.DECAY", 0.1
    )  # sized for thousands of inputs
    monkeypatch.setattr("workbench.training.stages.regression_network.LEAST_STEPS", 1500)
    described = rng.standard_normal((3000, 2, 4), np.float32)
    shapes = rng.normal(0, 5, (3000, 2)).astype(np.float32)
    updates = 3 * np.abs(described[:, :, 0]) - 0.3 * shapes
    plain = Descriptors(2.0, np.ones((2, 1)), np.zeros((2, 4)), np.float32([np.eye(4)] * 2))
    examples = Examples(
        plain, np.array([[50.0, 60.0]]), described, shapes, updates, np.zeros(3000, int)
    )

    stage = train_network(examples, np.arange(2500), rng)

    units = np.maximum(
        described.swapaxes(0, 1) @ stage.descriptors.modes + stage.descriptors.biases[:, None], 0
    )
    found = (
        np.hstack(units) @ stage.weights
        + (shapes + examples.mean) @ stage.shape_weights
        + stage.offset
    )
    assert np.abs(found - updates)[2500:].mean() < 0.5  # the best linear fit leaves 1.4


def test_shape_modes_are_the_principal_components(rng):
    modes = np.linalg.qr(rng.normal(size=(24, 3)))[0].T * [[12], [7], [4]]
    shapes = rng.uniform(0, 100, (12, 2)) + (rng.normal(size=(8000, 3)) @ modes).reshape(-1, 12, 2)
    expected = PCA(3).fit(procrustes(shapes)[1].reshape(-1, 24))

    model = train_shape_model(shapes, 3)

    assert np.allclose(model.deviations**2, expected.explained_variance_, rtol=0.01)
    assert np.allclose(
        np.abs(np.vecdot(model.modes.reshape(3, -1), expected.components_)), 1, atol=1e-3
    )


def test_fusion_is_equation_13_on_maps_turned_every_way(rng):
    voting, response = rng.random((2, 40, 25), np.float32)
    places = rng.uniform(0, 4, (40, 2))

    def every_way(maps):
        squares = maps.reshape(-1, 5, 5)
        ways = [
            np.rot90(each, turns, (1, 2)) for each in (squares, squares.mT) for turns in range(4)
        ]
        return np.concatenate(ways).reshape(-1, 25)

    inputs = np.c_[every_way(voting), every_way(response), np.ones(320)]
    expected = Ridge(0.5, fit_intercept=False).fit(inputs, every_way(target_maps(places, 5)))

    weights = train_fusion_weights(voting, response, places, np.arange(40) < 20, (0.5,))[0]

    assert np.allclose(weights, expected.coef_.T, atol=1e-4)
    assert target_maps(np.array([[3.0, 1.0]]), 5).argmax() == 1 * 5 + 3


def test_the_core_evaluates_an_svm_as_scikit_learn_does(rng):
    patches, others = rng.normal(0, 0.3, (2, 80, 9))
    svm = SVC(gamma=0.7).fit(patches, patches[:, 0] > patches[:, 1] ** 2)
    experts = SvmExperts(
        1.0, 3, 0.7, (svm.support_vectors_,), (svm.dual_coef_[0],), svm.intercept_, np.zeros((1, 2))
    )

    assert np.allclose(experts.decide(0, others), svm.decision_function(others))


def test_profile_distance_is_that_of_probabilistic_pca(rng):
    profiles = rng.normal(size=(1, 4000, 8)) * [3, 2.5, 2, 1, 1, 1, 1, 1]
    pca = PCA(3).fit(profiles[0])
    away = profiles[0, :20] - pca.mean_

    model = train_profiles(ProfileReader(1, 8, 1), profiles, np.ones((1, 4000), bool), 3)

    floor = np.eye(8) * 0.05 * profiles[0].var(axis=0).mean()
    expected = np.vecdot(away @ np.linalg.inv(pca.get_covariance() + floor), away)
    assert np.allclose(model.distances(profiles[:, :20])[0], expected, rtol=0.01)


def test_few_profiles_give_the_model_that_their_repeats_give(rng):
    profiles, reader = rng.normal(size=(2, 12, 30)), ProfileReader(1, 30, 1)
    used = np.ones((2, 12), bool)
    used[1, 2:] = False

    few = train_profiles(reader, profiles, used, 4)
    many = train_profiles(reader, np.tile(profiles, (1, 3, 1)), np.tile(used, 3), 4)

    others = rng.normal(size=(2, 5, 30))
    assert np.allclose(few.distances(others), many.distances(others))


def test_vhe_bands_of_a_red_ramp_and_a_grey_one():
    ramp = np.tile(100 + 3.0 * np.arange(5), (5, 1))

    value, hue, edges = vhe_bands(np.array([ramp, 0 * ramp, 0 * ramp]))

    assert np.allclose(value, ramp[1:-1, 1:-1])
    assert np.allclose(hue, 1, atol=0.01)
    assert np.allclose(edges, 3)
    assert np.allclose(vhe_bands(np.array([ramp] * 3))[1], 0)


def test_weights_apply_to_the_inputs_as_they_are(rng):
    inputs = rng.normal([1, -2], [1, 3], (600, 2))
    sizes = rng.gamma(4, np.exp(inputs @ [0.6, -0.2] + 0.3) / 4)
    plain = GammaRegressor(alpha=0).fit(inputs, sizes)

    weights = _weights_of(GammaRegressor(alpha=0), inputs, sizes)
    assert np.allclose(weights, [*plain.coef_, plain.intercept_], atol=5e-3)


def test_the_warp_carries_an_affine_map_and_its_gradient_is_the_slope(rng):
    mean = rng.uniform(0, 60, (14, 2))
    warp = build_warp(build_mesh(mean, 7.0), mean, 2.0)
    pixels = warp.origin + warp.spacing * np.argwhere(warp.inside)[:, ::-1]
    matrix, shift = rng.normal(size=(2, 2)), rng.normal(size=2)

    assert np.allclose(warp.weights @ (mean @ matrix + shift), pixels @ matrix + shift)
    assert (pixels.min(axis=0) < mean.min(axis=0) - 3).all()
    slopes = picture_gradient(warp, pixels @ [[2.0], [-0.5]])
    assert np.allclose(np.median(slopes, axis=0), [[2, -0.5]], atol=1e-4)
    assert build_mesh(np.c_[np.arange(9.0), np.arange(9.0)], 7.0) is None


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_views_truth_stays_on_its_pixels(rng, mirrored):
    points = np.array([[70.0, 80], [134, 90], [60, 150], [140, 160]])
    image = np.zeros((220, 220), np.uint8)
    image[149:152, 59:62] = 255
    scheme = Scheme("dots", Scheme.numbered(4), ((0,), (1,)), mirror=(1, 0, 3, 2))
    sample = Sample(Pyramid(image), points, np.ones(4, bool), np.ones(4, bool), 0, None)
    data = TrainingSet(scheme, Frame(160, 160, (48.0, 40.0), 64.0), (sample,), (), 1)

    view = AugmentedView(
        data, sample, mirrored, Augmentation(anchor_error=2, bend=5, stretch=1.2), rng
    )

    assert np.allclose(
        center_of_mass(view.planes()[0])[::-1], view.truth[3 if mirrored else 2], atol=0.1
    )


def test_gaps_are_filled_from_the_other_faces(rng):
    base, scheme = rng.uniform(0, 100, (9, 2)), Scheme("nine", Scheme.numbered(9))
    shapes = np.array([Similarity(complex(*rng.normal(size=2)), 5j)(base) for _ in range(3)])
    holed = shapes.copy()
    holed[0, 1] = holed[1, 2] = holed[2, [2, 5]] = np.nan

    assert np.allclose(fill_gaps(holed, scheme), shapes)
    holed[:, 7] = np.nan
    with pytest.raises(WorkbenchError, match="belong: seven"):
        fill_gaps(holed, replace(scheme, names=(*"0123456", "seven", "8")))


def test_a_subject_stays_in_one_fold(rng):
    subjects = [f"person {number % 7}" for number in range(30)]

    folds = assign_folds(subjects, rng)

    assert len(set(zip(subjects, folds, strict=True))) == 7
    assert len(set(folds)) > 2
