"""Blinks, and an hour's time series. The hour's part needs a display.

`support/blinks.csv` is model-labelled: the frames in which the lids cover the pupils, read from
contact sheets of the eyes before the detector was written. Both eyes blink in each.
"""

import csv
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import workbench
from benchmarks.large_project import apart
from benchmarks.support.bench import parser_for
from benchmarks.support.clips import write_clip
from benchmarks.support.long_clips import timed, until, write_project
from benchmarks.support.tables import Goal, figure
from benchmarks.video import SPEC, run, tracked
from workbench.analysis.series.sides import SIDES, other_side
from workbench.analysis.series.tracks import time_series
from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.clips.names import frame_path


def _rows(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text().splitlines()))[1:]


def _true_blinks(clip: Path) -> list[tuple[int, int]]:
    rows = _rows(Path(__file__).with_name("support") / "blinks.csv")
    return [(int(first), int(last)) for name, first, last in rows if name == clip.name]


def _blinks_in(clip: Path):
    """By side, whatever tracks they are on."""
    images = (LabelledImage(frame_path(clip, n), found) for n, found in enumerate(tracked(clip)))
    tracks = time_series(LabelSet(SPEC.fitter().model.scheme, tuple(images))).tracks
    return {side: [each for t in tracks for each in t.blinks.get(side, ())] for side in SIDES}


def _matched(found, truths):
    """Pairs that overlap. A blink of either list is in one pair at most."""
    left, pairs = list(found), []
    for truth in truths:
        if blink := next((each for each in left if each.overlaps(*truth)), None):
            left.remove(blink)
            pairs.append((blink, truth))
    return pairs


def blinks(data: Path, folder: Path) -> None:
    pairs, true_count, found_count = [], 0, 0
    for clip in sorted((data / "video" / "blinks").glob("*.mp4")):
        for found in _blinks_in(clip).values():
            pairs += _matched(found, truths := _true_blinks(clip))
            true_count, found_count = true_count + len(truths), found_count + len(found)
    off = np.abs([np.subtract((each.first, each.last), truth) for each, truth in pairs]).mean(
        axis=0
    )
    closures = [each.closure for each, _ in pairs]
    print(
        f"Of {true_count} blinks of single eyes, found: "
        f"{figure(100 * len(pairs) / true_count, Goal(least=95, unit='%'), 1)}; false: "
        f"{figure(100 * (1 - len(pairs) / found_count), Goal(5, unit='%'), 1)}. "
        f"The start is {off[0]:.1f} frames off, and the end {off[1]:.1f}. "
        f"Closure: median {np.median(closures):.2f}, least {min(closures):.2f}"
    )


def _with_eye_open(clip: Path, side: str):
    """The pictures, each with that eye from one frame in which it is open."""
    own = np.array([r[1:] for r in _rows(clip.with_name("eye-corners.csv")) if r[0] == clip.name])
    frames, corners = own[:, 0].astype(int), own[:, 1:].astype(float).reshape(-1, 2, 2, 2)
    pictures, ends = list(workbench.open_clip(clip)), np.ravel(_true_blinks(clip))
    source = max(frames, key=lambda frame: np.abs(ends - frame).min())

    def corners_in(frame: int):
        """The published ones are whole pixels, so the eye would shake."""
        return corners[np.abs(frames - frame) <= 5, SIDES.index(side)].mean(axis=0)

    x, y = np.meshgrid(*map(np.arange, pictures[0].shape[1::-1]))
    width = np.linalg.norm(np.subtract(*corners_in(source)))
    for frame, picture in enumerate(pictures):
        middle = corners_in(frame).mean(axis=0)
        shift = np.column_stack([np.eye(2), middle - corners_in(source).mean(axis=0)])
        eye = cv2.warpAffine(pictures[source], shift, picture.shape[1::-1]).astype(float)
        apart = np.hypot((x - middle[0]) / 0.9, (y - middle[1]) / 0.65) / width
        share = (4 * (1 - apart)).clip(0, 1)[..., None]
        rim = (apart > 0.8) & (apart < 1.2)
        eye *= picture[rim].mean(axis=0) / eye[rim].mean(axis=0)  # The camera's exposure drifts.
        yield (picture + share * (eye - picture)).clip(0, 255).astype(np.uint8)


def pasted(data: Path, folder: Path) -> None:
    """The right eye and the left one take turns from clip to clip."""
    false, found, true_count = 0, 0, 0
    for number, clip in enumerate(sorted((data / "video" / "blinks").glob("*.mp4"))):
        side, truths = SIDES[number % 2], _true_blinks(clip)
        made = write_clip(folder / clip.name, _with_eye_open(clip, side), rate=30, crf="12")
        seen = _blinks_in(made)
        false, true_count = false + len(seen[side]), true_count + len(truths)
        found += len(_matched(seen[other_side(side)], truths))
    print(
        f"One eye pasted in open. Its blinks: {figure(false, Goal(0), 0)}; "
        f"the other's: {figure(found, Goal(least=true_count), 0)}"
    )


def hour(data: Path, folder: Path) -> None:
    from workbench.ui.app import start
    from workbench.ui.names import Dock
    from workbench.ui.video.series_panel import SeriesPanel
    from workbench.ui.video.strip import FrameStrip

    def command() -> None:
        run(["series", str(project), "-o", str(folder / "hour")])

    def draw() -> None:
        window.show_dock(Dock.SERIES)
        until(lambda: (page := window.findChild(SeriesPanel)) and page.view.rows)
        window.grab()

    apart(write_project, data, project := folder / "hour.lmproj")
    print(f"An hour through `series`: {timed(command, Goal(20, unit=' s'))}")
    window = start([project])
    series = window.findChild(FrameStrip).series
    until(lambda: series.names)
    measured = timed(lambda: until(lambda: series.is_read))
    print(f"Measured in the background, once the clip is shown: {measured}")
    print(f"Its three plots drawn: {timed(draw, Goal(1, unit=' s'))}")
    window.close()


PARTS = {"blinks": blinks, "pasted": pasted, "hour": hour}


def main() -> None:
    options = parser_for(__doc__, tuple(PARTS)).parse_args()
    with TemporaryDirectory() as name:
        os.environ["WORKBENCH_HOME"] = name
        for part in options.sets:
            PARTS[part](options.data.resolve(), Path(name))


if __name__ == "__main__":
    main()
