"""Faces whose points come one by one, each with its name, in any order."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.base import Points
from workbench.io.formats.matching import united
from workbench.io.text import quoted


class NamedFace:
    def __init__(self) -> None:
        self._points: dict[str, tuple[float, float]] = {}
        self._hidden: list[bool] = []

    def add(self, name: str, x: float, y: float, *, hidden: bool = False) -> None:
        if not name:
            raise ValueError("a point has no name")
        if name in self._points:
            raise ValueError(f"one face has two points named {quoted(name)}; group each face")
        self._points[name] = (x, y)
        self._hidden.append(hidden)

    def on(self, photo: Path) -> LabelSet:
        face = values.imported_face(list(self._points.values()), self._hidden)
        faces = () if face.missing.all() else (face,)
        return LabelSet(_shared_scheme(tuple(self._points)), (LabelledImage(photo, faces),))


def gathered(faces: Sequence[LabelSet], photos: Iterable[Path], stated: Scheme | None) -> LabelSet:
    """All `photos` in their order, with or without a face."""
    blank = values.label_set(stated or values.unnamed_scheme(0), dict.fromkeys(photos, ()))
    return united([blank, *faces], Points.BY_NAME)


# Most faces of a file list the same names.
_shared_scheme = lru_cache(maxsize=64)(values.unnamed_scheme)
