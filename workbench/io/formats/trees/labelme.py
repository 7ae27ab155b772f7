"""labelme and X-AnyLabeling: one file an image, one shape of type `point` a landmark."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.photos import relative_name
from workbench.io.formats.trees.json_tree import JsonObject, field, objects, read_json, rows, word
from workbench.io.formats.trees.named import NamedFace, gathered
from workbench.io.schemes import scheme_from_text, scheme_to_text
from workbench.io.text import blamed

# From a rectangle's centre, in halves of its sides: a point may lie a little outside it.
_BOX_REACH = 1.3


def read(path: Path, job: Import) -> LabelSet:
    root, groups = read_json(path, "shapes"), dict[object, NamedFace]()
    with blamed(path):
        photo = job.photos.named_or_beside(field(root, "imagePath", str, ""), path)
        shapes = dict(enumerate(objects(root, "shapes"), 1))
        points = {number: shape for number, shape in shapes.items() if _is_point(shape)}
        loose = {number: shape for number, shape in points.items() if not word(shape, "group_id")}
        box_of = _boxes_around(loose, shapes.values())
        for number, shape in points.items():
            with blamed(path, f"shape {number}"):
                group = box_of.get(number, word(shape, "group_id"))
                face = groups.setdefault(group, NamedFace())
                face.add(word(shape, "label"), *_place(shape), hidden=_is_hidden(shape))
        stated = scheme_from_text(word(root, "scheme"))
        return gathered([group.on(photo) for group in groups.values()], [photo], stated)


def render(image: LabelledImage, scheme: Scheme, path: Path) -> str:
    shapes = [
        {
            "label": scheme.names[index],
            "points": [values.rounded(face.points[index]).tolist()],
            "group_id": group,
            "shape_type": "point",
            "flags": {"hidden": True} if face.hidden[index] else {},
        }
        for group, face in enumerate(image.faces)
        for index in (~face.missing).nonzero()[0]
    ]
    width, height = values.known_size(image.path) or (None, None)
    content: dict[str, object] = {
        "version": "5.0.1",
        "flags": {},
        "shapes": shapes,
        "imagePath": relative_name(image.path, path),
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
        "scheme": scheme_to_text(scheme),
    }
    return json.dumps(content, indent=1) + "\n"


def _is_point(shape: JsonObject) -> bool:
    return word(shape, "shape_type") == "point" or len(field(shape, "points", list, [])) == 1


def _place(shape: JsonObject) -> Floats:
    points = rows(shape, "points", 2)
    if len(points) != 1:
        raise ValueError(f"a shape of type point holds {len(points)} points")
    return np.asarray(points[0])


def _is_hidden(shape: JsonObject) -> bool:
    flags = shape.get("flags")
    is_flagged = isinstance(flags, dict) and flags.get("hidden") is True
    # X-AnyLabeling marks a hidden point as difficult.
    return is_flagged or shape.get("difficult") is True


def _boxes_around(points: Mapping[int, JsonObject], shapes: Iterable[JsonObject]) -> dict[int, int]:
    """Where a name occurs twice and no group tells the faces apart: each point's rectangle."""
    namesakes: dict[str, list[int]] = defaultdict(list)
    for number, shape in points.items():
        namesakes[word(shape, "label")].append(number)
    face_count = max(map(len, namesakes.values()), default=0)
    if face_count < 2:
        return {}
    from scipy.optimize import linear_sum_assignment

    kinds: dict[str, list[Floats]] = defaultdict(list)
    for shape in shapes:
        if word(shape, "shape_type") == "rectangle" and len(corners := rows(shape, "points", 2)):
            kinds[word(shape, "label")].append(np.sort(corners, axis=0)[[0, -1]])
    # The rectangles may each have a name of their own, or there may be others around parts.
    for boxes in map(np.array, (*kinds.values(), [box for own in kinds.values() for box in own])):
        if len(boxes) < face_count:
            continue
        centres, halves = boxes.mean(axis=1), np.maximum(boxes[:, 1] - boxes[:, 0], 1) / 2
        box_of = {}
        for numbers in namesakes.values():
            places = np.array([_place(points[number]) for number in numbers])
            reach = np.nan_to_num(np.abs(places[:, None] - centres) / halves).max(axis=2)
            for row, box in zip(*linear_sum_assignment(reach), strict=True):
                if reach[row, box] <= _BOX_REACH:
                    box_of[numbers[row]] = int(box)
        if len(box_of) == len(points):
            return box_of
    return {}
