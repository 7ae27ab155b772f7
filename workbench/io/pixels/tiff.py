"""The samples of a TIFF's page."""

from typing import Any

import numpy as np
from PIL import Image as Pillow

from workbench.core.errors import WorkbenchError
from workbench.io.pixels.samples import Samples, to_8_bits

# TIFF's kinds of colour, as Pillow's modes.
_MODES = {
    **dict.fromkeys(("MINISBLACK", "MINISWHITE", "PALETTE"), "L"),
    **{"RGB": "RGB", "SEPARATED": "CMYK", "YCBCR": "YCbCr", "CIELAB": "LAB"},
}
_UNSPECIFIED, _PREMULTIPLIED = (0,), (1,)


def tiff_samples(page: Any) -> Samples:
    # The axes are: separate planes, depth, rows, columns, and samples side by side.
    stack = page.asarray(squeeze=False)[:, 0]
    bands = np.moveaxis(stack, 0, -1).reshape(*stack.shape[1:3], -1)
    kind, bits = page.photometric.name, page.bitspersample
    if kind == "YCBCR" and page.compression.name.endswith("JPEG"):
        kind = "RGB"  # its decoder has converted it
    if kind not in _MODES:
        raise WorkbenchError(f"its colours are stored as {kind}, which is not read")
    mode = _MODES[kind]
    values, extra = np.split(bands, [Pillow.getmodebands(mode)], axis=-1)
    alpha = extra[..., 0] if extra.size and page.extrasamples[:1] != _UNSPECIFIED else None
    if bits < 8 and alpha is not None:
        alpha = to_8_bits(alpha, bits)
    if kind == "PALETTE":
        return Samples(to_8_bits(page.colormap.T)[values[..., 0]], "RGB", alpha)
    if bits < 8:
        values, bits = to_8_bits(values, bits), 8
    if kind == "MINISWHITE":
        # Data that does not fill its bits may have been turned over at either depth.
        is_turned_whole = values.dtype.kind == "u" and values.min() >> (bits - 1)
        values = ~values & (2**bits - 1) if is_turned_whole else 255 - to_8_bits(values)
        return Samples(values, mode, alpha, bits)
    return Samples(values, mode, alpha, bits, page.extrasamples[:1] == _PREMULTIPLIED)
