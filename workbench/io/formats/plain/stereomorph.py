"""StereoMorph's shape file, which has its photo's name. It only looks like XML. Read only."""

import re
from dataclasses import replace
from pathlib import Path

from workbench.core.labels import LabelSet
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.plain.lines import Lines, open_lines
from workbench.io.text import quoted

SIGNATURE = r"^\s*<shapes\s+type=list"
_TAG = re.compile(r"<(?P<name>[^\s<>/]+)(?P<attributes>[^<>]*)>(?P<text>[^<>]*)")
# Its manual keeps the shape files in a folder beside that of the photos.
_PHOTO_FOLDERS = ("images", "photos", "pictures", "")


def read(path: Path, job: Import) -> LabelSet:
    texts, points = dict[str, str](), dict[str, list[float]]()
    with open_lines(path) as lines:
        while (line := lines.take("</shapes>").lower()) != "</shapes>":
            if not (tag := _TAG.match(line)):
                continue
            texts.setdefault(tag["name"], tag["text"])
            if tag["name"] == "landmarks.pixel":
                points = _landmarks(lines)
            elif tag["name"] == "landmarks" and "ncol=3" in tag["attributes"]:
                raise ValueError(values.THREE_DIMENSIONS)
        if "landmarks.scaled" in texts and "landmarks.pixel" not in texts:
            raise ValueError("there is no landmarks.pixel")
        extras = values.scale_extras(texts.get("scaling", ""), texts.get("scaling.units", ""))
        face = replace(values.imported_face(list(points.values())), extras=extras)
        scheme = values.unnamed_scheme(list(points))
    if "curves.pixel" in texts:
        job.on_note(f"{path.parent}: StereoMorph's landmarks are read, but not its curves.")
    photo = job.photos.beside(path, [path.parent.parent / name for name in _PHOTO_FOLDERS])
    return values.label_set(scheme, {photo: [] if face.missing.all() else [face]})


def _landmarks(lines: Lines) -> dict[str, list[float]]:
    points: dict[str, list[float]] = {}
    while not (line := lines.take("</landmarks.pixel>")).startswith("</"):
        words = line.rsplit(maxsplit=2)
        if len(words) != 3:
            raise ValueError(f"expected a name, x and y, not {quoted(line)}")
        if words[0] in points:
            raise ValueError(f"two points are named {quoted(words[0])}")
        points[words[0]] = [values.number(word) for word in words[1:]]
    return points
