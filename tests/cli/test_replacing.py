"""What `--force` may replace, keeps beside, and refuses: the same for every command."""

import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

import workbench
from tests.io.formats.samples import kite, labels_of, make_photo, snapshot
from workbench.core.labels import Source, Status
from workbench.io.output.manifest import NAME
from workbench.io.pictures import STIMULUS
from workbench.stimuli import output as stimuli

# Each with a table that it writes.
COMMANDS = {
    "fit portrait.jpg -o out/t.csv": "t.csv",
    "convert fits.csv out/t.csv": "t.csv",
    "convert in.csv out --to crops": "crops.csv",
    "check in.csv -o out/t.csv": "t.csv",
    "measure in.csv -o out/t.csv": "t.csv",
    "analyse in.csv -o out": "aligned.csv",
    "compare in.csv fits.csv -o out": "consensus.csv",
    "align in.csv -o out --size 40": "labels.csv",
    "average in.csv -o out --size 40": "labels.csv",
    "morph in.csv fits.csv -o out --size 40 --steps 2 --gif": "labels.csv",
    "transform in.csv in.csv fits.csv -o out --size 40": "labels.csv",
    "symmetrise in.csv -o out --size 40": "labels.csv",
}
BY_HAND = "image,x0,y0,x1,y1\n../0.png,1,2,3,4\n"
each_command = pytest.mark.parametrize(("line", "name"), COMMANDS.items(), ids=list(COMMANDS))


def as_fit(face):
    return replace(face, sources=np.full(4, Source.MODEL, np.uint8), status=Status.FITTED)


@pytest.fixture(autouse=True)
def labels(run, tmp_path, portrait_path):
    """in.csv holds approved faces, and fits.csv a model's."""
    jitter = np.random.default_rng(0).normal(size=(5, 4, 2))
    faces = {
        make_photo(tmp_path / f"{n}.png", (200 + n, 100)): [
            kite(points=kite().points + jitter[n], status=Status.APPROVED)
        ]
        for n in range(5)
    }
    workbench.write_labels(labels := labels_of(faces), "in.csv")
    fits = labels.with_faces(lambda face: as_fit(replace(face, points=face.points + jitter[0])))
    workbench.write_labels(fits, "fits.csv")
    shutil.copy(portrait_path, "portrait.jpg")
    Path("out").mkdir()
    return labels


def kept():
    return sorted(path.name for path in Path().rglob("*.bak"))


def edit(path):
    Path(path).write_bytes(mine := Path(path).read_bytes() + b"\n")
    return mine


@each_command
def test_a_table_that_cannot_tell_is_kept_and_our_own_is_replaced(run, line, name):
    Path("out", name).write_text(BY_HAND)
    status, said = run(line)
    assert (status, "--force" in said, os.listdir("out")) == (2, True, [name])  # noqa: PTH208
    status, said = run(f"{line} --force")
    assert (status, f"{name}.bak" in said) == (0, True)
    assert Path("out", f"{name}.bak").read_text() == BY_HAND != Path("out", name).read_text()
    Path("0.png").write_bytes(Path("1.png").read_bytes())
    status, said = run(f"{line} --force")
    assert (status, "kept beside" in said, kept()) == (0, False, [f"{name}.bak"])


@each_command
def test_a_table_with_approvals_is_refused(run, tmp_path, labels, line, name):
    workbench.write_labels(labels, Path("out", name))
    before = snapshot(tmp_path)
    status, said = run(f"{line} --force")
    assert (status, "a person placed" in said) == (2, True)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["t.csv", "t.lmproj"])
@pytest.mark.parametrize(
    "work",
    [
        {"pinned": np.arange(4) == 1},
        {"sources": np.uint8([0, 2, 0, 0])},
        {"status": Status.EDITED},
        {"status": Status.APPROVED},
    ],
    ids=["pin", "point", "anchors", "approval"],
)
def test_fits_replace_no_kind_of_a_person_s_work(run, labels, name, work):
    workbench.write_labels(labels.with_faces(lambda face: replace(as_fit(face), **work)), name)
    before = Path(name).read_bytes()
    assert (run(f"convert fits.csv {name} --force")[0], Path(name).read_bytes()) == (2, before)


