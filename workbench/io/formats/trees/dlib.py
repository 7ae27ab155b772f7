"""dlib's XML data sets, as imglab writes them."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from workbench.core.labels import Face, LabelSet
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.photos import relative_name
from workbench.io.formats.trees.named import NamedFace, gathered
from workbench.io.formats.trees.xml_tree import (
    DECLARATION,
    attribute,
    node,
    read_elements,
    xml_text,
)
from workbench.io.schemes import scheme_from_text, scheme_to_text
from workbench.io.text import blamed, count_note

_SCHEME_NOTE = "Scheme: "


def read(path: Path, job: Import) -> LabelSet:
    faces, paths, stated = list[LabelSet](), list[Path](), None
    with blamed(path):
        for element in read_elements(path, "dataset", "comment", "image"):
            if element.tag == "comment":
                stated = scheme_from_text((element.text or "").strip().removeprefix(_SCHEME_NOTE))
                continue
            paths.append(photo := job.photos.named(attribute(element, "file"), path))
            with blamed(path, photo.name):
                faces += [_face(box).on(photo) for box in element.findall("box[part]")]
        return gathered(faces, paths, stated)


def render(labels: LabelSet, path: Path) -> Iterator[str]:
    yield f"{DECLARATION}<dataset>\n"
    yield xml_text(node(None, "name", path.stem))
    yield xml_text(node(None, "comment", _SCHEME_NOTE + scheme_to_text(labels.scheme)))
    yield "<images>\n"
    for image in labels.images:
        element = node(None, "image", file=relative_name(image.path, path))
        for face in image.faces:
            _add_box(element, face)
        yield xml_text(element)
    yield "</images>\n</dataset>\n"


def caveats(labels: LabelSet) -> list[str]:
    faces = [face for _, face in labels.faces() if not face.missing.all()]
    fractional = any((np.abs(face.points - np.rint(face.points)) > 0).any() for face in faces)
    notes = ["Points are rounded to whole pixels."] if fractional else []
    count = sum(bool(face.missing.any()) for face in faces)
    return notes + count_note("Missing points are left out", count, "face")


def _face(box: Element) -> NamedFace:
    face = NamedFace()
    for part in box.findall("part"):
        name = attribute(part, "name").strip()
        name = (name.lstrip("0") or "0") if name.isdecimal() else name
        face.add(name, *(values.number(attribute(part, axis)) for axis in "xy"))
    return face


def _add_box(image: Element, face: Face) -> None:
    placed = (~face.missing).nonzero()[0]
    points = np.rint(face.points[placed]).astype(int)
    (left, top), (width, height) = points.min(axis=0), np.ptp(points, axis=0) + 1
    box = node(image, "box", top=top, left=left, width=width, height=height)
    # dlib orders parts by name as text.
    digits = max(2, len(str(len(face.points) - 1)))
    for index, (x, y) in zip(placed, points.tolist(), strict=True):
        node(box, "part", name=f"{index:0{digits}}", x=x, y=y)
