"""How large an input may be. The limit on a scheme's points is `core.scheme.MAX_POINTS`."""

from pathlib import Path

from workbench.core.errors import WorkbenchError

MEGABYTE = 1_000_000

MAX_PIXELS = 120_000_000
MAX_TABLE_BYTES = 1000 * MEGABYTE
MAX_LABEL_BYTES = 250 * MEGABYTE
MAX_SCHEME_BYTES = 1 * MEGABYTE
MAX_NESTING = 64
MAX_COORDINATE = 10_000_000


def check_file_size(path: Path, limit: int) -> None:
    size = path.stat().st_size
    if size > limit:
        raise WorkbenchError(
            f"{path}: has {size / MEGABYTE:,.1f} MB; the limit is {limit // MEGABYTE:,} MB"
        )
