"""Tracking, correcting, seeking and storing video. `tracks` and `window` need a display."""

import csv
import os
import shutil
import sqlite3
import time
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.signal import find_peaks

import workbench
from benchmarks.large_project import apart, peak_megabytes
from benchmarks.support.bench import parser_for
from benchmarks.support.clips import crossing, scene, write_clip
from benchmarks.support.long_clips import timed, until, write_project
from benchmarks.support.sitters import WAYS, taking_turns
from benchmarks.support.tables import Goal, figure
from workbench.batch import faces
from workbench.batch.tasks import FitterSpec
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import lengths
from workbench.io.limits import MAX_CLIP_BYTES
from workbench.io.project.records import ImageFile
from workbench.video.carrying import carry
from workbench.video.reel import Reel
from workbench.video.tasks import ReelTask, track_reels

SPEC = FitterSpec("ibug68", "combined", workbench.FitSettings())
CORNERS, UPPER_LIDS, LOWER_LIDS = [36, 39, 42, 45], [37, 38, 43, 44], [41, 40, 47, 46]
PAIRS, SITTERS, LONG_TRACK = 6, 12, 48_000
BLINK_AT = {"000009M_FNN": 56}  # the frame to correct, where it is not the deepest


def tracked(path: Path):
    """Each frame's faces."""
    outcomes = track_reels(SPEC, [ReelTask(Reel((1,), (ImageFile(str(path)),)), {})])
    return (outcome.labels.faces for outcome in outcomes if outcome.labels)


def blinks(data: Path, folder: Path) -> None:
    """A blink is a dip of 30% in the opening of the eyes, as they are fitted frame by frame."""
    clips, model = data / "video" / "blinks", SPEC.fitter().model
    rows = list(csv.reader((clips / "eye-corners.csv").read_text().splitlines()))[1:]
    errors, jitters, depths = [], [], []
    for path in sorted(clips.glob("*.mp4")):
        single = [workbench.find_faces(each, model)[0].points for each in workbench.open_clip(path)]
        both = np.array([single, [found[0].points for found in tracked(path)]])
        own = np.array([row[1:] for row in rows if row[0] == path.name], float)
        truth = own[:, 1:].reshape(-1, 4, 2)
        percent = lengths(truth[:, :2].mean(axis=1) - truth[:, 2:].mean(axis=1)).mean() / 100
        errors.append(
            lengths(both[:, own[:, 0].astype(int)][:, :, CORNERS] - truth).mean(axis=2) / percent
        )
        jitters.append(lengths(np.diff(both, 2, axis=1)).mean(axis=2) / percent)
        opening = lengths(both[:, :, UPPER_LIDS] - both[:, :, LOWER_LIDS]).mean(axis=2)
        usual = np.median(opening, axis=1)
        for at in find_peaks(-opening[0], prominence=0.3 * usual[0], distance=6)[0]:
            alone, followed = usual - opening[:, at - 1 : at + 2].min(axis=1)
            depths.append(followed / alone)
    (error, ours), (jitter, left) = (np.hstack(each).mean(axis=1) for each in (errors, jitters))
    print(f"Eye corners: {error:.2f} frame by frame, tracked {figure(ours, Goal(2.56))}")
    print(f"Jitter: {jitter:.2f} frame by frame, tracked {figure(left, Goal(0.37))}")
    print(
        f"Depth kept of {len(depths)} blinks: {np.mean(depths):.2f} on average, least "
        f"{figure(min(depths), Goal(least=0.9))}"
    )


def _heads(data: Path):
    labelled = list(workbench.read_labels(data / "300w" / "test.csv").faces())[
        :: 500 // (2 * PAIRS)
    ]
    return [(workbench.read_image(path), face.points) for path, face in labelled[: 2 * PAIRS]]


