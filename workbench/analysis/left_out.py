"""What a label set lists, but holds no points of: an analysis must say that it lacks them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet, Source, Status
from workbench.evaluation.truth import FaceRef
from workbench.io.clips.names import file_of
from workbench.io.project.records import ImageFile, ProjectImage
from workbench.io.text import listed

UNFITTED, PARTLY, POINTLESS = CAUSES = (
    "Left out, as not fitted yet",
    "Clips that are fitted only in part",
    "Left out, for lack of points",
)


def left_out_of(labels: LabelSet) -> tuple[str, ...]:
    """A sentence for each cause, with how many files it concerns and the first few of them."""
    files, names = defaultdict[Path, list[ProjectImage]](list), defaultdict[str, list[str]](list)
    for image in labels.images:
        files[file_of(image.path)].append(ProjectImage.of(image))
    for path, images in files.items():
        for cause, name in _lacks(path, images):
            names[cause].append(name)
    return tuple(f"{c}: {len(names[c]):,} ({listed(names[c])})." for c in CAUSES if names[c])


def _lacks(path: Path, images: list[ProjectImage]) -> Iterator[tuple[str, str]]:
    """`images` are one photo, or a clip and its frames. Only a project tells what was searched."""
    file, seen = images[0].file, sum(bool(each.searched or each.faces) for each in images)
    if not any(image.faces for image in images):
        yield UNFITTED if file and not seen else POINTLESS, path.name
    elif file and file.is_clip and seen < (count := _frame_count(file)):
        yield PARTLY, f"{path.name} in {seen:,} of {count:,} frames"
    for image in images:
        for number, face in enumerate(image.faces):
            if not (face.has_points or _is_withheld(face)):
                cause = UNFITTED if face.status is Status.UNFITTED else POINTLESS
                yield cause, FaceRef(image.path, number).title


def _is_withheld(face: Face) -> bool:
    """A fit without points was blanked as unchecked, by a caller who has said so."""
    return face.status is not Status.UNFITTED and Source.MODEL in face.sources


@cache
def _frame_count(clip: ImageFile) -> int:
    from workbench.io.clips.clip import open_clip  # PyAV is slow to load

    try:
        return len(open_clip(clip.path))
    except WorkbenchError:  # Points are analysed without their clip too.
        return 0
