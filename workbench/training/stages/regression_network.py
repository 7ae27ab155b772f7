"""A regression with a few rectified units at each probe. With many faces it beats ridge."""

from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.stages.regression import Regression
from workbench.io.models.parts import coarsened
from workbench.training.stages.regression_examples import Examples

UNITS = 32
BATCH = 256
EPOCHS, LEAST_STEPS, WARM_UP_STEPS = 5, 400, 30
RATE, DECAY = 0.01, 1.0
# The rate of each array of `Network.weights`, relative to RATE.
RATE_SHARES = (1.0, 1.0, 0.15, 0.3, 0.1)
# The share of probes that are blanked in each example, as a hidden point's are in a fit.
DROPOUT = 0.15
SHAPE_SCALE = 0.1
# In frame pixels squared: rounds off the tip of the distance, so that it has a slope everywhere.
SMOOTHING = 0.1


class Network:
    """Inputs are scaled to about 1, and outputs by `sizes`, the usual update of each coordinate."""

    def __init__(
        self, probes: int, dimensions: int, sizes: Floats, rng: np.random.Generator
    ) -> None:
        self.sizes, outputs = sizes, len(sizes)
        starts = (
            rng.normal(0, dimensions**-0.5, (probes, dimensions, UNITS)),
            np.zeros((probes, 1, UNITS)),
            rng.normal(0, 0.001, (probes * UNITS, outputs)),
            np.zeros((outputs, outputs)),
            np.zeros(outputs),
        )
        self.weights = [each.astype(sizes.dtype) for each in starts]

    def slopes(
        self, described: Floats, shapes: Floats, updates: Floats, kept: Floats
    ) -> tuple[float, list[Floats]]:
        """The summed distance to the true updates, and its slope for each array of weights.

        `described` is (probes, k, dimensions), and `kept` (probes, k, 1) weighs each probe's units.
        """
        first, biases, second, by_shape, offset = self.weights
        count = len(shapes)
        units = np.maximum(described @ first + biases, 0) * kept
        flat = units.transpose(1, 0, 2).reshape(count, -1)
        off = ((flat @ second + shapes @ by_shape + offset) * self.sizes - updates).reshape(
            count, -1, 2
        )
        distances = np.sqrt(np.vecdot(off, off) + SMOOTHING)[..., None]
        at_output = (off / distances).reshape(count, -1) * self.sizes
        at_units = (at_output @ second.T).reshape(count, -1, UNITS).transpose(1, 0, 2)
        at_units = at_units * (units > 0) * kept
        return float(distances.sum()), [
            described.mT @ at_units,
            at_units.sum(axis=1, keepdims=True),
            flat.T @ at_output,
            shapes.T @ at_output,
            at_output.sum(axis=0),
        ]


def train_network(examples: Examples, rows: Ints, rng: np.random.Generator) -> Regression:
    """Adam with decoupled weight decay, on the given rows of the examples."""
    _, probes, dimensions = examples.described.shape
    gain = 1 / (float(examples.described[:2000].std()) + 1e-6)
    sizes = np.sqrt((examples.updates**2).mean(axis=0).reshape(-1, 2).mean(axis=1)).repeat(2)
    network = Network(probes, dimensions, sizes, rng)
    steps = max(EPOCHS * len(rows) // BATCH, LEAST_STEPS)
    order = np.concatenate([rng.permutation(rows) for _ in range(-(-steps * BATCH // len(rows)))])
    means, squares = ([np.zeros_like(each) for each in network.weights] for _ in range(2))
    for step, batch in enumerate(order[: steps * BATCH].reshape(steps, BATCH), 1):
        kept = (rng.random((probes, BATCH, 1)) > DROPOUT).astype(np.float32) / (1 - DROPOUT)
        described = gain * examples.described[batch].transpose(1, 0, 2)
        shapes = SHAPE_SCALE * examples.shapes[batch]
        slopes = network.slopes(described, shapes, examples.updates[batch], kept)[1]
        rate = RATE * min(step / WARM_UP_STEPS, 1) * (1.01 - step / steps)
        for weights, slope, mean, square, share in zip(
            network.weights, slopes, means, squares, RATE_SHARES, strict=True
        ):
            # The small terms keep the sums of idle units out of slow denormal numbers.
            mean += 0.1 * (slope + 1e-20 - mean)
            square += 0.01 * (slope * slope + 1e-16 - square)
            weights *= 1 - rate * DECAY
            weights -= rate * share * (1 - 0.99**step) ** 0.5 * mean / np.sqrt(square)

    first, biases, second, by_shape, offset = network.weights
    modes = coarsened(gain * examples.descriptors.modes @ first)
    descriptors = replace(examples.descriptors, modes=modes, biases=biases[:, 0])
    return Regression.around(
        examples.mean, descriptors, second * sizes, SHAPE_SCALE * by_shape * sizes, offset * sizes
    )
