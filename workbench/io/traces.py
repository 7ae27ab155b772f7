"""A fit and its trace as a file of NumPy arrays."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import Fit
from workbench.io.files import atomic_write


def save_trace(fit: Fit, path: Path) -> None:
    """Step 7 has "07/points", "07/fused/values" and so on. Only another trace is replaced."""
    if path.exists() and not _is_trace(path):
        raise WorkbenchError(f"{path}: holds something other than a trace, and is not replaced")
    steps = fit.trace or ()
    arrays: dict[str, Any] = {
        "points": fit.points,
        "anchors": fit.anchors,
        "uncertainty": fit.uncertainty,
        "confidence": fit.confidence,
        "stages": [step.stage for step in steps],
        "titles": [step.title for step in steps],
        "iterations": [step.iteration for step in steps],
    }
    for number, step in enumerate(steps):
        own = {"points": step.points, "proposal": step.proposal, "trust": step.trust, **step.arrays}
        for name, maps in step.maps.items():
            own |= {f"{name}/{key}": part for key, part in vars(maps).items() if part is not None}
        arrays |= {f"{number:02}/{name}": values for name, values in own.items()}
    with atomic_write(path) as file:
        np.savez_compressed(file, **arrays)


def _is_trace(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "titles.npy" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False
