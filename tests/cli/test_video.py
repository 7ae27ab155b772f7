import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import workbench
from benchmarks.support.clips import scene, write_clip
from workbench.io.project.records import Change, ImageLabels, frame_ids
from workbench.io.project.store import ProjectStore


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


@pytest.fixture
def pictures(run, heads):
    """Those of a.mp4, whose last three frames have no face."""
    made = [scene(heads[:1], [(200 + 3 * n, 130, 0) if n < 9 else None], 40)[0] for n in range(12)]
    write_clip(Path("a.mp4"), made)
    return made


def test_a_clip_goes_to_tables_pictures_and_a_clip_with_points(run, pictures):
    assert run("fit a.mp4 -o a.csv")[0] == run("measure a.csv -o m.csv")[0] == 0
    for table in ("a.csv", "m.csv"):
        when = [(r["image"], int(r["frame"]), float(r["time"]), r["track"]) for r in rows(table)]
        assert when == [("a.mp4", n, n / 25, "0") for n in range(9)]
    assert run("convert a.csv b.lmproj")[0] == run("convert b.lmproj c.csv")[0] == 0
    assert Path("c.csv").read_text() == Path("a.csv").read_text()
    assert not list(Path().rglob("*.png"))
    for target in ("coco.json", "set --to pts", "yolo --to yolo"):
        assert run(f"convert a.csv {target} --every 4")[0] == 0
        written = workbench.read_labels(target.split()[0]).images
        assert [image.path.name for image in written] == [f"a_00000{n}.png" for n in (0, 4, 8)]
        assert (workbench.read_image(written[1].path) == workbench.open_clip("a.mp4")[4]).all()
    assert run("draw a.csv -o drawn.mp4")[0] == run("draw a.csv -o drawn.mp4 --force")[0] == 0
    drawn, (x, y) = (
        workbench.open_clip("drawn.mp4"),
        (round(float(rows("a.csv")[4][c])) for c in ("x30", "y30")),
    )
    assert drawn.times == pytest.approx(np.arange(12) / 25)
    assert drawn[4][y, x, 0] < pictures[4][y, x, 0] - 40
    assert (
        run("draw a.csv -o a.mp4 --force")[0] == run("convert a.csv a.mp4 --to csv --force")[0] == 2
    )


def test_fitting_resumes_in_mid_clip_and_a_moved_clip_is_found(run, pictures):
    assert run("fit a.mp4 -o a.lmproj")[0] == 0
    with closing(ProjectStore.open(Path("a.lmproj"))) as store:
        store.setup()
        _, *frames = store.records()
        store.write(
            {image: Change(file, labels, ImageLabels()) for image, file, labels in frames[4:]}
        )
    Path("a.mp4").rename("b.mp4")
    status, said = run("fit b.mp4 -o a.lmproj")
    assert (status, "fitted 5 faces" in said) == (0, True)
    found = list(workbench.read_labels("a.lmproj").faces())
    assert [(path.parent.name, face.track) for path, face in found] == [("b.mp4", "0")] * 9
    assert (found[3][1].points == frames[3][2].faces[0].points).all()
    assert "fitted 0 faces in 0 frames" in run("fit b.mp4 -o a.lmproj")[1]


def test_numbered_photos_are_tracked_alike_and_a_bad_clip_costs_no_other(run, pictures):
    Path("shots").mkdir()
    for number in range(4):
        Image.fromarray(pictures[number]).save(f"shots/take{8 + number}.png")
    Path("shots/bad.mkv").write_text("nothing")
    status, said = run("fit shots -o s.csv --sequence")
    assert (status, "bad.mkv" in said) == (1, True)
    assert [(r["image"], r["frame"], r["track"]) for r in rows("s.csv")] == [
        (f"shots/take{8 + n}.png", str(n), "0") for n in range(4)
    ]


@pytest.mark.parametrize(
    ("cell", "cause"), [("", "does not say where"), ("1.5", "whole number"), ("-1", "whole number")]
)
def test_a_row_of_a_clip_names_its_frame(run, cell, cause):
    Path("t.csv").write_text(f"image,frame,x0,y0,x1,y1\na.mp4,{cell},10,20,30,40\n")
    status, said = run("convert t.csv u.csv")
    assert (status, "t.csv, line 2" in said, cause in said) == (1, True, True)


def test_a_photo_that_is_named_like_a_clip_stays_a_photo(run, portrait_path):
    Path("a.gif").write_bytes(portrait_path.read_bytes())
    assert run("fit a.gif -o a.csv")[0] == run("convert a.csv b.lmproj")[0] == 0
    assert run("convert b.lmproj coco.json")[0] == 0
    for labels in ("a.csv", "b.lmproj", "coco.json"):
        found = [(path.name, face.moment) for path, face in workbench.read_labels(labels).faces()]
        assert found == [("a.gif", None)]
    Path("a.gif").unlink()
    assert run("convert a.csv again.csv")[0] == 0


def pngs(folder="."):
    return sorted(path.as_posix() for path in Path(folder).rglob("*.png"))


@pytest.fixture
def mixed(run, pictures):
    """m.csv: the fits of a folder with the clip and a photo."""
    Path("in").mkdir()
    Path("a.mp4").rename("in/a.mp4")
    Image.fromarray(pictures[0]).save("in/still.jpg")
    assert run("fit in -o m.csv")[0] == 0


