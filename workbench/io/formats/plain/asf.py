"""IMM `.asf`, read only: one shape a file, as paths of points."""

from pathlib import Path

from workbench.core.labels import LabelSet
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.plain.lines import open_lines, words_of

_COLUMNS = "path, type, x, y, number, from, to"


def read(path: Path, job: Import) -> LabelSet:
    points, edges = [], []
    with open_lines(path) as lines:
        count = values.point_count(values.whole_number(lines.take("the count of points")))
        for index in range(count):
            words = words_of(lines.take(f"point {index + 1} of {count}"))
            if len(words) < 7:
                raise ValueError(f"expected {_COLUMNS} for point {index + 1} of {count}")
            points.append([values.number(word) for word in words[2:4]])
            following = values.whole_number(words[6])
            if following >= count:
                raise ValueError(f"connects to point {following} of only {count}")
            edges.append((index, following))
        face = values.imported_face(points)
        name = next(lines, "")
        if len(words_of(name)) >= 7 and name[0].isdigit() and name[-1].isdigit():
            raise ValueError(f"there are more than the {count} points stated")
        photo = job.photos.named_or_beside(name, path)
    scheme = values.unnamed_scheme(count, values.contours_of(edges))
    return values.label_set(scheme, {photo: [face] if count else []})
