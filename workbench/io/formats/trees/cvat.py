"""CVAT for images 1.1: a skeleton a face, or plain `points` shapes."""

import math
import re
from collections.abc import Iterator, Sequence
from copy import copy
from html import unescape
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from workbench.core.labels import Face, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.base import Import, Points
from workbench.io.formats.footage import foreign_frame
from workbench.io.formats.layouts import common_folder
from workbench.io.formats.matching import united
from workbench.io.formats.photos import relative_name
from workbench.io.formats.trees.named import NamedFace
from workbench.io.formats.trees.xml_tree import (
    DECLARATION,
    attribute,
    node,
    read_elements,
    xml_text,
)
from workbench.io.text import blamed, quoted

# Ours: the way from the file to the photos, whose names must be those that a task has.
_PHOTO_FOLDER = "photo_folder"
_TAGS = ("label", "image", "track", "source", _PHOTO_FOLDER)
_FRAME = re.compile(r"frame_([0-9]{6})(\.png)?", re.IGNORECASE)
_DATA_ATTRIBUTE = re.compile(r"""data-([\w-]{1,20})=(["'])(.*?)\2""")


def read(path: Path, job: Import) -> LabelSet:
    labels, skeletons, kinds = list[Element](), list[LabelSet](), set[str]()
    loose, subsets, folder = dict[Path, list[Element]](), dict[Path, str](), ""
    clips: list[Path] = []  # of a video task
    with blamed(path):
        for element in read_elements(path, "annotations", *_TAGS):
            if element.tag == "track":
                raise ValueError("this is CVAT for video; export the task as CVAT for images")
            if element.tag == "label":
                labels.append(copy(element))
            elif element.tag == _PHOTO_FOLDER:
                folder = element.text or ""
            elif element.tag == "source":
                clips.append(job.photos.clip_called(element.text or "", path))
            else:
                photo = _photo(element, folder, subsets, path, job)
                if len(clips) == 1:
                    photo = _frame_instead(photo, clips[0], job)
                loose.setdefault(photo, []).extend(element.findall("points"))
                with blamed(path, photo.name):
                    for skeleton in element.findall("skeleton"):
                        kinds.add(skeleton.get("label", ""))
                        skeletons.append(_face(skeleton.findall("points"), True).on(photo))
        declared = values.label_set(_declared(labels, kinds), dict.fromkeys(loose, ()))
        faces = skeletons or list(_loose_faces(loose, path))
        points = Points.IN_ORDER if declared.scheme.size else Points.BY_NAME
        return united([declared, *faces], points)


def render(labels: LabelSet, path: Path) -> Iterator[str]:
    """CVAT matches images by exact name, or else takes `id` as the frame, in order of the names."""
    folder = common_folder([image.path for image in labels.images], path)
    images = {image.path.relative_to(folder).as_posix(): image for image in labels.images}
    kind, meta = labels.scheme.noun, node(None, "meta")
    declared = node(node(meta, "task"), "labels")
    _add_label(declared, kind, "skeleton", svg="".join(_drawing(labels)))
    for name in labels.scheme.names:
        _add_label(declared, name, "points", parent=kind)
    node(meta, _PHOTO_FOLDER, relative_name(folder / "_", path)[:-1])
    yield f"{DECLARATION}<annotations>\n<version>1.1</version>\n{xml_text(meta)}"
    for id, (name, image) in enumerate(sorted(images.items())):
        element = node(None, "image", id=id, name=name, **values.size_fields(image.path))
        for face in image.faces:
            skeleton = node(element, "skeleton", label=kind, source="manual", z_order=0)
            _add_points(skeleton, face, labels.scheme)
        yield xml_text(element)
    yield "</annotations>\n"


def _photo(image: Element, folder: str, subsets: dict[Path, str], path: Path, job: Import) -> Path:
    """A project's export keeps each subset in a folder, and two of them may use one name."""
    name, subset = folder + attribute(image, "name"), image.get("subset", "")
    in_subset = job.photos.named(f"images/{subset}/{name}", path) if subset else None
    if in_subset and job.photos.exists(in_subset):
        return in_subset
    photo = job.photos.named(name, path, [path.parent / "images"])
    return in_subset if subsets.setdefault(photo, subset) != subset and in_subset else photo


def _frame_instead(picture: Path, clip: Path, job: Import) -> Path:
    """A video task may be exported without its pictures."""
    frame = _FRAME.fullmatch(picture.name)
    if frame and job.photos.exists(clip) and not job.photos.exists(picture):
        return foreign_frame(clip, int(frame[1]), job)
    return picture