@pytest.mark.parametrize("name", ["t.tps", "t.json", "t.xml", "t.csv"])
def test_every_edit_of_our_own_output_is_kept(run, name):
    assert run(f"convert fits.csv {name}")[0] == 0
    edits = []
    for _ in range(2):
        edits.append(mine := edit(name) + b"\n" * len(edits))
        Path(name).write_bytes(mine)
        assert run(f"fit portrait.jpg -o {name} --force")[0] == 0
    assert [Path(name + ending).read_bytes() for ending in (".bak", ".2.bak")] == edits


@pytest.mark.parametrize("target", ["t.csv", "t.tps", "t.lmproj", "out --to pts", "out --to yolo"])
def test_an_export_follows_its_source_without_leaving_copies(run, labels, target):
    for shift in (0, 1):
        moved = labels.with_faces(lambda face, by=shift: replace(face, points=face.points + by))
        Path("work.lmproj").unlink(missing_ok=True)
        workbench.write_labels(moved, "work.lmproj")
        assert run(f"convert work.lmproj {target} --force")[0] == 0
    _, face = next(workbench.read_labels(target.split()[0]).faces())
    assert face.points == pytest.approx(moved.images[0].faces[0].points, abs=0.01)
    assert not kept()


@pytest.mark.parametrize("source", ["in.csv", "other.csv"])
def test_an_export_is_kept_if_its_points_may_live_nowhere_else(run, labels, source):
    run("convert in.csv t.tps")
    old = Path("t.tps").read_bytes()
    Path("in.csv").unlink()
    fewer = replace(labels, images=labels.images[:2])
    moved = labels.with_faces(lambda face: replace(face, points=face.points + 1))
    workbench.write_labels(fewer if source == "in.csv" else moved, source)
    assert run(f"convert {source} t.tps --force")[0] == 0
    assert Path("t.tps.bak").read_bytes() == old


def test_a_project_with_a_person_s_work_gives_way_to_nothing(run, labels):
    workbench.write_labels(labels, "work.lmproj")
    before = Path("work.lmproj").read_bytes()
    assert run("convert in.csv work.lmproj --force")[0] == 2
    assert Path("work.lmproj").read_bytes() == before


def test_a_model_from_elsewhere_is_kept_and_our_own_is_replaced(run, monkeypatch):
    trained = workbench.load_model(Path(__file__).parents[1] / "golden" / "plain.npz")
    monkeypatch.setattr("workbench.training.trainer.train_model", lambda *_: trained)
    Path("m.npz").write_bytes(b"a colleague's")
    for _ in range(2):
        assert run("train in.csv -o m.npz --base none --force")[0] == 0
    assert kept() == ["m.npz.bak"] and Path("m.npz.bak").read_bytes() == b"a colleague's"


def test_a_person_s_notes_are_kept(run):
    Path("out/settings.txt").write_text("mine")
    assert run("align in.csv -o out --force")[0] == 0
    assert Path("out/settings.txt.bak").read_text() == "mine"


def test_input_that_fails_costs_no_good_rows(run):
    Path("broken.mp4").write_text("no clip")
    run("fit portrait.jpg -o t.csv")
    good = Path("t.csv").read_bytes()
    assert run("fit broken.mp4 -o t.csv --force")[0] == 1
    assert (Path("t.csv").read_bytes(), kept()) == (good, [])
    for name in ("b.jpg", "c.jpg"):  # the same failure again loses nothing more
        shutil.copy("portrait.jpg", name)
        assert run(f"fit {name} broken.mp4 -o t.csv --force")[0] == 1
        assert (Path("t.csv.bak").read_bytes(), kept()) == (good, ["t.csv.bak"])


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
@pytest.mark.parametrize("step", ["fsync", "rename"])
def test_a_run_that_breaks_off_anywhere_leaves_the_old_result(
    run, tmp_path, monkeypatch, step, error
):
    run("align in.csv -o out --size 40 --to tps")
    before = snapshot(tmp_path)
    owner, name = (os, "fsync") if step == "fsync" else (Path, "replace")
    real = getattr(owner, name)
    for last in range(8 if step == "fsync" else 16):
        calls = iter(range(100))

        def breaking(*arguments, calls=calls, last=last):
            if next(calls) == last:
                raise error
            return real(*arguments)

        monkeypatch.setattr(owner, name, breaking)
        assert run("align in.csv -o out --size 50 --to tps --force")[0] != 0
        assert snapshot(tmp_path) == before


