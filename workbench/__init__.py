"""Landmark Workbench. The public names load on first use, so importing this is cheap."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_HOMES = {
    "Fit": "workbench.core.fitting.fit",
    "FitSettings": "workbench.core.settings",
    "Model": "workbench.core.model",
    "WorkbenchError": "workbench.core.errors",
    "disagreements": "workbench.explanation.disagreement",
    "explain": "workbench.explanation.account",
    "find_faces": "workbench.io.detection",
    "head_pose": "workbench.io.heads",
    "load_model": "workbench.io.models.files",
    "map_figure": "workbench.explanation.figure",
    "open_clip": "workbench.io.clips.clip",
    "read_image": "workbench.io.images",
    "read_labels": "workbench.io.formats",
    "save_figure": "workbench.explanation.figure",
    "save_model": "workbench.io.models.files",
    "write_labels": "workbench.io.formats",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
