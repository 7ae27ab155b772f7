"""Commands on whole faces."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from workbench.batch import faces
from workbench.controller.editing.cursor import Cursor
from workbench.controller.editing.live import LiveFit
from workbench.controller.images.listing import Listing
from workbench.controller.images.photos import Photos
from workbench.controller.project.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, Status
from workbench.io.project.records import ImageLabels, listed_id


class FaceCommands:
    def __init__(
        self, document: Document, cursor: Cursor, listing: Listing, photos: Photos, live: LiveFit
    ) -> None:
        self._document, self._cursor, self._listing = document, cursor, listing
        self._photos, self._live = photos, live

    def add(self, anchors: ArrayLike | None = None) -> None:
        """From two clicks, left then right; or with none, for its points to be placed by hand."""
        pair = None if anchors is None else np.array(anchors, float).reshape(2, 2)
        cursor = self._cursor
        if pair is not None and (fault := self._live.anchor_fault(pair)):
            raise WorkbenchError(fault)
        face, key = faces.blank_face(self._document.scheme, pair), object()
        text = self._document.scheme.worded("Add $a_face")
        if cursor.edit(text, lambda old: replace(old, faces=(*old.faces, face)), key):
            cursor.choose_face(-1)
            self._live.refit(text, key)

    def delete(self) -> None:
        """No search or fit brings the face back."""

        def without(labels: ImageLabels) -> ImageLabels:
            rest = list(labels.faces)
            place = faces.place_of(rest.pop(self._cursor.face_index), self._document.scheme)
            deleted = (*labels.deleted, place) if place else labels.deleted
            return replace(labels, faces=tuple(rest), searched=True, deleted=deleted)

        if self._cursor.face:
            self._cursor.edit(self._document.scheme.worded("Delete $a_face"), without)

    def replace_current(self, text: str, change: Callable[[Face], Face]) -> bool:
        """Any other edit of the current face, as one undo step without a refit."""
        index = self._cursor.face_index
        return bool(self._cursor.face) and self._cursor.edit(
            text, lambda labels: faces.with_face(labels, index, change(labels.faces[index]))
        )

    def approve(self) -> bool:
        """A face without points cannot be approved."""
        if (face := self._cursor.settled_face()) is None or face.missing.all():
            return False
        return self.replace_current("Approve", _approved)

    def approve_and_next(self) -> bool:
        """False if no other face is left to go to."""
        self.approve()
        here = (self._cursor.image, self._cursor.face_index)
        self._listing.go_to_unapproved()
        return here != (self._cursor.image, self._cursor.face_index)

    def approve_photos(self, images: Collection[int]) -> int:
        """Every face that has points, as one undo step. Returns how many photos have one."""
        given = {image: self._document.labels(image) for image in images}
        due = {i: each for i, each in given.items() if not all(f.missing.all() for f in each.faces)}
        return len(due) * self._change_all("Approve", due, _approved)

    def reopen(self) -> None:
        """Withdraw an approval, so that refits may move the model's points again.

        It is that of every face in the selected photos and clips, if there are several.
        """
        if rows := self._listing.several():
            self._change_all("Withdraw approval", self._document.labels_within(rows), _reopened)
        else:
            self.replace_current("Withdraw approval", _reopened)

    def set_subject(self, subject: str) -> None:
        self.replace_current("Set the subject", lambda face: replace(face, subject=subject.strip()))

    def subjects_from_names(self, pattern: str) -> dict[int, str]:
        """By image, what the regular expression, or its first group, matches in the file's name."""
        try:
            expression = re.compile(pattern)
        except re.error as error:
            raise WorkbenchError(f"The pattern is not a regular expression: {error}") from error
        entries = self._document.entries.items()
        matches = ((image, expression.search(entry.path.name)) for image, entry in entries)
        group = min(expression.groups, 1)
        return {image: match[group] for image, match in matches if match and match[group]}

    def set_subjects(self, subjects: Mapping[int, str]) -> None:
        """Give every face of each of these images its subject."""
        changed = {}
        for image, _, labels in self._document.records():
            if (row := listed_id(image)) in subjects:
                named = tuple(replace(face, subject=subjects[row]) for face in labels.faces)
                changed[image] = replace(labels, faces=named)
        self._document.edit("Set the subjects", changed)

    def _change_all(
        self, text: str, given: Mapping[int, ImageLabels], change: Callable[[Face], Face]
    ) -> bool:
        changed = {i: replace(own, faces=tuple(map(change, own.faces))) for i, own in given.items()}
        return self._document.edit(text, changed, based_on=given)


def _approved(face: Face) -> Face:
    return face if face.missing.all() else replace(face, status=Status.APPROVED)


def _reopened(face: Face) -> Face:
    is_touched = faces.held_points(face).any() or face.hidden.any()
    status = Status.EDITED if is_touched else Status.FITTED
    return replace(face, status=status) if face.status is Status.APPROVED else face
