"""Menpo's LJSON, versions 2 and 3. Each face of an image is a group."""

import json
from pathlib import Path

from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.trees.json_tree import (
    JsonObject,
    edges,
    field,
    objects,
    read_json,
    rows,
    word,
)
from workbench.io.text import blamed, quoted

_FIRST_GROUP = "LJSON"


def read(path: Path, job: Import) -> LabelSet:
    with blamed(path):
        groups = _groups(read_json(path, "version"))
        # A group of another size, such as the pupils alone, is another view of the same face.
        size = max((len(face.points) for face, _ in groups), default=0)
        kept = [(face, contours) for face, contours in groups if len(face.points) == size]
        scheme = values.unnamed_scheme(size, kept[0][1] if kept else None)
    faces = [face for face, _ in kept if not face.missing.all()]
    return values.label_set(scheme, {job.photos.beside(path): faces})


def render(image: LabelledImage, scheme: Scheme, path: Path) -> str:
    labels = [{"label": name, "mask": sorted(set(line))} for name, line in scheme.contours.items()]
    # Menpo refuses a point without a label.
    loose = sorted(set(range(scheme.size)).difference(*scheme.contours.values()))
    labels += [{"label": "other points", "mask": loose}] if loose else []
    groups = {}
    for place, face in enumerate(image.faces, 1):
        pairs = zip(values.rounded(face.points).tolist(), face.missing, strict=True)
        points = [[None, None] if missing else pair for pair, missing in pairs]
        landmarks = {"points": points, "connectivity": values.edges_of(scheme)}
        name = _FIRST_GROUP if place == 1 else f"{_FIRST_GROUP}_{place}"
        groups[name] = {"landmarks": landmarks, "labels": labels}
    return json.dumps({"version": 3, "groups": groups}) + "\n"


def _groups(root: JsonObject) -> list[tuple[Face, dict[str, tuple[int, ...]]]]:
    if (version := word(root, "version")) == "2":
        return [_group(root)]
    if version != "3":
        raise ValueError(f"LJSON versions 2 and 3 are read, not {quoted(version)}")
    groups = field(root, "groups", dict)
    return [_group(field(groups, name, dict)) for name in groups]


def _group(group: JsonObject) -> tuple[Face, dict[str, tuple[int, ...]]]:
    landmarks = field(group, "landmarks", dict)
    face = values.imported_face(rows(landmarks, "points", 2))
    lines = values.contours_of(edges(landmarks, "connectivity"))
    labels = {
        frozenset(rows(label, "mask", 1).ravel().tolist()): word(label, "label")
        for label in objects(group, "labels")
    }
    # A contour takes the name of the label that covers just its points.
    contours: dict[str, tuple[int, ...]] = {}
    for number, line in lines.items():
        name = labels.get(frozenset(line))
        contours[name if name and name not in contours else number] = line
    return face, contours
