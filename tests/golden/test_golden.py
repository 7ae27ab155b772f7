"""What the first release stored opens whole, and fits as it did. `make.py` wrote the files."""

import json
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Source, Status
from workbench.core.scheme import Scheme
from workbench.io.models import parts
from workbench.io.project.store import ProjectStore
from workbench.io.schemes import load_scheme
from workbench.io.versions import migrated

HERE = Path(__file__).resolve().parent
FITS = json.loads((HERE / "fits.json").read_text())
# Models that build on a bundled one store its parts, so the code that runs them must not drift.
for name in ("bundled", "networks-2", "networks-3"):
    FITS += json.loads((HERE / f"{name}.json").read_text())
FITS += json.loads((HERE / "taught.json").read_text())
SCHEME = Scheme(
    "golden",
    ("eye_l", "eye_r", "nose", "mouth_l", "mouth_r", "lip", "a", "b", "chin", "c", "d"),
    anchors=((0,), (1,)),
    outer=(6, 7, 8, 9, 10),
    mirror=(1, 0, 2, 4, 3, 5, 10, 9, 8, 7, 6),
    contours={"mouth": (3, 5, 4, 3), "jaw": (6, 7, 8, 9, 10)},
)


@cache
def golden(name):
    return workbench.load_model(name if name in ("ibug68", "frl189") else HERE / f"{name}.npz")


def fit_of(model, call):
    image = workbench.read_image(HERE / "face.jpg")
    if call is None:
        (fit,) = workbench.find_faces(image, model)
        return fit
    return model.fit(
        image,
        call["anchors"],
        dict(call.get("pins", ())),
        call.get("method", "combined"),
        hidden=call.get("hidden", ()),
        settings=workbench.FitSettings(**call.get("settings", {})),
    )


@pytest.mark.parametrize("case", FITS, ids=[f"{f['model']}-{i}" for i, f in enumerate(FITS)])
def test_a_stored_model_fits_as_it_did(case):
    fit = fit_of(golden(case["model"]), case["call"])
    # Automatic anchors now come from another finder than when the files were written.
    tolerance = 0.01 if case["call"] else 0.5
    assert fit.points == pytest.approx(np.array(case["points"]), abs=tolerance)
    assert fit.uncertainty == pytest.approx(case["uncertainty"], abs=tolerance)
    assert fit.confidence == pytest.approx(case["confidence"], abs=tolerance / 5)


def test_a_stored_model_is_the_same_after_saving_it_in_todays_format(tmp_path):
    workbench.save_model(golden("paper"), tmp_path / "again.npz")
    again, call = workbench.load_model(tmp_path / "again.npz"), FITS[0]["call"]
    assert again.info == golden("paper").info
    assert (again.info.base, again.info.preset, again.info.seed) == ("plain", "paper", 3)
    assert again.scheme == SCHEME
    assert (fit_of(again, call).points == fit_of(golden("paper"), call).points).all()


def test_the_stored_models_hold_every_kind_of_part():
    models = map(golden, {case["model"] for case in FITS})
    held = {part["kind"] for model in models for part in parts.flatten(model)[0]}
    assert held == {
        kind for kind, part in parts.known_kinds().items() if "workbench" in part.__module__
    }


def test_a_fit_follows_the_stored_constants():
    model, call = golden("plain"), FITS[0]["call"]
    other = replace(model, frame=replace(model.frame, contrast_window=34.0))
    assert np.abs(fit_of(other, call).points - fit_of(model, call).points).max() > 0.01


def test_a_stored_scheme_opens_whole():
    assert load_scheme(HERE / "scheme.toml") == SCHEME


def test_a_stored_project_opens_whole(tmp_path):
    store = ProjectStore.open(Path(shutil.copy(HERE / "study.lmproj", tmp_path)))
    setup, entries = store.setup(), store.entries()
    labels = {image: store.labels(image) for image in entries}
    assert (store.get("position"), store.get("worked")) == ([1, 2], True)
    store.close()

    assert (setup.scheme, setup.method, setup.outdated) == (SCHEME, "hough", ("ibug68",))
    assert [Path(p).name for p in (setup.model, *setup.models)] == [
        "paper.npz",
        "plain.npz",
        "paper.npz",
    ]
    assert setup.settings == workbench.FitSettings(2.5, "product", 2, 3, frozenset({"aam", "asm"}))
    assert {image: entry.path.name for image, entry in entries.items()} == {
        1: "face.jpg",
        2: "脸.png",
        5: "empty.png",
    }
    assert entries[2].file.hash == "ab" * 16
    assert [each.searched for each in labels.values()] == [True, False, True]
    assert (labels[5].faces, labels[5].deleted) == ((), ((1.0, 2.0, 3.0, 4.5),))

    points = 10.0 + np.arange(22).reshape(11, 2) * 7.25
    edited, fitted, approved, blank = (*labels[1].faces, *labels[2].faces)
    statuses = [face.status for face in (edited, fitted, approved, blank)]
    assert statuses == [Status.EDITED, Status.FITTED, Status.APPROVED, Status.UNFITTED]
    assert (approved.points == points + 1).all()
    assert (approved.sources == Source.MODEL).all()
    assert blank.missing.all()
    assert (blank.anchors == points[:2]).all()
    marked = [np.flatnonzero(m).tolist() for m in (edited.missing, edited.hidden, edited.pinned)]
    assert marked == [[4], [2], [8]]
    assert (np.delete(edited.points, 4, 0) == np.delete(points, 4, 0)).all()
    assert edited.sources.tolist() == [0, 1, 2, 0, 2, 0, 0, 0, 2, 0, 0]
    assert (edited.anchors == points[:2] + 0.5).all()
    assert (edited.uncertainty == np.arange(11) / 4).all()
    assert (edited.confidence, edited.subject) == (0.75, "Zoë")
    assert edited.extras == {"id": "7", "scale": "0.01"}


def test_migrations_run_in_order_from_the_stored_version():
    chain = (lambda text: text + "2", lambda text: text + "3")
    assert [migrated("", version, chain) for version in (1, 2, 3)] == ["23", "3", ""]
    with pytest.raises(WorkbenchError, match="newer version"):
        migrated("", 4, chain)
