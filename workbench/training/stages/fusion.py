"""Learns equation 13, and how sharply to read a map, from held-out responses."""

import math

import numpy as np
from scipy.optimize import minimize_scalar

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.stages.hough.fusion import peak_at_one
from workbench.core.stages.hough.response import square_grid
from workbench.training.ridge import solve_ridge

TARGET_WIDTH = 1.0  # steps
SHARPNESS_MAPS = 1500


def target_maps(places: Floats, side: int) -> Floats:
    """(k, side ** 2) Gaussians at (k, 2) true places, given in steps from a map's corner."""
    apart = np.arange(side, dtype=np.float32) - places.astype(np.float32)[..., None]
    x, y = np.exp(-0.5 * np.minimum((apart / TARGET_WIDTH) ** 2, 40)).transpose(1, 0, 2)
    return np.asarray(y[:, :, None] * x[:, None]).reshape(len(places), -1)


def _symmetries(side: int) -> list[Ints]:
    """The eight turns and flips of a square map, each as an order of its cells."""
    cells = np.arange(side * side).reshape(side, side)
    return [np.rot90(each, turns).ravel() for each in (cells, cells.T) for turns in range(4)]


def _sums(inputs: Floats, targets: Floats, side: int) -> tuple[Floats, Floats]:
    """XᵀX and XᵀY, as if each map were also given turned and flipped: one W serves all points."""
    gram, cross = inputs.T @ inputs, inputs.T @ targets
    all_grams, all_crosses = np.zeros(gram.shape), np.zeros(cross.shape)
    for cells in _symmetries(side):
        order = np.concatenate([cells, cells + len(cells), [2 * len(cells)]])
        all_grams += gram[order][:, order]
        all_crosses += cross[order][:, cells]
    return all_grams, all_crosses


def best_sharpness(scores: Floats, prior: Floats, places: Floats, side: int) -> float:
    """The β at which softmax(β scores + prior) makes the (k, 2) true places likeliest."""
    inside = np.flatnonzero(((places > -0.5) & (places < side - 0.5)).all(axis=1))
    if len(inside) == 0:
        return 1.0
    some = inside[:: -(-len(inside) // SHARPNESS_MAPS)]
    scores, prior = scores[some], prior[some]
    near = (1 - np.abs(square_grid(np.arange(side)) - places[some, None].clip(0, side - 1))).clip(0)
    at_truth = float(np.vecdot(near.prod(axis=2), scores).mean())

    def cost(log_sharpness: float) -> float:
        sharpness = float(np.exp(log_sharpness))
        logs = sharpness * scores + prior
        totals = np.log(peak_at_one(logs).sum(axis=1)) + logs.max(axis=1)
        return float(totals.mean()) - sharpness * at_truth

    found = minimize_scalar(cost, bounds=(-3, 4.5), method="bounded", options={"xatol": 0.05})
    return float(np.exp(found.x))


def train_fusion_weights(
    voting: Floats, response: Floats, places: Floats, half: Mask, penalties: tuple[float, ...]
) -> tuple[Floats, Floats, Floats]:
    """W from (k, m) maps and the (k, 2) true places on them: of all, of `half`, and of the rest.

    λ is the penalty that does best from each half on the other.
    """
    side = math.isqrt(voting.shape[1])
    inputs = np.concatenate([voting, response, np.ones((len(voting), 1), np.float32)], axis=1)
    inputs[np.abs(inputs) < 1e-6] = 0  # products of tiny numbers are slow
    targets = target_maps(places, side)
    first, second = (_sums(inputs[rows], targets[rows], side) for rows in (half, ~half))

    def misfit(weights: Floats, gram: Floats, cross: Floats) -> float:
        return float(np.vdot(weights, gram @ weights - 2 * cross))

    tried = {key: (solve_ridge(*first, key), solve_ridge(*second, key)) for key in penalties}
    best = min(
        tried, key=lambda key: misfit(tried[key][0], *second) + misfit(tried[key][1], *first)
    )
    whole = solve_ridge(first[0] + second[0], first[1] + second[1], best)
    return (
        whole.astype(np.float32),
        tried[best][0].astype(np.float32),
        tried[best][1].astype(np.float32),
    )