def _loose_faces(shapes: dict[Path, list[Element]], path: Path) -> Iterator[LabelSet]:
    """Shapes with different labels are the parts of a face; groups tell several faces apart."""
    has_parts = len({shape.get("label") for own in shapes.values() for shape in own}) > 1
    for photo, own in shapes.items():
        groups: dict[object, list[Element]] = {}
        for shape in own:
            is_whole = not has_parts and ";" in shape.get("points", "")
            groups.setdefault(shape if is_whole else shape.get("group_id"), []).append(shape)
        with blamed(path, photo.name):
            yield from [_face(group, has_parts).on(photo) for group in groups.values()]


def _face(shapes: Sequence[Element], has_parts: bool) -> NamedFace:
    face = NamedFace()
    for shape in shapes:
        label, pairs = attribute(shape, "label").strip(), attribute(shape, "points").split(";")
        for index, pair in enumerate(pairs):
            name = label if len(pairs) == 1 else f"{label}_{index}" if has_parts else str(index)
            x, y = (math.nan, math.nan) if _is_set(shape, "outside") else _pair(pair)
            face.add(name, x, y, hidden=_is_set(shape, "occluded"))
    return face


def _is_set(shape: Element, flag: str) -> bool:
    return shape.get(flag, "").strip().lower() in ("1", "true")


def _pair(text: str) -> tuple[float, float]:
    words = text.split(",")
    if len(words) != 2:
        raise ValueError(f"expected x,y, not {quoted(text)}")
    return values.number(words[0]), values.number(words[1])


def _declared(labels: list[Element], kinds: set[str]) -> Scheme:
    """The order of the points and their edges, from the labels of the skeletons in use."""

    def text(label: Element, tag: str) -> str:
        return label.findtext(tag, "").strip()

    own = (label for label in labels if text(label, "parent") in kinds - {""})
    names = list(dict.fromkeys(text(label, "name") for label in own))
    drawing = "".join(text(label, "svg") for label in labels if text(label, "name") in kinds)
    found = (_DATA_ATTRIBUTE.findall(tag) for tag in drawing.split("<"))
    tags = [{key: unescape(value) for key, _, value in attributes} for attributes in found]
    places = {name: place for place, name in enumerate(names)}
    nodes = {
        tag.get("node-id"): places[tag["label-name"]]
        for tag in tags
        if tag.get("label-name") in places
    }
    ends = ((tag["node-from"], tag.get("node-to")) for tag in tags if "node-from" in tag)
    edges = [(nodes[start], nodes[end]) for start, end in ends if start in nodes and end in nodes]
    return values.unnamed_scheme(names, values.contours_of(edges))


def _add_label(labels: Element, name: str, type: str, **more: str) -> None:
    label = node(labels, "label")
    for tag, text in {"name": name, "type": type, "attributes": "", **more}.items():
        node(label, tag, text)


def _add_points(skeleton: Element, face: Face, scheme: Scheme) -> None:
    points = values.rounded(np.nan_to_num(face.points)).tolist()
    for name, (x, y), missing, hidden in zip(
        scheme.names, points, face.missing, face.hidden, strict=True
    ):
        state = {"outside": int(missing), "occluded": int(hidden)}
        node(skeleton, "points", label=name, source="manual", **state, points=f"{x},{y}")


def _drawing(labels: LabelSet) -> Iterator[str]:
    """The skeleton as CVAT sketches it, in a square of 100, after the most complete face."""
    faces = (face for _, face in labels.faces())
    face = min(faces, key=lambda face: face.missing.sum(), default=None)
    sketch = np.full((labels.scheme.size, 2), 50.0)
    if face is not None:
        box = values.box_of(face)
        sketch = np.nan_to_num(5 + 90 * (face.points - box[:2]) / max(*box[2:], 1), nan=50).round(2)
    for start, end in values.edges_of(labels.scheme):
        (x1, y1), (x2, y2) = sketch[start], sketch[end]
        edge = {"data-type": "edge", "data-node-from": start + 1, "data-node-to": end + 1}
        yield xml_text(node(None, "line", " ", x1=x1, y1=y1, x2=x2, y2=y2, **edge))
    for id, (name, (x, y)) in enumerate(zip(labels.scheme.names, sketch, strict=True), 1):
        data = {"data-type": "element node", "data-element-id": id, "data-node-id": id}
        data["data-label-name"] = name
        yield xml_text(node(None, "circle", " ", r=0.75, cx=x, cy=y, **data))
