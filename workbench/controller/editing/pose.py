"""The pose of the current face as it is drawn, which follows a drag."""

from dataclasses import replace

from workbench.controller.editing.live import LiveFit
from workbench.controller.project.document import Document
from workbench.core.cache import Cache
from workbench.core.head.pose import Poses
from workbench.core.labels import Face
from workbench.io.heads import head_of, poses_of


class LivePose:
    def __init__(self, document: Document, live: LiveFit) -> None:
        self._document, self._live = document, live
        self._fitted = Cache[object, Poses | None](2)

    @property
    def poses(self) -> Poses | None:
        """Of that one face. None where there is none, or its scheme gives no pose."""
        return self._of(self._live.face) if self._live.face else None

    def with_hidden(self, face: Face) -> Face:
        """For showing: with the points that its turn hides marked as hidden."""
        poses = self._of(face)
        return replace(face, hidden=face.hidden | poses.hidden[0]) if poses else face

    def _of(self, face: Face) -> Poses | None:
        scheme = self._document.scheme
        if len(face.points) != scheme.size:  # The scheme has just changed.
            return None
        key = face, head_of(scheme)
        return self._fitted.obtain(key, lambda: poses_of(scheme, face.points[None]))
