"""All the tracks of a label set."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.analysis.measures import check_name, measures_of
from workbench.analysis.series.readings import Readings
from workbench.analysis.series.track import Timeline, Track
from workbench.analysis.specimens import Specimens, reel_of
from workbench.core.arrays import Floats, Ints
from workbench.core.errors import WorkbenchError
from workbench.core.face_arrays import FaceArrays
from workbench.core.labels import LabelSet
from workbench.core.measure import Measure
from workbench.io.clips.names import file_of, is_clip
from workbench.io.folders import natural_key
from workbench.io.text import count_note, listed


@dataclass(frozen=True, eq=False)
class TimeSeries:
    specimens: Specimens  # the faces that are in a frame
    values: Mapping[str, Floats]  # their measures, as `measure_table` gives them, and confidence
    tracks: list[Track]  # each with one set of rows, which are those of the specimens
    remarks: list[str]  # on the labels as a whole


def time_series(
    labels: LabelSet,
    measures: Mapping[str, Measure] | None = None,
    *,
    rest: int | None = None,
    rate: float | None = None,
) -> TimeSeries:
    """Each track's measures over time, and its blinks.

    `measures` stand in for the scheme's. `rest` is the number of the frame that movements are
    measured from, in place of the marked one. `rate` is the frames a second of numbered photos.
    """
    specimens, remarks = _in_frames(labels)
    moments = [face.moment for face in specimens.faces if face.moment]
    frames = np.array([moment.frame for moment in moments])
    times = np.array([moment.time for moment in moments], float)
    measures = measures_of(labels.scheme) if measures is None else measures
    for name in measures:
        check_name(name)
    faces = FaceArrays.of(specimens.faces)
    readings = Readings(labels.scheme, measures, frames, faces)
    reels = defaultdict[tuple[str, str], dict[str, list[int]]](lambda: defaultdict(list))
    for row in np.argsort(frames, kind="stable").tolist():
        reels[reel_of(specimens.places[row].path)][faces.tracks[row]].append(row)
    # A sequence goes by the name of its first photo.
    files = {
        file_of(specimens.places[min(map(min, own.values()))].path): own for own in reels.values()
    }
    tracks, names = [], Counter(file.name for file in files)
    for file in sorted(files, key=lambda each: natural_key(str(each))):
        rows = np.concatenate([*files[file].values()])
        title = f"{file.parent.name}/" * (names[file.name] > 1) + file.name
        timeline = _timeline(file, title, frames[rows], times[rows], rate)
        for name in sorted(files[file], key=natural_key):
            tracks.append(Track(name, timeline, [(readings, np.array(files[file][name]))], rest))
    if rest is not None and all(track.rest != rest for track in tracks):
        raise WorkbenchError(f"frame {rest:,} cannot be the rest frame: no track is seen in it")
    return TimeSeries(specimens, readings.values, tracks, remarks + specimens.scale_remarks())


def _in_frames(labels: LabelSet) -> tuple[Specimens, list[str]]:
    noun = labels.scheme.noun
    if not labels.face_count:
        files = list({file_of(image.path).name: None for image in labels.images})
        raise WorkbenchError(
            f"there is no {noun} in {listed(files) or 'it'}, and so no time series: "
            "either none was found, or the clip has not been tracked"
        )
    specimens = Specimens.of(labels)
    rows = [row for row, face in enumerate(specimens.faces) if face.moment]
    if not rows:
        raise WorkbenchError(
            " ".join(
                [
                    f"every {noun} is in a photo, and a time series needs a clip, or numbered "
                    "photos that were fitted as a sequence.",
                    *specimens.left_out,
                ]
            )
        )
    in_photos = count_note("Left out, as photos have no time", len(specimens) - len(rows), noun)
    return specimens.only(rows), [*specimens.left_out, *in_photos]


def _timeline(reel: Path, title: str, frames: Ints, times: Floats, rate: float | None) -> Timeline:
    """A clip that is at hand tells the frames without a face too."""
    from workbench.io.clips.clip import open_clip  # PyAV is slow to load

    with suppress(WorkbenchError):
        if is_clip(reel) and frames.max() < len(clip := open_clip(reel)):
            return Timeline(title, clip.times, True)
    numbers = np.arange(frames.max() + 1.0)
    known, rows = np.unique(np.append(frames, 0), return_index=True)
    stated = np.append(times, 0)[rows]
    if len(known) > 1 and (np.diff(stated) >= 0).all() and stated[-1] > stated[0]:
        return Timeline(title, np.interp(numbers, known, stated), True)
    return Timeline(title, numbers / (rate or 1), rate is not None)
