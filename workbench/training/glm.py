"""Two small generalised linear models; scikit-learn takes longer to load than they to fit."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from workbench.core.arrays import Floats


def fit_glm(inputs: Floats, outputs: Floats, is_logistic: bool, penalty: float) -> Floats:
    """Weights, the last a constant, of a logistic regression or a gamma one with a log link."""
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    design = np.column_stack([(inputs - centre) / scale, np.ones(len(inputs))])
    penalties = np.append(np.full(inputs.shape[1], penalty), 1e-6)

    def cost(weights: Floats) -> tuple[float, Floats]:
        linear = design @ weights
        if is_logistic:
            losses, slopes = np.logaddexp(0, linear) - outputs * linear, expit(linear) - outputs
        else:
            ratios = outputs * np.exp(-linear.clip(-20))
            losses, slopes = ratios + linear, 1 - ratios
        total = float(losses.mean() + penalties @ weights**2 / 2)
        return total, slopes @ design / len(design) + penalties * weights

    weights = minimize(cost, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
    return np.append(weights[:-1] / scale, weights[-1] - weights[:-1] @ (centre / scale))
