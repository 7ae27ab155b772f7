"""iBUG `.pts`: one face a file."""

import re
from dataclasses import replace
from pathlib import Path

from workbench.core.labels import LabelledImage, LabelSet, Moment
from workbench.core.scheme import Scheme
from workbench.io.clips.names import is_clip
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.footage import ONLY_TRACK, foreign_frame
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
        photo = job.photos.beside(path)
        if not job.photos.exists(photo) and (found := _frame(path, job)):
            photo = foreign_frame(*found, job)
            face = replace(face, moment=Moment(found[1], track=ONLY_TRACK))
    return values.label_set(values.unnamed_scheme(count), {photo: [face] if count else []})


def render(image: LabelledImage, scheme: Scheme, path: Path) -> str:
    (face,) = image.faces
    return text_of(["version: 1", f"n_points: {scheme.size}", "{", *pair_lines(face.points), "}"])


def _frame(path: Path, job: Import) -> tuple[Path, int] | None:
    """As in 300-VW, where `annot/000001.pts` is the first frame of the one clip beside `annot`."""
    if not re.fullmatch(r"[0-9]{5,7}", path.stem):
        return None
    clips = job.photos.once(_clips_in, path.parent) or job.photos.once(
        _clips_in, path.parent.parent
    )
    if len(clips) != 1:
        return None
    counts_from_0 = job.photos.exists(path.with_stem("0" * len(path.stem)))
    return clips[0], int(path.stem) - (not counts_from_0)


def _clips_in(folder: Path) -> list[Path]:
    return [file for file in folder.glob("[!.]*") if is_clip(file)]