def test_a_kill_leaves_the_old_result_and_the_next_run_clears_its_drafts(run, tmp_path):
    run("align in.csv -o out --size 40")
    before, line = snapshot(tmp_path), "align in.csv -o out --size 50 --force"
    program = (
        f"import os, {stimuli.__name__} as o; from workbench.cli.main import main; "
        "o.methods_text = lambda *_: os._exit(9); main()"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(workbench.__file__).parent.parent)}
    ended = subprocess.run([sys.executable, "-c", program, *line.split()], env=environment)
    assert ended.returncode == 9 and before.items() < snapshot(tmp_path).items()
    assert run(line)[0] == 0 and snapshot(tmp_path).keys() == before.keys()


@pytest.mark.parametrize("format", ["tps", "coco", "pts", "yolo", "labelme"])
def test_points_in_another_format_change_with_their_pictures_or_go(run, format):
    for size in (40, 60):
        assert run(f"align in.csv -o out --size {size} --to {format} --force")[0] == 0
        place = {"tps": "out/labels.tps", "coco": "out/labels.json"}.get(format, "out")
        pairs = workbench.read_labels(place, format).faces()
        for (photo, face), (_, ours) in zip(
            pairs, workbench.read_labels("out/labels.csv").faces(), strict=True
        ):
            assert workbench.read_image(photo).shape[:2] == (size, size)
            assert face.points == pytest.approx(ours.points, abs=0.01)
    assert run("align in.csv -o out --size 50 --force")[0] == 0
    left = {path.name for path in snapshot(Path("out"))} - {f"{n}.png" for n in range(5)}
    assert left == {NAME, "labels.csv", "settings.txt"}


def test_pictures_stay_with_the_points_that_a_person_has_on_them(run, tmp_path):
    run("align fits.csv -o out --size 40")
    old = Path("out/0.png").read_bytes()
    shutil.copy("out/labels.csv", "out/mine.csv")
    before = snapshot(tmp_path)
    status, said = run("align fits.csv -o out --size 50 --force")
    assert (status, "mine.csv has points on" in said, snapshot(tmp_path)) == (2, True, before)
    Path("out/mine.csv").unlink()
    mine = edit("out/labels.csv")
    assert run("align fits.csv -o out --size 50 --force")[0] == 0
    assert [Path("out", n).read_bytes() for n in ("labels.csv.bak", "0.png.bak")] == [mine, old]


def test_a_retouched_picture_is_a_photo(run):
    run("align in.csv -o out --size 40")
    (info := PngInfo()).add_text("Software", STIMULUS)
    Image.new("L", (40, 40)).save("out/2.png", pnginfo=info)
    status, said = run("align in.csv -o out --size 50 --force")
    assert (status, "2.png: is a photo" in said) == (2, True)


@pytest.mark.parametrize("manifest", ["0.2.0", "", "[1]", '{"0.pts": [1, 2, 3, 4, "5"]}'])
def test_without_a_record_of_whose_points_they_are_they_are_kept(run, manifest):
    run("convert in.csv out --to pts")
    if manifest == "0.2.0":
        entries = json.loads(Path("out", NAME).read_text())
        manifest = json.dumps({name: entry[:3] for name, entry in entries.items()})
    Path("out", NAME).write_text(manifest)
    assert run("convert fits.csv out --to pts --force")[0] == 0
    assert kept() == [f"{n}.pts.bak" for n in range(5)]


@pytest.mark.parametrize("name", ["t.tps", "t.json", "t.xml", "out --to pts", "out --to yolo"])
def test_unchecked_fits_are_named_where_the_format_cannot_mark_them(run, name):
    assert "nchecked" not in run(f"convert in.csv {name}")[1]
    (line,) = (n for n in run(f"convert fits.csv {name} --force")[1].split("\n") if "nchecked" in n)
    assert "5 faces" in line
