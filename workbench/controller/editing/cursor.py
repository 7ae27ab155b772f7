"""Where the user is: the current image, its current face, and the selected points."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal, SignalInstance

from workbench.batch.faces import at_moment
from workbench.controller.project.document import Changed, Document, DocumentChange
from workbench.core.labels import Face, Moment
from workbench.core.scale import Scale
from workbench.io.project.layout import same_labels
from workbench.io.project.records import ImageLabels, frame_ids, is_frame, listed_id
from workbench.video.reel import Reel, reels_in


class Cursor(QObject):
    image_changed = Signal()
    face_changed = Signal()  # another face is the current one
    labels_changed = Signal()  # the current image's, or another image's are current
    selection_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.image: int | None = None
        self.reel: Reel | None = None  # that the image is a frame of
        self.track = ""  # the one to keep to from frame to frame, also where it is absent
        self.labels = ImageLabels()
        self.face_index = 0
        self.selection: tuple[int, ...] = ()  # the last one is the point in focus
        document.derive(self._catch_up)

    @property
    def face(self) -> Face | None:
        """As stored, for showing. During a gesture the one to draw is `LiveFit.face`."""
        faces = self.labels.faces
        return faces[self.face_index] if faces else None

    @property
    def point(self) -> int | None:
        return self.selection[-1] if self.selection else None

    @property
    def row(self) -> int | None:
        """The image as the list knows it."""
        return None if self.image is None else listed_id(self.image)

    @property
    def frame(self) -> int | None:
        return self.reel.frame_of(self.image) if self.reel and self.image else None

    @property
    def moment(self) -> Moment | None:
        """It opens the clip, so ask only while the frame is shown."""
        return self.reel.moment(frame) if self.reel and (frame := self.frame) is not None else None

    @property
    def scale(self) -> Scale | None:
        scale = self.labels.scale_of(self.face)
        if scale is None and (clip := self._clip_row()):
            return (self._document.storage.labels(clip) or self.labels).scale
        return scale

    def settled_face(self) -> Face | None:
        """The face for a command to start from: any edit under way is stored first."""
        self._document.settle([self.image or 0])
        return self.face

    def edit(
        self, text: str, change: Callable[[ImageLabels], ImageLabels | None], key: object = None
    ) -> bool:
        """Of the current image's labels, as one undo step. `change` gives None to leave them."""
        self._document.settle([self.image or 0])
        if self.image is None or (changed := change(self.labels)) is None:
            return False
        is_added = len(changed.faces) > len(self.labels.faces)
        face = len(self.labels.faces) if is_added else self.face_index
        if is_added:
            # A photo is not searched for a face that it now has. A frame is still to be tracked.
            is_searched = changed.searched or not self.reel
            changed = replace(at_moment(changed, self.moment), searched=is_searched)
        based_on = {self.image: self.labels}
        return self._document.edit(
            text, {self.image: changed}, based_on=based_on, face=face, key=key
        )

    def go_to(self, image: int, face: int | None = None) -> None:
        """To a clip is to its first frame. The face is by default the first, or the track's."""
        self._document.refresh()
        if self._document.has(image) and (image, face or 0) != (self.image, self.face_index):
            for signal in self._move(image, face):
                signal.emit()

    def choose_face(self, index: int) -> None:
        """Counted around, so that `face_index + 1` is always the next."""
        if self.image is not None and self.labels.faces:
            self.go_to(self.image, index % len(self.labels.faces))

    def select(self, indices: Iterable[int], extend: bool = False) -> None:
        chosen = [int(index) for index in indices if 0 <= index < self._document.scheme.size]
        kept = [index for index in self.selection if extend and index not in chosen]
        selection = tuple(dict.fromkeys(kept + chosen))
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def toggle(self, index: int) -> None:
        others = [other for other in self.selection if other != index]
        self.select(others if index in self.selection else [*others, index])

    def _move(
        self, image: int | None, face: int | None, afresh: bool = False
    ) -> list[SignalInstance]:
        storage = self._document.storage
        if image and not is_frame(image) and self._document.file_of(image).is_clip:
            image = frame_ids(image)[0]
        if afresh or not (image and self.reel and self.reel.frame_of(image) is not None):
            self.reel, self.track = self._reel_of(image), ""
        labels = (None if image is None else storage.labels(image)) or ImageLabels()
        tracks = [each.track for each in labels.faces]
        keeps_track = face is None and self.track
        if face is None:
            face = tracks.index(self.track) if self.track in tracks else 0
        face = max(0, min(face, len(labels.faces) - 1))
        self.track = self.track if keeps_track or not tracks else tracks[face]
        size = self._document.scheme.size
        selection = () if afresh else tuple(i for i in self.selection if i < size)
        is_other_image = afresh or image != self.image
        is_other_face = (face, bool(labels.faces)) != (self.face_index, bool(self.labels.faces))
        is_relabelled = not same_labels(labels, self.labels)
        due = (
            (self.image_changed, is_other_image),
            (self.face_changed, is_other_image or is_other_face),
            (self.labels_changed, is_other_image or is_relabelled),
            (self.selection_changed, selection != self.selection),
        )
        self.image, self.face_index, self.selection = image, face, selection
        self.labels = labels if is_relabelled else self.labels
        if (is_other_image or is_other_face) and not afresh:
            storage.defer("position", [image, face])
        return [signal for signal, is_due in due if is_due]

    def _catch_up(self, change: DocumentChange) -> list[SignalInstance]:
        if not change.kinds & (Changed.IMAGES | Changed.LABELS | Changed.SETUP | Changed.FILES):
            return []
        if change.kinds & (Changed.IMAGES | Changed.SETUP | Changed.FILES):
            self.reel = self._reel_of(self.image)
        afresh, entries = Changed.PROJECT in change.kinds, self._document.entries
        image, face = self._stored_position() if afresh else (self.image, self.face_index)
        step = change.replayed
        # Go to where an undo or a redo has happened. A correction comes before its neighbours.
        where = next(iter(step.changes), 0) if step else 0
        is_local = step and (len(step.changes) == 1 or step.face is not None)
        if step and is_local and self._document.has(where) and where != self._clip_row():
            image, face = where, (face if where == image else 0) if step.face is None else step.face
        if not self._document.has(image or 0):
            later = (other for other in entries if other > listed_id(image or 0))
            image, face = min(later, default=max(entries, default=None)), 0
        # What the tracker adds to a frame must not take the cursor off its track.
        is_astray = not (afresh or step) and self.track != (self.face.track if self.face else "")
        return self._move(image, None if is_astray else face, afresh)

    def _clip_row(self) -> int | None:
        return self.row if self.row != self.image else None

    def _reel_of(self, image: int | None) -> Reel | None:
        document, row = self._document, listed_id(image or 0)
        own = tuple(rows for rows in document.setup.sequences if row in rows)
        files = {i: document.file_of(i) for i in (own[0] if own else [row]) if document.has(i)}
        return next(iter(reels_in(files, own)), None) if row in files else None

    def _stored_position(self) -> tuple[int | None, int]:
        match self._document.storage.store.get("position"):
            case [int(image), int(face)]:
                return image, face
        return None, 0
