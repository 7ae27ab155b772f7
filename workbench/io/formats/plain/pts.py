"""iBUG `.pts`: one face a file."""

import re
from pathlib import Path

from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.plain.lines import open_lines, pair_lines, text_of
from workbench.io.text import quoted


def read(path: Path, job: Import) -> LabelSet:
    with open_lines(path) as lines:
        count = None
        while (line := lines.take("the opening brace")) != "{":
            if stated := re.fullmatch(r"n_points\s*:?\s*(.*)", line, re.IGNORECASE):
                count = values.point_count(values.whole_number(stated[1]))
            elif ":" not in line:
                raise ValueError(f"expected version, n_points or {{, not {quoted(line)}")
        if count is None:
            raise ValueError("n_points is missing")
        face = values.imported_face(lines.pairs(count))
        if lines.take("the closing brace") != "}":
            raise ValueError(f"expected }} after the {count} points of n_points")
        if next(lines, None) is not None:
            raise ValueError("text follows the closing brace; a file holds one face")
    faces = [face] if count else []
    return values.label_set(values.unnamed_scheme(count), {job.photos.beside(path): faces})


def render(image: LabelledImage, scheme: Scheme, path: Path) -> str:
    (face,) = image.faces
    return text_of(["version: 1", f"n_points: {scheme.size}", "{", *pair_lines(face.points), "}"])
