import csv
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import workbench
from benchmarks.support.acting import close, held, labels_of
from benchmarks.support.clips import write_clip
from workbench.core.labels import LabelledImage, LabelSet, Status
from workbench.core.scale import Scale, with_scale

COUNT = 75


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


@pytest.fixture
def labels(run, heads):
    """Of a.mp4. The face is absent in frames 0, 40 to 44 and 74, and winks at frame 20."""
    write_clip(Path("a.mp4"), [np.zeros((512, 512, 3), np.uint8)] * COUNT, preset="ultrafast")
    close(frames := held(heads[0][1], COUNT), "subject_left", 20, [0.8, 0.8])
    frames[[0, *range(40, 45), 74]] = np.nan
    return labels_of(Path("a.mp4"), frames)


@pytest.mark.parametrize("name", ["a.csv", "a.lmproj"])
def test_the_tables_figures_and_report_of_a_track(run, labels, name):
    def worked_on(face):
        status = Status.APPROVED if face.moment.frame < 8 else face.status
        return replace(with_scale(face.on_track("=<b>Ann"), Scale(0.5, "mm")), status=status)

    workbench.write_labels(labels.with_faces(worked_on), name)
    Path("sheet.csv").write_text("image,visit\na.mp4,second\n")
    assert run(f"series {name} -o out --sheet sheet.csv --rest 3")[0] == 0
    assert run(f"measure {name} -o out/m.csv --sheet sheet.csv")[0] == 0
    series, measured = rows("out/series.csv"), rows("out/m.csv")
    assert [(r["image"], int(r["frame"]), float(r["time"]), r["track"]) for r in series] == [
        ("../a.mp4", n, n / 25, "'=<b>Ann") for n in range(COUNT)
    ]
    seen = [row for row in series if row["confidence"]]
    assert [{key: row[key] for key in measured[0]} for row in seen] == measured
    assert not any([*series[42].values()][4:])
    (blink,) = rows("out/blinks.csv")
    assert [*blink][:6] == ["image", "track", "eye", "start", "end", "closure"]
    assert [*blink.values()][:6] == ["../a.mp4", "'=<b>Ann", "subject_left", "0.8", "0.88", "0.8"]
    assert blink["visit"] == "second"
    (page,) = (path.read_text("utf-8") for path in Path("out").glob("*.html"))
    for text in ("7 of 68", "=&lt;b&gt;Ann", "frame 3 (0.12 s)", "second", "<td>22.1</td>"):
        assert text in page
    (figure,) = Path("out").glob("*eye_opening.svg")
    words = set(ElementTree.parse(figure).getroot().itertext())
    assert words >= {"eye opening (mm)", "Time (s)", "left eye opening", "rest frame", "gaps"}


def test_only_force_replaces_and_a_renamed_tracks_page_goes(run, labels):
    short = labels.only(lambda face: face.moment.frame < 4)
    workbench.write_labels(short, "a.csv")
    status, said = run("series a.csv -o out")
    assert (status, "too short: it has 3 frames" in said, rows("out/blinks.csv")) == (0, True, [])
    assert "too short" in Path("out/a-Track-0-report.html").read_text("utf-8")
    Path("out/notes.html").write_text("mine")
    workbench.write_labels(short.with_faces(lambda face: face.on_track("Ann")), "b.csv")
    assert (run("series b.csv -o out")[0], run("series b.csv -o out --force")[0]) == (2, 0)
    assert sorted(p.name for p in Path("out").glob("*.html")) == ["a-Ann-report.html", "notes.html"]


@pytest.mark.parametrize("name", ["a.csv", "a.lmproj"])
def test_a_clip_without_a_face_is_named_as_the_cause(run, name):
    write_clip(Path("a.mp4"), [np.zeros((64, 64, 3), np.uint8)] * 3)
    run(f"fit a.mp4 -o {name}")
    status, said = run(f"series {name} -o out")
    assert (status, "there is no face in" in said, Path("out").exists()) == (1, True, False)


def test_a_scheme_without_eyes_has_its_series_but_no_blinks(run):
    lines = (f"gone.mp4,{n},{n / 10},0,1,2,{30 + n},2,9,40" for n in (*range(9), *range(12, 20)))
    Path("t.csv").write_text("\n".join(["image,frame,time,track,x0,y0,x1,y1,x2,y2", *lines]))
    Path("m.toml").write_text('[measures]\n"$tail$" = { distance = [0, 1] }')
    status, said = run("series t.csv -o out --measures m.toml")
    assert (status, "has no eyes" in said, len([*Path("out").glob("*.svg")])) == (0, True, 1)
    assert [(r["time"], r["$tail$"]) for r in rows("out/series.csv")[11:13]] == [
        ("1.100000", ""),
        ("1.200000", "41"),
    ]


def test_numbered_photos_have_blinks_once_their_rate_is_given(run, labels):
    def photo(face):
        moment = replace(face.moment, time=None)
        return LabelledImage(
            Path(f"p{moment.frame}.png").absolute(), (replace(face, moment=moment),)
        )

    photos = LabelSet(labels.scheme, tuple(photo(face) for _, face in labels.faces()))
    workbench.write_labels(photos, "p.csv")
    assert "--rate" in run("series p.csv -o out")[1]
    assert run("series p.csv -o out --rate 50 --force")[0] == 0
    assert [(r["image"], r["start"]) for r in rows("out/blinks.csv")] == [("../p20.png", "0.4")]
    assert rows("out/series.csv")[20]["time"] == "0.400000"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.mp4", "track it first"),
        ("photos.csv", "needs a clip"),
        ("a.csv --rest 42", "no track is seen in it"),
        ("a.csv --plot ears", "no measure 'ears'"),
        ("a.csv --rate nan", "frames a second"),
    ],
)
def test_what_cannot_be_done_is_said_and_nothing_is_written(run, labels, line, cause):
    workbench.write_labels(labels, "a.csv")
    Path("photos.csv").write_text("image,x0,y0,x1,y1\na.png,1,2,3,4\n")
    status, said = run(f"series {line} -o out")
    assert (status > 0, cause in said, Path("out").exists()) == (True, True, False)


def test_faces_without_a_track_are_not_taken_for_one_person(run, labels):
    images = (replace(each, faces=each.faces * 2) for each in labels.images)
    twice = LabelSet(labels.scheme, tuple(images)).with_faces(lambda face: face.on_track(""))
    workbench.write_labels(twice, "a.csv")
    status, said = run("series a.csv -o out")
    assert (status, "several faces without a track" in said) == (0, True)
    assert (len(rows("out/series.csv")), rows("out/blinks.csv")) == (2 * 68 + 7, [])
