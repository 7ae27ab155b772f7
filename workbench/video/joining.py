"""Labels that begin in mid-clip lend their track to the frames before them."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace

from workbench.core.labels import Face
from workbench.io.project.records import ImageLabels
from workbench.video.track import is_same_place

Frames = Iterable[tuple[int, ImageLabels]]


def joined(frames: Frames, stored: Set[str], coming: Set[str]) -> Iterator[tuple[int, ImageLabels]]:
    """A new track that runs into a `stored` one takes its name.

    So frames are held back from the first new track until all that are `coming` have begun.
    """
    names, awaited, held = dict[str, str](), set(coming), list[tuple[int, ImageLabels]]()
    before: tuple[Face, ...] = ()
    for frame, labels in frames:
        here = {face.track for face in labels.faces}
        ended = [face for face in before if face.track not in here and face.track not in stored]
        for face in (each for each in labels.faces if each.track in awaited):
            same = (old.track for old in ended if is_same_place(old.points, face.points))
            names[next(same, face.track)] = face.track
        before, awaited = labels.faces, awaited - here
        if awaited and (held or not here <= stored):
            held.append((frame, labels))
        else:
            yield from _renamed([*held, (frame, labels)], names)
            held.clear()
    yield from _renamed(held, names)


def _renamed(frames: Frames, names: Mapping[str, str]) -> Iterator[tuple[int, ImageLabels]]:
    for frame, labels in frames:
        here = {face.track for face in labels.faces}
        free = {old: new for old, new in names.items() if new not in here}
        faces = (f.on_track(free[f.track]) if f.track in free else f for f in labels.faces)
        yield frame, replace(labels, faces=tuple(faces))
