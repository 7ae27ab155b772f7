"""Files as other programs write them. `tests/cases/cases.toml` says what each must give.

A case with `or_says` is refused with that text; one with `says` is read but for what that text
names; `notes` is printed by one that succeeds. What a case `expect`s is checked in `EXPECTED`.
"""

import csv
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.core.scale import Scale

FOLDER = Path(__file__).parent.parent / "cases"
CASES = tomllib.loads((FOLDER / "cases.toml").read_text(encoding="utf-8"))


def cells(table, *titles):
    with Path(table).open(newline="", encoding="utf-8") as file:
        return [tuple(row[title] for title in titles) for row in csv.DictReader(file)]


def faces_in(table):
    return [face for _, face in workbench.read_labels(table).faces()]


def frames_are(clip, status, *moments):
    def check(run):
        rows = cells("out.csv", "image", "status", "frame", "time", "track")
        found = [(a, b, int(frame), float(time), track) for a, b, frame, time, track in rows]
        assert found == [(clip, status, *moment) for moment in moments]

    return check


def pictures_are_named(run):
    names = [f"images/frame_00000{number}.PNG" for number in (0, 1)]
    lines = Path("out.tps").read_text().splitlines()
    assert [line[6:] for line in lines if line.startswith("IMAGE=")] == names
    assert run("convert annotations.xml out.csv")[0] == 0
    assert cells("out.csv", "image") == [(name,) for name in names]


def stretched_once(run):
    assert run("convert out.csv again.csv")[0] == 0
    assert Path("again.csv").read_text() == Path("out.csv").read_text()


def times_are_the_clips(run):
    assert [float(time) for (time,) in cells("m.csv", "time")] == [0, 0.04]


def no_report(run):
    assert not Path("shapes").exists()


def scaled_in_millimetres(run):
    assert list(map(Scale.of, faces_in("out.csv"))) == [Scale(0.05, "mm")]


def ends_at_the_stated_time(run):
    assert faces_in("out.csv")[-1].moment.time == pytest.approx(1.759, abs=1e-3)


def keeps_its_width(run):
    widths = {face.moment.frame: np.ptp(face.points[:, 0]) for face in faces_in("out.csv")}
    before, after = ([widths[at] for at in widths if (at < 12) == is_] for is_ in (True, False))
    assert np.mean(after) == pytest.approx(np.mean(before), rel=0.03)


def has_four_frames(run):
    assert [face.moment.frame for face in faces_in("out.csv")] == [0, 1, 2, 3]


def keeps_its_size(run):
    face = faces_in("out/consensus.csv")[0]
    size = np.linalg.norm(face.points - face.points.mean(axis=0))
    assert size * (Scale.of(face) or Scale(1, "")).per_pixel == pytest.approx(15.23, abs=0.01)


EXPECTED = {
    "video-openface": frames_are("talk.mp4", "fitted", (0, 0, "0"), (2, 0.08, "0")),
    "video-openface-frame-1": frames_are("talk.mp4", "fitted", (0, 0, "0"), (2, 0.08, "0")),
    "video-sleap": frames_are(
        "arena.mp4", "fitted", (0, 0, "track_0"), (0, 0, "track_1"), (4, 0.16, "track_1")
    ),
    "video-deeplabcut": frames_are("maze.mp4", "fitted", (0, 0, "0"), (2, 0.08, "0")),
    "video-300vw": frames_are("001/vid.avi", "edited", (0, 0, "0"), (2, 0.08, "0")),
    "cvat-video-frames": pictures_are_named,
    "video-table-wide-pixels": stretched_once,
    "video-py-feat-unchecked": times_are_the_clips,
    "table-3d": no_report,
    "stereomorph": scaled_in_millimetres,
    "video-repeated-time": ends_at_the_stated_time,
    "video-size-change": keeps_its_width,
    "video-gif-without-delay": has_four_frames,
    "compare-other-frames": keeps_its_size,
}


@pytest.mark.parametrize("name", CASES)
def test_case(name, run, tmp_path):
    case = CASES[name]
    shutil.copytree(FOLDER / name, tmp_path, dirs_exist_ok=True)
    status, said = run(case["command"])
    for key in ("says", "or_says", "notes"):
        assert case.get(key, "") in said
    assert status == int("says" in case or "or_says" in case), said
    assert (tmp_path / case.get("writes", "out.csv")).exists() == ("or_says" not in case)
    if "faces" in case and "or_says" not in case:
        faces = faces_in("out.csv")
        assert len(faces) == case["faces"]
        assert len(faces[0].points) == case.get("points", 68)
        assert faces[0].points[0] == pytest.approx(case["first"], abs=case.get("within", 0.06))
        assert faces[0].hidden.sum() == case.get("hidden", 0)
    if "expect" in case:
        EXPECTED[name](run)
