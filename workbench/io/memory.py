"""Makes the scratch arrays of a fit cheap."""

import numpy as np


def keep_scratch_memory() -> None:
    """Have the C allocator keep freed megabytes, where it would hand them back at once.

    glibc raises its threshold for that to the largest block freed so far. Without this, a third of
    a fit's time goes to page faults on the same few megabytes.
    """
    np.empty(30_000_000, np.uint8)
