"""Reading a label file on behalf of a project or a model."""

from collections.abc import Callable
from pathlib import Path

from workbench.core.labels import LabelSet
from workbench.core.scheme import Scheme
from workbench.io.errors import OnError, OnNote
from workbench.io.formats import format_of, read_labels
from workbench.io.formats.base import Points


def read_for(
    path: Path,
    scheme: Scheme,
    on_error: OnError,
    on_note: OnNote,
    progress: Callable[[float], None] = lambda share: None,
) -> LabelSet:
    """In the file's own scheme; but a file of anchors alone gives blank faces of `scheme`."""
    format = format_of(path)
    wanted = scheme if format.points is Points.ANCHORS_ONLY else None
    return read_labels(
        path,
        format,
        wanted,
        on_error=on_error,
        on_note=on_note,
        progress=progress,
    )