def crossings(data: Path, folder: Path) -> None:
    heads = _heads(data)
    for name, gap in (("passing", 110), ("one behind the other", 0)):
        right, counts, ghosts = [], [], 0
        for first in range(0, len(heads), 2):
            pictures, truths = zip(*crossing(heads[first : first + 2], apart=gap), strict=True)
            frames = list(tracked(write_clip(folder / f"{gap}-{first}.mp4", pictures, crf="18")))
            counts.append(len({face.track for found in frames for face in found}))
            for found, (behind, front) in zip(frames, truths, strict=True):
                ghosts += behind is None and len(found) > 1
                is_covered = behind is not None and lengths(behind - front).mean() < 85
                for track, truth in enumerate([None if is_covered else behind, front]):
                    own = [face.points for face in found if face.track == str(track)]
                    right += (
                        [] if truth is None else [bool(own) and lengths(own[0] - truth).mean() < 6]
                    )
        share = figure(100 * np.mean(right), Goal(least=97, unit="%"), 1)
        print(
            f"Two faces, {name}: tracks {counts}; visible faces on their own track {share}; "
            f"ghosts {ghosts}"
        )
    frames = list(tracked(data / "video" / "two-heads.gif"))
    sides = [
        [face.track for face in sorted(found, key=lambda f: f.points[30, 0])] for found in frames
    ]
    print(
        f"two-heads.gif: {sides.count(['0', '1'])} of {len(sides)} frames have tracks 0 and "
        f"1 on their sides"
    )


def sitters(data: Path, folder: Path) -> None:
    """Twelve people take turns in one chair, under one light, and then the first comes back."""
    model = SPEC.fitter().model
    for name, pattern in (("london", "*.jpg"), ("imm", "*-1?.jpg")):
        paths = sorted((data / name / "images").glob(pattern))[:SITTERS]
        photos = map(workbench.read_image, paths)
        heads = [(photo, workbench.find_faces(photo, model)[0].points) for photo in photos]
        for way in WAYS:
            pictures, people = zip(*taking_turns([*heads, heads[0]], way), strict=True)
            clip = write_clip(folder / f"{name} {way}.mp4", pictures, crf="20")
            tracks = defaultdict(set)
            for person, found in zip(people, tracked(clip), strict=True):
                for face in found if person is not None else ():
                    tracks[face.track].add(person % SITTERS)
            joins = sum(len(each) - 1 for each in tracks.values())
            print(
                f"{SITTERS} people of {name}, {way}: {len(tracks)} tracks; wrong joins "
                f"{figure(joins, Goal(0), 0)}"
            )


def pins(data: Path, folder: Path) -> None:
    """Each of eight points in turn is 8 px off for 30 frames, and is pinned in one."""
    rng, falls, scheme = np.random.default_rng(0), [], SPEC.fitter().model.scheme
    for number, head in enumerate(_heads(data)[:PAIRS]):
        path = [
            (240 + 120 * np.sin(n / 12), 135 + 30 * np.cos(n / 7), 0.3 * np.sin(n / 9))
            for n in range(50)
        ]
        pictures, truths = zip(*(scene([head], [place], 45) for place in path), strict=True)
        clip, truth = (
            write_clip(folder / f"{number}.mp4", pictures, crf="23"),
            np.array(truths)[:, 0],
        )
        track, photos = (
            [found[0] for found in tracked(clip)],
            [*map(Pyramid, workbench.open_clip(clip))],
        )
        for point in (2, 8, 19, 30, 36, 44, 48, 57):
            wrong, turn, at = (
                dict(enumerate(track)),
                rng.uniform(0, 2 * np.pi),
                int(rng.integers(10, 40)),
            )
            for frame in range(10, 40):
                points = track[frame].points.copy()
                points[point] = truth[frame, point] + 8 * np.array([np.cos(turn), np.sin(turn)])
                wrong[frame] = replace(track[frame], points=points)
            pinned = faces.placed(wrong[at], [point], truth[at, [point]], scheme)
            mended = (
                wrong | {at: pinned} | dict(carry(at, wrong[at], pinned, wrong, photos.__getitem__))
            )
            left = np.mean(
                [lengths(mended[n].points[point] - truth[n, point]) for n in range(10, 40)]
            )
            falls.append(100 * (1 - left / 8))
    print(
        f"A pin lowers the error over 30 frames by "
        f"{figure(np.mean(falls), Goal(least=70, unit='%'), 0)}; least {min(falls):.0f}%"
    )


