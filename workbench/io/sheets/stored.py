"""Columns in a project. A photo or clip holds those of all its faces, also of faces to come."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from workbench.core.columns import SUBJECT, inheriting, with_columns
from workbench.core.scale import SCALE_KEYS, Scale, with_scale
from workbench.io.project.records import ImageLabels, Record, is_frame, listed_id
from workbench.io.sheets.partners import Target

Cells = Mapping[str, str]


def with_cells(records: Iterable[Record], cells: Mapping[Target, Cells]) -> dict[int, ImageLabels]:
    """The new labels of the images that the cells concern. An empty value takes one away."""
    own, changed = defaultdict(list), {}
    for image, file, labels in records:
        own[listed_id(image)].append((image, file, labels))
    for images in own.values():
        whole = cells.get(Target(images[0][1].path), {})
        has_faces = any(labels.faces for _, _, labels in images)
        for image, file, labels in images:
            new = _for_all_faces(labels, whole) if whole else labels
            if whole and not is_frame(image):
                new = _for_the_photo(new, whole, has_faces)
            path = file.path_of(image)
            for number in range(len(new.faces)):
                if single := cells.get(Target(path, number)):
                    new = _for_one_face(new, number, single)
            if new is not labels:
                changed[image] = new
    return changed


def _for_all_faces(labels: ImageLabels, cells: Cells) -> ImageLabels:
    """What they have of their own would hide the photo's. Only the subject is stored on each."""
    taken = {name: value * (name == SUBJECT) for name, value in cells.items()}
    faces = (with_scale(face, None) if "scale" in cells else face for face in labels.faces)
    return replace(labels, faces=tuple(with_columns(face, taken) for face in faces))


def _for_the_photo(labels: ImageLabels, cells: Cells, has_faces: bool) -> ImageLabels:
    columns = {**labels.columns, **cells} | (
        {SUBJECT: ""} if has_faces and SUBJECT in cells else {}
    )
    kept = {name: value for name, value in columns.items() if value and name not in SCALE_KEYS}
    scale = Scale.read(cells.get("scale", ""), cells.get("unit", ""))
    return replace(labels, columns=kept, scale=scale or labels.scale)


def _for_one_face(labels: ImageLabels, number: int, cells: Cells) -> ImageLabels:
    """A value of the photo's that this face is to lose becomes the other faces' own."""
    handed = {name: value for name, value in labels.columns.items() if cells.get(name) == ""}
    faces = [inheriting(face, handed) for face in labels.faces]
    faces[number] = with_columns(faces[number], cells)
    columns = {name: value for name, value in labels.columns.items() if name not in handed}
    return replace(labels, faces=tuple(faces), columns=columns)
