"""Names for the array types in signatures. Docstrings give the shapes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
# uint8, (rows, columns) for grey or (rows, columns, 3) for RGB.
Image: TypeAlias = NDArray[np.uint8]
