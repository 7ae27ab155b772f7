"""CVAT for images 1.1: a skeleton a face, or a plain `points` shape."""

import math
import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.base import Points
from workbench.io.formats.contours import contours_of, edges_of
from workbench.io.formats.matching import united
from workbench.io.formats.named import NamedFace
from workbench.io.formats.photos import PhotoFinder, relative_name
from workbench.io.formats.xml_tree import DECLARATION, Element, attributes, parse_xml, text_element
from workbench.io.text import quoted, write_text


def read(path: Path, photos: PhotoFinder) -> LabelSet:
    labels: list[Element] = []
    paths: list[Path] = []
    skeletons: list[LabelSet] = []
    loose: list[LabelSet] = []
    kinds: set[str] = set()

    def take_image(image: Element) -> None:
        paths.append(photos.named(image["name"], path, [path.parent / "images"]))
        for skeleton in image.all("skeleton"):
            kinds.add(skeleton.attributes.get("label", ""))
            skeletons.append(_skeleton(skeleton).on(paths[-1]))
        loose.extend(face.on(paths[-1]) for face in _loose_faces(image.all("points")))

    def refuse_track(track: Element) -> None:
        raise ValueError("this is CVAT for video; export the task as CVAT for images")

    takers = {"label": labels.append, "image": take_image, "track": refuse_track}
    parse_xml(path, "annotations", takers)
    try:
        declared = values.label_set(_declared(labels, kinds), dict.fromkeys(paths, ()))
        faces = skeletons or loose
        return united(
            [declared, *faces], Points.IN_ORDER if declared.scheme.size else Points.BY_NAME
        )
    except ValueError as error:
        raise WorkbenchError(f"{path}: {error}") from error


def write(labels: LabelSet, path: Path) -> None:
    write_text(path, _pieces(labels, path))


def _skeleton(skeleton: Element) -> NamedFace:
    face = NamedFace()
    for shape in skeleton.all("points"):
        _add(face, shape)
    return face


def _loose_faces(shapes: list[Element]) -> list[NamedFace]:
    """A shape of several points is a face; single points are tied by their group."""
    faces: dict[str | int, NamedFace] = {}
    for place, shape in enumerate(shapes):
        pairs = shape["points"].split(";")
        if len(pairs) == 1:
            _add(faces.setdefault(shape.attributes.get("group_id", ""), NamedFace()), shape)
            continue
        faces[place] = NamedFace()
        with shape.blamed():
            for index, pair in enumerate(pairs):
                faces[place].add(str(index), *_pair(pair))
    return list(faces.values())


def _add(face: NamedFace, shape: Element) -> None:
    with shape.blamed():
        x, y = (math.nan, math.nan) if _is_set(shape, "outside") else _pair(shape["points"])
        face.add(shape["label"].strip(), x, y, hidden=_is_set(shape, "occluded"))


def _is_set(shape: Element, flag: str) -> bool:
    return shape.attributes.get(flag, "").strip().lower() in ("1", "true")


def _pair(text: str) -> tuple[float, float]:
    words = text.split(",")
    if len(words) != 2:
        raise ValueError(f"expected x,y, not {quoted(text)}")
    return values.number(words[0]), values.number(words[1])


def _declared(labels: list[Element], kinds: set[str]) -> Scheme:
    """The order of the points and their edges, from the labels of the skeletons in use."""
    own = (label for label in labels if label.text_of("parent") in kinds - {""})
    names = list(dict.fromkeys(label.text_of("name") for label in own))
    drawing = "".join(label.text_of("svg") for label in labels if label.text_of("name") in kinds)
    tags = [
        {
            key: unescape(value)
            for key, _, value in re.findall(r"""data-([\w-]{1,20})=(["'])(.*?)\2""", tag)
        }
        for tag in drawing.split("<")
    ]
    places = {name: place for place, name in enumerate(names)}
    nodes = {
        tag.get("node-id"): places[tag["label-name"]]
        for tag in tags
        if tag.get("label-name") in places
    }
    ends = ((tag["node-from"], tag.get("node-to")) for tag in tags if "node-from" in tag)
    edges = [(nodes[start], nodes[end]) for start, end in ends if start in nodes and end in nodes]
    return values.unnamed_scheme(names, contours_of(edges))


def _pieces(labels: LabelSet, path: Path) -> Iterator[str]:
    kind = values.object_name(labels.scheme)
    yield f"{DECLARATION}<annotations>\n<version>1.1</version>\n<meta><task><labels>\n"
    yield f"  <label><name>{kind}</name><type>skeleton</type><attributes/>"
    yield text_element("svg", "\n".join(_drawing(labels))) + "</label>\n"
    for name in labels.scheme.names:
        yield f"  <label>{text_element('name', name)}<type>points</type><attributes/>"
        yield f"<parent>{kind}</parent></label>\n"
    yield "</labels></task></meta>\n"
    for id, image in enumerate(labels.images):
        size = dict(zip(("width", "height"), values.known_size(image.path) or (), strict=False))
        yield f"<image {attributes(id=id, name=relative_name(image.path, path), **size)}>\n"
        for face in image.faces:
            yield f'  <skeleton label="{kind}" source="manual" z_order="0">\n'
            yield from _points(face, labels.scheme)
            yield "  </skeleton>\n"
        yield "</image>\n"
    yield "</annotations>\n"


def _points(face: Face, scheme: Scheme) -> Iterator[str]:
    points = values.rounded(np.nan_to_num(face.points)).tolist()
    for name, (x, y), missing, hidden in zip(
        scheme.names, points, face.missing, face.hidden, strict=True
    ):
        state = attributes(outside=int(missing), occluded=int(hidden), points=f"{x},{y}")
        yield f'    <points {attributes(label=name)} source="manual" {state}/>\n'


def _drawing(labels: LabelSet) -> Iterator[str]:
    """The skeleton as CVAT sketches it, in a square of 100, after the most complete face."""
    faces = (face for _, face in labels.faces())
    face = min(faces, key=lambda face: face.missing.sum(), default=None)
    sketch = np.full((labels.scheme.size, 2), 50.0)
    if face is not None:
        box = values.box_of(face)
        sketch = np.nan_to_num(5 + 90 * (face.points - box[:2]) / max(*box[2:], 1), nan=50).round(2)
    for start, end in edges_of(labels.scheme):
        (x1, y1), (x2, y2) = sketch[start], sketch[end]
        data = f'data-type="edge" data-node-from="{start + 1}" data-node-to="{end + 1}"'
        yield f"<line {attributes(x1=x1, y1=y1, x2=x2, y2=y2)} {data}></line>"
    for id, (name, (x, y)) in enumerate(zip(labels.scheme.names, sketch, strict=True), 1):
        data = attributes(**{"data-element-id": id, "data-node-id": id, "data-label-name": name})
        yield f'<circle r="0.75" cx="{x}" cy="{y}" data-type="element node" {data}></circle>'
