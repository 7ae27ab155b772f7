"""Tracking reel after reel in a worker process."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from workbench.batch import faces
from workbench.batch.fitter import Fitter
from workbench.batch.process import explained
from workbench.batch.tasks import FitterSpec, Outcome
from workbench.core.errors import WorkbenchError
from workbench.io.images import read_pyramid
from workbench.io.project.layout import same_labels
from workbench.io.project.records import ImageFile, ImageLabels
from workbench.io.project.relink import Problem, examine
from workbench.video.joining import joined
from workbench.video.reel import Reel
from workbench.video.tracker import Shot, Tracker

LEAD_IN = 90  # frames that are looked at again when tracking resumes, to know their faces
EMPTY = ImageLabels()


@dataclass(frozen=True, eq=False)
class ReelTask:
    reel: Reel
    labels: Mapping[int, ImageLabels]  # by image, as stored

    def tracks(self, first: int = 0) -> set[str]:
        """Those that are stored, from that frame on."""
        later = (
            labels for i, labels in self.labels.items() if (self.reel.frame_of(i) or 0) >= first
        )
        return {face.track for labels in later for face in labels.faces} - {""}

    def first_open(self) -> int:
        """The first frame that tracking has something to add to; it may lie past the end."""
        frame = 0
        while self.reel.is_clip or frame < len(self.reel.rows):
            if faces.awaits_tracking(self.labels.get(self.reel.image(frame), EMPTY)):
                break
            frame += 1
        return frame


def track_reels(
    spec: FitterSpec, tasks: Sequence[ReelTask], progress: object = None
) -> Iterator[Outcome]:
    """An outcome for each frame, after one for the reel that tells how many there will be."""
    fitter = spec.fitter()
    for task in tasks:
        try:
            yield from _track(fitter, task, spec.refit)
        except Exception as error:  # One clip must not cost the others their fits.
            yield Outcome(task.reel.rows[0], task.reel.files[0], None, (str(explained(error)),))


def _track(fitter: Fitter, task: ReelTask, refit: bool) -> Iterator[Outcome]:
    reel, faults, files = task.reel, dict[int, str](), dict[ImageFile, ImageFile]()
    for file in reel.files:
        found = examine(file, by_content=True)
        if found is Problem.CHANGED and any(each.faces for each in task.labels.values()):
            raise WorkbenchError(f"{file.path}: changed since it was labelled")
        files[file] = ImageFile.identify(file.path) if isinstance(found, Problem) else found
    first, count = 0 if refit else task.first_open(), reel.count()
    start = max(first - LEAD_IN, 0) if first < count else count
    note = reel.clip.note if reel.is_clip else None
    yield Outcome(reel.rows[0], files[reel.files[0]], None, (), 0, note, count - start)

    def shots() -> Iterator[Shot]:
        for frame in range(start, count):
            stored = task.labels.get(reel.image(frame), EMPTY)
            try:
                fitter.maps_of(photo := read_pyramid(reel.path(frame)))  # a frame may lack them
                yield Shot(reel.moment(frame), photo, stored)
            except WorkbenchError as error:
                faults[frame] = str(error)

    def damaged(before: int) -> Iterator[Outcome]:
        for frame in [each for each in faults if each < before]:
            yield Outcome(reel.image(frame), reel.file(frame), None, (faults.pop(frame),))

    taken = task.tracks()
    tracked = Tracker(fitter, refit, taken).run(shots())
    for frame, labels in joined(tracked, taken, task.tracks(start)):
        yield from damaged(frame)
        stored = task.labels.get(image := reel.image(frame), EMPTY)
        fitted = 0 if same_labels(stored, labels) else len(labels.faces)
        yield Outcome(image, files[reel.file(frame)], labels, (), fitted)
    yield from damaged(count)
