"""BioID `.eye`, read only: the two anchors, the image's right one first."""

from pathlib import Path

from workbench.core.labels import LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.plain.lines import open_lines

_EYES = Scheme("eyes", ("left_eye", "right_eye"), anchors=((0,), (1,)), mirror=(1, 0))


def read(path: Path, job: Import) -> LabelSet:
    with open_lines(path) as lines:
        eyes = lines.numbers("the two eyes", 4)
        face = values.imported_face([eyes[2:], eyes[:2]])
        if face.missing.any():
            raise ValueError("an eye is missing")
        if next(lines, None) is not None:
            raise ValueError("text follows the two eyes; a file holds one face")
    return values.label_set(_EYES, {job.photos.beside(path): [face]})
