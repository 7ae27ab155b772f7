"""How large an input may be. The limit on a scheme's points is `core.scheme.MAX_POINTS`."""

import re
from pathlib import Path

import numpy as np

from workbench.core.errors import WorkbenchError

MEGABYTE = 1_000_000

MAX_PIXELS = 120_000_000
MAX_FRAME_PIXELS = 40_000_000
MAX_FRAMES = 1_000_000
MAX_CLIP_BYTES = 500_000 * MEGABYTE
MAX_GIF_BYTES = 1000 * MEGABYTE
MAX_TABLE_BYTES = 1000 * MEGABYTE
MAX_LABEL_BYTES = 250 * MEGABYTE
MAX_SHEET_BYTES = 50 * MEGABYTE
MAX_WORKBOOK_BYTES = 200 * MEGABYTE  # unpacked
MAX_SCHEME_BYTES = 1 * MEGABYTE
MAX_NESTING = 64
MAX_COORDINATE = 10_000_000

QUOTED_TEXT = r'"(?:[^"\\]++|\\.)*+"?'


def check_file_size(path: Path, limit: int) -> None:
    size = path.stat().st_size
    if size > limit:
        raise WorkbenchError(
            f"{path}: has {size / MEGABYTE:,.1f} MB; the limit is {limit // MEGABYTE:,} MB"
        )


def check_nesting(text: str, path: Path) -> None:
    """Of the brackets in JSON or YAML, before a parser recurses into them."""
    bare = re.sub(QUOTED_TEXT, "", text).encode()
    brackets = bare.translate(None, bytes(set(range(256)) - set(b"[]{}")))
    steps = np.frombuffer(brackets.translate(bytes.maketrans(b"[{]}", b"\1\1\xff\xff")), np.int8)
    # 8 bits suffice: the sum passes the limit before it can wrap.
    if steps.cumsum(dtype=np.int8).max(initial=0) > MAX_NESTING:
        raise WorkbenchError(f"{path}: is nested deeper than the limit of {MAX_NESTING} levels")
