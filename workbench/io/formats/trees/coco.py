"""COCO keypoints: one file for a data set."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.labels import Face, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.matching import united
from workbench.io.formats.photos import relative_name
from workbench.io.formats.trees.json_tree import (
    JsonObject,
    edges,
    field,
    objects,
    read_json,
    rows,
    word,
)
from workbench.io.schemes import scheme_from_text, scheme_to_text
from workbench.io.text import blamed, quoted

_UNLABELLED, _HIDDEN, _VISIBLE = 0, 1, 2


def read(path: Path, job: Import) -> LabelSet:
    root = read_json(path, "images", "annotations")
    with blamed(path):
        paths, annotations = _photos(root, path, job), objects(root, "annotations")
        # COCO-WholeBody's `keypoints` are those of the body.
        key = "face_kpts" if any("face_kpts" in each for each in annotations) else "keypoints"
        categories = objects(root, "categories")
        schemes = {word(each, "id"): _scheme(each) for each in categories if each.get(key)}
        faces: dict[str, dict[Path, list[Face]]] = {}
        hides = any(each.get("scheme") for each in categories)
        for number, annotation in enumerate(annotations, 1):
            if not annotation.get(key) or annotation.get("face_valid") is False:
                continue
            with blamed(path, f"annotation {number}"):
                triples, kind = rows(annotation, key, 3), word(annotation, "category_id")
                if kind not in schemes:
                    schemes[kind] = values.unnamed_scheme(len(triples))
                if len(triples) != schemes[kind].size:
                    raise ValueError(
                        f"{len(triples)} keypoints, where its category has {schemes[kind].size}"
                    )
                if (image := word(annotation, "image_id")) not in paths:
                    raise ValueError(f"no image has the id {quoted(image)}")
                hides = hides or bool((triples[:, 2] == _VISIBLE).any())
                if not (face := _face(triples, annotation.get("score"))).missing.all():
                    faces.setdefault(kind, {}).setdefault(paths[image], []).append(face)
        if not schemes:
            raise ValueError("there are no keypoints in this file")
        first_scheme = schemes[next(iter(faces or schemes))]
        every_image = values.label_set(first_scheme, dict.fromkeys(paths.values(), ()))
        parts = [values.label_set(schemes[kind], own) for kind, own in faces.items()]
        labels = united([every_image, *parts])
    # Where no point has 2, as in MMPose's face sets, 1 means visible.
    return labels if hides else labels.with_faces(_all_visible)


def render(labels: LabelSet, path: Path) -> Iterator[str]:
    scheme = labels.scheme
    category = {
        "id": 1,
        "name": scheme.noun,
        "supercategory": scheme.noun,
        "keypoints": scheme.names,
        "skeleton": [[start + 1, end + 1] for start, end in values.edges_of(scheme)],
        "scheme": scheme_to_text(scheme),
    }
    yield '{"info": {"description": "Landmarks"}, "licenses": [],\n'
    yield f'"categories": [{json.dumps(category)}],\n"images": ['
    for id, image in enumerate(labels.images, 1):
        name, size = relative_name(image.path, path), values.size_fields(image.path)
        yield f"{',' * (id > 1)}\n{json.dumps({'id': id, 'file_name': name, **size})}"
    yield '],\n"annotations": ['
    faces = ((id, face) for id, image in enumerate(labels.images, 1) for face in image.faces)
    for id, (image_id, face) in enumerate(faces, 1):
        yield f"{',' * (id > 1)}\n{json.dumps({'id': id, 'image_id': image_id, **_entry(face)})}"
    yield "]}\n"


def _photos(root: JsonObject, path: Path, job: Import) -> dict[str, Path]:
    # The usual layouts: annotations/person_keypoints_val2017.json beside val2017/ or images/.
    split = path.stem.rpartition("_")[2]
    names = ("images", f"images/{split}", split)
    folders = [home / name for home in (path.parent, path.parent.parent) for name in names]
    folders = [folder for folder in folders if folder.is_dir()]
    folders += [path.parent.parent] if path.parent.name == "annotations" else []
    paths = {}
    for number, image in enumerate(objects(root, "images"), 1):
        with blamed(path, f"image {number}"):
            if word(image, "id") in paths:
                raise ValueError(f"two images have the id {quoted(word(image, 'id'))}")
            name = field(image, "file_name", str)
            paths[word(image, "id")] = job.photos.named(name, path, folders)
    return paths


def _scheme(category: JsonObject) -> Scheme:
    names = tuple(str(name) for name in field(category, "keypoints", list))
    stated = scheme_from_text(field(category, "scheme", str, ""))
    if stated and stated.names == names:
        return stated
    skeleton = edges(category, "skeleton")
    # Some programs count from 0, which only a 0 gives away.
    first = 0 if any(0 in edge for edge in skeleton) else 1
    contours = values.contours_of((start - first, end - first) for start, end in skeleton)
    return values.unnamed_scheme(names, contours)


def _face(triples: Floats, score: object) -> Face:
    """Only a prediction has a score, but for the 1 that some programs give a person's points."""
    triples[~(triples[:, 2] > _UNLABELLED), :2] = np.nan
    face = values.imported_face(triples[:, :2], triples[:, 2] == _HIDDEN)
    return values.predicted(face, score) if isinstance(score, float) and score != 1 else face


def _all_visible(face: Face) -> Face:
    return replace(face, hidden=np.zeros_like(face.hidden))


def _entry(face: Face) -> dict[str, object]:
    keypoints: list[float] = []
    points = values.rounded(face.points).tolist()
    for xy, hidden, missing in zip(points, face.hidden, face.missing, strict=True):
        keypoints += [0, 0, _UNLABELLED] if missing else [*xy, _HIDDEN if hidden else _VISIBLE]
    box = values.rounded(values.box_of(face)).tolist()
    return {
        "category_id": 1,
        "iscrowd": 0,
        "bbox": box,
        "area": max(round(box[2] * box[3], 2), 1),
        "num_keypoints": int((~face.missing).sum()),
        "keypoints": keypoints,
    }