def lids(data: Path, folder: Path) -> None:
    """An eye is closed by hand in a blink's deepest frame, and opened wider in a frame before."""
    fitter, upper, lower = SPEC.fitter(), UPPER_LIDS[:2], LOWER_LIDS[:2]
    for path in sorted((data / "video" / "blinks").glob("*.mp4")):
        track = dict(enumerate(found[0] for found in tracked(path)))
        photos = [*map(Pyramid, workbench.open_clip(path))]

        def openings(frames: dict):
            points = np.array([face.points for face in frames.values()])
            return lengths(points[:, upper] - points[:, lower]).mean(axis=1)

        def corrected(at: int, share: float, track=track, photos=photos) -> dict:
            """The upper lid goes that share of the way to the lower one, point by point."""
            for point, below in zip(upper, lower, strict=True):
                face = track[at]
                place = face.points[[point]] + share * (face.points[below] - face.points[point])
                pinned = faces.placed(face, [point], place, fitter.model.scheme)
                pinned = faces.with_fit(pinned, fitter.fit(photos[at], pinned))
                track = track | dict(carry(at, face, pinned, track, photos.__getitem__))
                track[at] = pinned
            return track

        before = openings(track)
        usual, at = np.median(before), BLINK_AT.get(path.stem, 12 + int(before[12:-12].argmin()))
        closed, opened = corrected(at, 1), corrected(at - 10, -0.3)
        changed = [n for n in track if closed[n] is not track[n]]
        is_open = before > 0.9 * usual
        narrowed = 100 * (1 - openings(closed) / before)[is_open].max()
        passed = sum(opened[n] is not track[n] for n in range(at, len(track)))
        print(
            f"{path.name}: closing frame {at} changes {len(changed)} of {len(track)} frames "
            f"({changed[0]} to {changed[-1]}), and narrows the open eye by at most "
            f"{figure(narrowed, Goal(2, unit='%'), 1)}; frames that a correction before the blink "
            f"changes in and after it: {figure(passed, Goal(0), 0)}"
        )


def speed(data: Path, folder: Path) -> None:
    import dlib

    detector, path = dlib.get_frontal_face_detector(), data / "video" / "talking-face.mp4"
    picture, theirs, tracks = workbench.open_clip(path)[0], [], []
    started = time.process_time()
    for number, found in enumerate(tracked(path)):
        tracks += [face.track for face in found]
        if number % 24 == 0:  # side by side, since the machine's speed varies
            before = time.process_time()
            detector(picture, 0)
            theirs.append(time.process_time() - before)
    ours = (time.process_time() - started - sum(theirs)) / (number + 1)
    print(
        f"talking-face: {1000 * ours:.1f} ms a frame, "
        f"{figure(ours / np.mean(theirs), Goal(1.5, unit='×'))} dlib's detector"
    )
    print(
        f"{len(tracks)} faces on {len(set(tracks))} track; "
        f"{figure(peak_megabytes(), Goal(600, unit=' MB'), 0)}"
    )


def files(data: Path, folder: Path) -> None:
    """A clip that was trimmed, one that format 1 took for a photo, and one past the limit."""
    pictures = list(workbench.open_clip(data / "video" / "signing.mkv"))[:20]
    clip, project = write_clip(folder / "a.mp4", pictures), folder / "a.lmproj"
    run(["fit", str(clip), "-o", str(project)])
    write_clip(clip, pictures[:8])
    lost = sum(face.moment.frame >= 8 for _, face in workbench.read_labels(project).faces())
    print(f"Frames that a trimmed clip has lost, and that are exported: {figure(lost, Goal(0), 0)}")
    old = shutil.copy(Path(__file__).parents[1] / "tests" / "golden" / "study.lmproj", folder)
    with closing(sqlite3.connect(old)) as db, db:
        db.execute("UPDATE images SET path = ?, hash = '' WHERE id = 1", (b"a.mp4",))
    hidden = sum(path.name == clip.name for path, _ in workbench.read_labels(old).faces())
    print(f"Faces of format 1 on a clip, and in no frame of it: {figure(hidden, Goal(0), 0)}")
    os.truncate(clip, MAX_CLIP_BYTES + 1)  # sparse, so it takes no room
    refused = timed(lambda: run(["fit", str(clip), "-o", str(folder / "b.lmproj")]))
    print(f"A clip past the limit of size is refused in {refused}")


