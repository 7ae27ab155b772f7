"""The layers. A picture is (rows, columns, channels), and batch norm is folded into the weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.stored import stored

# Windows are copied out in strips of about so many numbers, which stay in the processor's cache.
STRIP = 150_000


def rectified(values: Floats) -> Floats:
    """In place."""
    return np.asarray(np.maximum(values, 0, out=values))


def _padded(picture: Floats, margin: int) -> Floats:
    rows, columns, channels = picture.shape
    padded = np.zeros((rows + 2 * margin, columns + 2 * margin, channels), np.float32)
    padded[margin : margin + rows, margin : margin + columns] = picture
    return padded


def max_pooled(picture: Floats) -> Floats:
    """Over 3×3 windows, 2 apart, of a rectified picture with even sides."""
    padded = _padded(picture, 1)
    rows = np.maximum(np.maximum(padded[:-2:2], padded[1:-1:2]), padded[2::2])
    return np.asarray(np.maximum(np.maximum(rows[:, :-2:2], rows[:, 1:-1:2]), rows[:, 2::2]))


@stored("convolution")
@dataclass(frozen=True, eq=False)
class Convolution:
    weights: Floats  # (side, side, inputs, outputs)
    biases: Floats
    stride: int
    scales: Floats | None = None  # of each output, where the weights are kept as whole numbers

    @cached_property
    def _matrix(self) -> Floats:
        matrix = self.weights.reshape(-1, len(self.biases))
        return matrix if self.scales is None else matrix * self.scales

    def __call__(self, picture: Floats) -> Floats:
        (side, _, inputs, outputs), matrix, stride = self.weights.shape, self._matrix, self.stride
        rows, columns = -(-len(picture) // stride), -(-picture.shape[1] // stride)
        padded = _padded(picture, side // 2) if side > 1 else np.ascontiguousarray(picture)
        down, across, along = padded.strides
        steps = (stride * down, stride * across, down, along)
        windows = np.ndarray((rows, columns, side, side * inputs), padded.dtype, padded, 0, steps)
        result = np.empty((rows, columns, outputs), np.float32)
        height = max(STRIP // (columns * len(matrix)), 256 // columns, 1)
        for top in range(0, rows, height):
            strip = windows[top : top + height].reshape(-1, len(matrix))
            np.matmul(strip, matrix, out=result[top : top + height].reshape(-1, outputs))
        result += self.biases
        return result


@stored("residual_block")
@dataclass(frozen=True, eq=False)
class ResidualBlock:
    first: Convolution
    second: Convolution
    shortcut: Convolution | None  # where the block halves the picture

    def __call__(self, picture: Floats) -> Floats:
        result = self.second(rectified(self.first(picture)))
        result += self.shortcut(picture) if self.shortcut else picture
        return rectified(result)


def resnet_stages(
    stem: Convolution, stages: tuple[tuple[ResidualBlock, ...], ...], picture: Floats
) -> list[Floats]:
    """What each stage gives, fine to coarse. The picture's sides are multiples of 4."""
    picture, outputs = max_pooled(rectified(stem(picture))), []
    for blocks in stages:
        for block in blocks:
            picture = block(picture)
        outputs.append(picture)
    return outputs


@stored("merge")
@dataclass(frozen=True, eq=False)
class Merge:
    """One step of the top-down path: a coarse picture joins one of twice its size."""

    from_coarse: Convolution
    from_fine: Convolution
    mix: Convolution

    def __call__(self, coarse: Floats, fine: Floats) -> Floats:
        enlarged = self.from_coarse(coarse).repeat(2, axis=0).repeat(2, axis=1)
        return rectified(self.mix(rectified(enlarged + self.from_fine(fine))))
