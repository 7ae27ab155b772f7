"""Other programs' labels of a clip's frames."""

import shutil
from pathlib import Path

import pytest

from tests.io.formats.samples import SAMPLES
from workbench.core.labels import Status
from workbench.io.clips.names import file_of, frame_number
from workbench.io.formats import read_labels

# Three frames, 0.04 s apart. It stores 120 pixels across, and shows 160.
CLIP = Path(__file__).parents[2] / "cases" / "video-table-wide-pixels" / "tape.mp4"
NUMBERS, SHOWN = "29.5,10,59.5,30", [[39.5, 10], [79.5, 30]]
OPENFACE = f"frame, timestamp, confidence, success, x_0, y_0, x_1, y_1\n3, 9, 0.5, 1, {NUMBERS}\n"
SLEAP = f"track,frame_idx,instance.score,a.x,a.y,b.x,b.y,b.score\nann,2,0.5,{NUMBERS},0.9\n"
DEEPLABCUT = (
    "scorer,s,s,s,s,s\nindividuals,ann,ann,ann,ann,ann\nbodyparts,a,a,b,b,b\n"
    f"coords,x,y,x,y,likelihood\n2,{NUMBERS},0.5\n"
)
PY_FEAT = (
    ",FaceScore,x_0,y_0,x_1,y_1,Identity,input,frame\n"
    f"0,0.5,{NUMBERS},Person_0,/home/ann/talk.mp4,2\n"
)
PTS = "version: 1\nn_points: 2\n{\n30.5 11\n60.5 31\n}\n"


def read(folder, name, text, clip="talk.mp4", **options):
    for path in (folder / name, folder / clip):
        path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(CLIP, folder / clip)
    (folder / name).write_text(text)
    return read_labels(folder / name, **options)


@pytest.mark.parametrize(
    ("name", "text", "track", "confidence"),
    [
        ("talk.csv", OPENFACE, "0", 0.5),
        ("processed/talk.csv", OPENFACE, "0", 0.5),
        ("my.study.v001.003_talk.analysis.csv", SLEAP, "ann", 0.5),
        ("talk.mp4.predictions.analysis.csv", SLEAP, "ann", 0.5),
        ("talk.csv", SLEAP.replace("2,0.5", "2,"), "ann", None),
        ("talkDLC_Resnet50_xMar3shuffle1_snapshot_200_el_filtered.csv", DEEPLABCUT, "ann", 0.5),
        ("results/TALK.csv", DEEPLABCUT, "ann", 0.5),
        ("t.csv", PY_FEAT, "Person_0", 0.5),
        ("talk.csv", f"id,frame,a_x,a_y,b_x,b_y\n7,2,{NUMBERS}\n", "", None),
        ("t.csv", f"video,frame,track,x0,y0,x1,y1\ntalk,2.0,1.0,{NUMBERS}\n", "1", None),
        ("annot/000003.pts", PTS, "0", None),
    ],
)
def test_a_row_finds_its_frame_time_and_place(tmp_path, name, text, track, confidence):
    ((path, face),) = read(tmp_path, name, text).faces()
    assert (file_of(path), frame_number(path)) == (tmp_path / "talk.mp4", 2)
    assert (face.moment.frame, face.moment.time, face.track) == (2, 0.08, track)
    assert face.points.round(6).tolist() == SHOWN
    assert (face.confidence, face.is_truth) == (confidence, confidence is None)
    assert face.extras.keys() <= {"id"}


def test_our_own_rows_get_a_time_that_they_lack_and_are_not_stretched(tmp_path):
    text = f"image,frame,x0,y0,x1,y1\ntalk.mp4,1,{NUMBERS}\n"
    ((_, face),) = read(tmp_path, "t.csv", text).faces()
    assert (face.moment.frame, face.moment.time, face.points[0, 0]) == (1, 0.04, 29.5)


def test_openface_s_drawn_copy_is_not_taken_for_the_clip(tmp_path):
    shutil.copy(CLIP, tmp_path / "talk.mov")
    ((path, _),) = read(tmp_path, "processed/talk.csv", OPENFACE, "processed/talk.avi").faces()
    assert file_of(path) == tmp_path / "talk.mov"


def test_a_status_that_a_person_added_holds(tmp_path):
    text = SLEAP.replace("track,", "status,track,").replace("ann,", "approved,ann,")
    ((_, face),) = read(tmp_path, "talk.csv", text).faces()
    assert (face.status, face.is_truth) == (Status.APPROVED, True)


def test_a_clip_of_another_name_is_not_taken_and_the_absent_one_is_mentioned(tmp_path):
    notes = []
    ((path, face),) = read(tmp_path, "talk2.csv", OPENFACE, on_note=notes.append).faces()
    assert (file_of(path).name, face.moment.frame, face.moment.time) == ("talk2.mp4", 2, 9)
    assert "cannot be found: talk2.mp4" in notes[-1]


def test_frames_past_the_clip_s_end_are_named(tmp_path):
    faults, text = [], f"{SLEAP}ann,3,0.5,{NUMBERS},0.9\n"
    assert read(tmp_path, "talk.csv", text, on_error=faults.append).face_count == 1
    assert ["talk.mp4 has only 3 frames" in str(fault) for fault in faults] == [True]


def test_numbered_files_may_count_from_0(tmp_path):
    for number in (0, 1):
        read(tmp_path, f"annot/{number:06}.pts", PTS)
    assert [face.moment.frame for _, face in read_labels(tmp_path).faces()] == [0, 1]


def test_a_cvat_video_task_without_its_pictures_finds_the_clip(tmp_path):
    text = SAMPLES["cvat"][1].replace("photo.png", "frame_000002")
    text = text.replace("</task>", "<source>talk.mp4</source></task>")
    ((path, face),) = read(tmp_path, "annotations.xml", text).faces()
    assert (file_of(path).name, face.moment.frame, face.moment.time) == ("talk.mp4", 2, 0.08)