def run(words: list[str]) -> None:
    from workbench.cli.main import main

    with suppress(SystemExit):
        main(words)


def tracks(data: Path, folder: Path) -> None:
    """How long the window stands still for a command on a whole track."""
    from workbench.controller.video import tracks as commands
    from workbench.ui.app import start
    from workbench.ui.video.strip import FrameStrip

    apart(write_project, data, folder / "long.lmproj", LONG_TRACK)
    shown = start([folder / "long.lmproj"])
    session, series = shown.session, shown.findChild(FrameStrip).series
    for text, command in {
        "Naming": lambda: commands.name_track(session, "0", "Ann"),
        "Splitting": lambda: commands.split_track(session, "0", 10),
        "Approving": lambda: commands.approve_range(session, "0", 0, LONG_TRACK),
        "Deleting": lambda: commands.delete_track(session, "0"),
    }.items():
        until(lambda: series.names)
        done, undone = timed(command), timed(session.document.undo)
        print(f"{text} a track of {LONG_TRACK:,} frames: {done}; undoing that: {undone}")
    shown.close()


def window(data: Path, folder: Path) -> None:
    from PySide6.QtCore import QEventLoop, QTimer

    from workbench.ui.app import start
    from workbench.ui.video.strip import FrameStrip

    apart(write_project, data, folder / "hour.lmproj")
    shown = start([data / "video" / "talking-face.mp4"])
    session, strip, waits = shown.session, shown.findChild(FrameStrip), []
    until(lambda: session.fit_all.done > 300)
    session.fit_all.cancel()
    for frame in np.random.default_rng(0).integers(4800, size=60).tolist():
        strip.player.go_to(frame)
        waits.append(
            until(lambda frame=frame: session.cursor.frame == frame and session.photos.current)
        )
    print(
        f"Going to a frame: median {1000 * np.median(waits):.0f} ms, longest "
        f"{figure(1000 * max(waits), Goal(150, unit=' ms'), 0)}"
    )
    strip.player.go_to(0)
    until(lambda: session.cursor.frame == 0)
    seen, loop = [], QEventLoop()
    session.cursor.image_changed.connect(lambda: seen.append(session.cursor.frame))
    strip.player.play_or_pause()
    QTimer.singleShot(10_000, loop.quit)
    loop.exec()
    print(
        f"Playing for 10 s at 24 frames a second reached frame {seen[-1]}, and showed {len(seen)}"
    )
    started = time.perf_counter()
    session.opener.open([folder / "hour.lmproj"])
    opened = time.perf_counter() - started
    pictured = opened + until(lambda: session.photos.current)
    print(
        f"An hour opens in {figure(opened, Goal(2, unit=' s'))}; its first frame is shown "
        f"after {pictured:.2f} s"
    )
    strip.series.finish()
    edits = []
    for number in range(30):
        started = time.perf_counter()
        session.points.place(8, (number, number), refit=False)
        edits.append(time.perf_counter() - started)
        session.wait()
    print(f"An edit is stored in {figure(1000 * np.median(edits), Goal(20, unit=' ms'), 1)}")
    shown.close()


PARTS = {
    "blinks": blinks,
    "crossings": crossings,
    "sitters": sitters,
    "pins": pins,
    "lids": lids,
    "speed": speed,
    "files": files,
    "tracks": tracks,
    "window": window,
}


def main() -> None:
    options = parser_for(__doc__, tuple(PARTS)).parse_args()
    with TemporaryDirectory() as name:
        os.environ["WORKBENCH_HOME"] = name
        for part in sorted(options.sets, key=lambda each: each != "speed"):  # first, for its memory
            PARTS[part](options.data.resolve(), Path(name))


if __name__ == "__main__":
    main()
