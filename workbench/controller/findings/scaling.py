"""Giving photos and faces their scale, each as one undo step."""

import math
import re
from collections.abc import Collection
from dataclasses import replace

from workbench.analysis.known_distance import scaled_by
from workbench.controller.project.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.scale import PIXELS, Scale, unit_named, with_scale
from workbench.io.formats.values import number
from workbench.io.project.records import is_frame, listed_id
from workbench.io.text import counted


def typed_length(length: str, unit: str) -> Scale:
    """As the scale of a line that is one pixel long."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", length := length.strip()):
        whole, decimal = length.replace(",", ""), length.replace(",", ".")
        raise WorkbenchError(f"{length} could be {whole} or {decimal}: type one of those.")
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


def scale_faces(document: Document, images: Collection[int], span: str, length: Scale) -> list[str]:
    """Each face gets the scale at which its span has that length. Returns what was not scaled."""
    scheme, given = document.scheme, document.labels_within(images)
    changed = {
        image: replace(each, faces=tuple(scaled_by(f, scheme, span, length) for f in each.faces))
        for image, each in given.items()
    }
    document.edit("Set the scale", changed)
    lacking = sum(face in changed[image].faces for image in given for face in given[image].faces)
    empty = len(set(images) - {listed_id(image) for image in given if given[image].faces})
    counts = {scheme.noun: lacking, "photo": empty}
    return [counted(count, noun) for noun, count in counts.items() if count]
