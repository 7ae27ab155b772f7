"""labelme and X-AnyLabeling: one file an image, one shape of type `point` a landmark."""

import json
from pathlib import Path

from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.json_tree import JsonObject, open_json
from workbench.io.formats.named import NamedFace, gathered
from workbench.io.formats.photos import PhotoFinder, relative_name
from workbench.io.formats.scheme_text import scheme_from_text, scheme_to_text


def read(path: Path, photos: PhotoFinder) -> LabelSet:
    groups: dict[str, NamedFace] = {}
    with open_json(path) as root:
        photo = photos.named_or_beside(root.get("imagePath", str, ""), path)
        for shape in root.objects("shapes"):
            if shape.word("shape_type") == "point" or len(shape.get("points", list, [])) == 1:
                _add(shape, groups.setdefault(shape.word("group_id"), NamedFace()))
        stated = scheme_from_text(root.word("scheme"))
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


def _add(shape: JsonObject, face: NamedFace) -> None:
    with shape.blamed():
        points = shape.rows("points", 2)
        if len(points) != 1:
            raise ValueError(f"a shape of type point holds {len(points)} points")
        flags = shape.fields.get("flags")
        hidden = isinstance(flags, JsonObject) and flags.fields.get("hidden") is True
        # X-AnyLabeling marks a hidden point as difficult.
        hidden = hidden or shape.fields.get("difficult") is True
        face.add(shape.word("label"), *points[0], hidden=hidden)
