"""dlib's XML data sets, as imglab writes them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.named import NamedFace, gathered
from workbench.io.formats.photos import PhotoFinder, relative_name
from workbench.io.formats.scheme_text import scheme_from_text, scheme_to_text
from workbench.io.formats.xml_tree import DECLARATION, Element, attributes, parse_xml, text_element
from workbench.io.text import counted, write_text

_SCHEME_NOTE = "Scheme: "


def read(path: Path, photos: PhotoFinder) -> LabelSet:
    faces: list[LabelSet] = []
    paths: list[Path] = []
    stated: list[Scheme | None] = [None]

    def take_comment(comment: Element) -> None:
        stated[0] = scheme_from_text(comment.text.removeprefix(_SCHEME_NOTE))

    def take_image(image: Element) -> None:
        paths.append(photos.named(image["file"], path))
        faces.extend(_face(box).on(paths[-1]) for box in image.all("box") if box.all("part"))

    parse_xml(path, "dataset", {"comment": take_comment, "image": take_image})
    try:
        return gathered(faces, paths, stated[0])
    except ValueError as error:
        raise WorkbenchError(f"{path}: {error}") from error


def write(labels: LabelSet, path: Path) -> None:
    write_text(path, _pieces(labels, path))


def caveats(labels: LabelSet) -> list[str]:
    faces = [face for _, face in labels.faces() if not face.missing.all()]
    fractional = any((np.abs(face.points - np.rint(face.points)) > 0).any() for face in faces)
    notes = ["Points are rounded to whole pixels."] if fractional else []
    if count := sum(bool(face.missing.any()) for face in faces):
        notes.append(f"Missing points are left out ({counted(count, 'face')}).")
    return notes


def _face(box: Element) -> NamedFace:
    face = NamedFace()
    for part in box.all("part"):
        with part.blamed():
            name = part["name"].strip()
            name = (name.lstrip("0") or "0") if name.isdecimal() else name
            face.add(name, values.number(part["x"]), values.number(part["y"]))
    return face


def _pieces(labels: LabelSet, path: Path) -> Iterator[str]:
    yield f"{DECLARATION}<dataset>\n{text_element('name', path.stem)}\n"
    yield text_element("comment", _SCHEME_NOTE + scheme_to_text(labels.scheme))
    yield "\n<images>\n"
    for image in labels.images:
        yield f"  <image {attributes(file=relative_name(image.path, path))}>\n"
        for face in image.faces:
            yield from _box(face)
        yield "  </image>\n"
    yield "</images>\n</dataset>\n"


def _box(face: Face) -> Iterator[str]:
    placed = (~face.missing).nonzero()[0]
    points = np.rint(face.points[placed]).astype(int)
    (left, top), (width, height) = points.min(axis=0), np.ptp(points, axis=0) + 1
    yield f"    <box {attributes(top=top, left=left, width=width, height=height)}>\n"
    # dlib orders parts by name as text.
    digits = max(2, len(str(len(face.points) - 1)))
    for index, (x, y) in zip(placed, points.tolist(), strict=True):
        yield f'      <part name="{index:0{digits}}" x="{x}" y="{y}"/>\n'
    yield "    </box>\n"