def test_an_export_has_each_chosen_frame_once_and_with_its_label(run, mixed):
    status, said = run("convert m.csv y --to yolo")
    assert (status, "Tracks and times are not kept" in said, len(pngs())) == (0, True, 9)
    assert run("convert m.csv y --to yolo --every 4 --force")[0] == 0
    assert pngs() == [f"y/images/a_00000{n}.png" for n in (0, 4, 8)]
    pictures, labels = (
        sorted(p.stem for p in Path("y", x).iterdir()) for x in ("images", "labels")
    )
    assert pictures == labels
    assert run("convert m.csv labeled-data/a/CollectedData_x.csv --to deeplabcut")[0] == 0
    assert pngs("labeled-data") == [f"labeled-data/a/a_00000{n}.png" for n in range(9)]


def test_a_refused_export_writes_no_frame(run, mixed):
    assert run("fit in/a.mp4 -o one.pts")[0] == run("convert m.csv one.pts")[0] == 2
    assert run("convert m.csv set --to pts --every 4")[0] == 0
    assert (run("convert m.csv set --to pts")[0], len(pngs())) == (2, 3)


def test_frames_exported_beside_their_clip_are_not_fitted_again_as_photos(run, mixed):
    assert run("convert m.csv in/coco.json")[0] == run("fit in -o again.csv")[0] == 0
    assert (len(pngs("in")), len(rows("again.csv"))) == (9, len(rows("m.csv")))


def test_a_project_keeps_how_it_was_tracked_and_a_table_keeps_the_sequence(run, pictures):
    for number in range(3):
        Image.fromarray(pictures[number]).save(f"take{number}.png")
    assert run("fit take0.png take1.png take2.png -o a.lmproj --sequence --no-smoothing")[0] == 0
    assert run("convert a.lmproj a.csv")[0] == run("convert a.csv b.lmproj")[0] == 0
    for name, smooth in (("a", False), ("b", True)):
        with closing(ProjectStore.open(Path(f"{name}.lmproj"))) as store:
            assert (store.setup().sequences, store.setup().settings.smooth) == (
                ((1, 2, 3),),
                smooth,
            )


def test_the_ranking_of_mistakes_names_the_clip_and_the_frame(run, pictures):
    assert run("fit a.mp4 -o a.csv")[0] == 0
    Path("a.csv").write_text(Path("a.csv").read_text().replace("fitted", "approved"))
    assert run("check a.csv -o ranks.csv")[0] == 0
    named = sorted((Path(row["image"]).name, int(row["frame"])) for row in rows("ranks.csv"))
    assert named == [("a.mp4", n) for n in range(9)]


@pytest.mark.parametrize(
    "line", ["a.mp4 -o late.lmproj", "a.mp4 -o b.lmproj --anchors-from late.csv"]
)
def test_labels_that_begin_in_mid_clip_lend_their_track_to_the_frames_before(run, pictures, line):
    assert run("fit a.mp4 -o a.csv")[0] == 0
    labels = workbench.read_labels("a.csv").only(lambda face: face.moment.frame == 6)
    for name in ("late.csv", "late.lmproj"):
        workbench.write_labels(labels.with_faces(lambda face: face.on_track("anna")), name)
    assert run(f"fit {line}")[0] == 0
    assert [face.track for _, face in workbench.read_labels(line.split()[2]).faces()] == [
        "anna"
    ] * 9


def test_frames_that_a_clip_has_lost_are_not_exported_until_it_has_them_again(run, pictures):
    assert run("fit a.mp4 -o a.lmproj")[0] == 0
    write_clip(Path("a.mp4"), pictures[:4])
    for command in ("convert a.lmproj t.csv", "measure a.lmproj -o m.csv"):
        status, said = run(command)
        assert (status, "a.mp4 now ends at frame 3" in said) == (0, True)
        assert [row["frame"] for row in rows(command.split()[-1])] == [*"0123"]
    write_clip(Path("a.mp4"), pictures)
    assert workbench.read_labels("a.lmproj").face_count == 9


def test_a_format_1_face_on_a_clips_row_moves_to_its_first_frame(run, pictures):
    shutil.copy(Path(__file__).parents[1] / "golden" / "study.lmproj", "old.lmproj")
    with closing(sqlite3.connect("old.lmproj")) as db, db:
        db.execute("UPDATE images SET path = ?, hash = '' WHERE id = 1", (b"a.mp4",))
    assert run("convert old.lmproj t.csv")[0] == 0
    assert [row["frame"] for row in rows("t.csv") if row["image"] == "a.mp4"] == ["0"] * 3
    with closing(ProjectStore.open(Path("old.lmproj"))) as store:
        assert (len(store.labels(frame_ids(1)[0]).faces), store.labels(1).faces) == (3, ())


def test_no_format_puts_a_face_on_a_clip_as_a_whole(run, pictures):
    parts = "".join(f"<part name='{n}' x='{10 + n}' y='{20 * n}'/>" for n in range(3))
    image = (
        f"<image file='a.mp4'><box top='0' left='0' width='50' height='50'>{parts}</box></image>"
    )
    Path("a.xml").write_text(f"<dataset><images>{image}</images></dataset>")
    status, said = run("convert a.xml b.lmproj")
    assert (status, "a.mp4 is a clip, and no frame of it is named" in said) == (1, True)


@pytest.mark.parametrize("output", ["a.csv", "a.lmproj"])
def test_a_clip_past_the_limit_is_refused_without_being_hashed(run, pictures, monkeypatch, output):
    hashed = []
    monkeypatch.setattr("workbench.io.clips.decoding.MAX_CLIP_BYTES", 100)
    monkeypatch.setattr("workbench.io.project.records.content_hash", hashed.append)
    status, said = run(f"fit a.mp4 -o {output}")
    assert (status, "the limit is" in said, hashed) == (1, True, [])
