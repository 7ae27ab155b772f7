"""Giving photos and faces their scale, each as one undo step."""

import math
from collections.abc import Collection
from dataclasses import replace

from workbench.analysis.measures import take
from workbench.controller.project.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face
from workbench.core.measure import Measure
from workbench.core.scale import PIXELS, Scale, unit_named, with_scale
from workbench.io.formats.values import number
from workbench.io.project.records import is_frame


def typed_length(length: str, unit: str) -> Scale:
    """As the scale of a line that is one pixel long."""
    try:
        value = number(length)
    except ValueError:
        value = math.nan
    if not value > 0:
        raise WorkbenchError("The length is a number above 0.")
    if not unit.strip() or unit_named(unit) == PIXELS:
        raise WorkbenchError("Name the length's unit, such as mm.")
    return Scale(value, unit_named(unit))


def scale_photos(document: Document, images: Collection[int], scale: Scale | None) -> None:
    """It holds for their faces, those to come too. None takes every scale away."""
    changed = {
        image: replace(
            labels,
            scale=None if is_frame(image) else scale,
            faces=tuple(with_scale(f, None) for f in labels.faces),
        )
        for image, labels in document.labels_within(images).items()
    }
    document.edit("Set the scale" if scale else "Remove the scale", changed)


def scale_faces(document: Document, images: Collection[int], span: Measure, length: Scale) -> int:
    """Each face gets the scale at which its span has that length. Returns how many lack it."""
    lacking = []

    def scaled(face: Face) -> Face:
        if (pixels := float(take({"": span}, "", face.points))) > 0:
            return with_scale(face, length.enlarged(pixels))
        lacking.append(face)
        return face

    given = document.labels_within(images).items()
    changed = {image: replace(each, faces=tuple(map(scaled, each.faces))) for image, each in given}
    document.edit("Set the scale", changed)
    return len(lacking)
