"""The arrays of an `.npz` file, read without pickles and without trusting what it claims."""

import math
from collections.abc import Callable
from zipfile import ZipFile

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import WorkbenchError

PIECE = 1 << 22  # bytes


def read_array(
    archive: ZipFile, name: str, check_shape: Callable[[tuple[int, ...]], None] = lambda _: None
) -> Array:
    """Not `np.load`, which reserves whatever size a header claims. `check_shape` may refuse it."""
    entry = archive.getinfo(f"{name}.npy")
    with archive.open(entry) as member:
        np.lib.format.read_magic(member)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(member)
        if dtype.kind not in "buif":
            held = "pickled Python objects, which are never opened" if dtype.hasobject else dtype
            raise WorkbenchError(f"`{name}` must hold numbers, but holds {held}")
        check_shape(shape)
        if (size := math.prod(shape) * dtype.itemsize) > entry.file_size:
            raise ValueError(f"`{name}` is cut short")
        content = np.empty(size, np.uint8)
        for start in range(0, size, PIECE):
            piece = content[start : start + PIECE]
            piece[:] = np.frombuffer(member.read(len(piece)), np.uint8, len(piece))
    content.flags.writeable = False
    return content.view(dtype).reshape(shape, order="F" if by_column else "C")
