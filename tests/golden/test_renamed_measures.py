"""The eye measures are named by the person's side, also where an earlier release stored them."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench
from workbench.analysis import Specimens, measure_table, measures_of
from workbench.analysis.known_distance import rescaled
from workbench.core.measure import Measure
from workbench.core.scale import Scale
from workbench.io.measures import measures_from_dict
from workbench.io.models.migrations import MIGRATIONS, Stored
from workbench.io.models.parts import assemble, flatten
from workbench.io.project.store import ProjectStore
from workbench.io.schemes import load_scheme, scheme_from_dict, scheme_to_dict, typical_shape
from workbench.io.versions import migrated

HERE = Path(__file__).resolve().parent
BUNDLED = measures_of(load_scheme("ibug68"))


@pytest.fixture
def stored(tmp_path):
    """The scheme of a project of format 2, as plain data."""
    with closing(sqlite3.connect(shutil.copy(HERE / "measured-2.lmproj", tmp_path))) as db:
        (text,) = db.execute("SELECT value FROM properties WHERE name = 'scheme'").fetchone()
    return json.loads(text)


@pytest.mark.parametrize("name", ["ibug68", "frl189"])
def test_the_persons_right_eye_is_on_the_images_left(name):
    across, measures = typical_shape(name)[:, 0], measures_of(load_scheme(name))
    for what in ("opening", "width"):
        right, left = (measures[f"subject_{side}_eye_{what}"] for side in ("right", "left"))
        assert across[list(right.points)].max() < across[list(left.points)].min()
    for eye in ("subject_right_eye", "subject_left_eye"):
        assert measures[f"{eye}_ratio"].terms == (f"{eye}_opening", f"{eye}_width")


@pytest.mark.parametrize("format", [1, 2])
def test_a_stored_project_has_the_new_names(format, tmp_path):
    path = Path(shutil.copy(HERE / f"measured-{format}.lmproj", tmp_path))
    only_read = workbench.read_labels(path)
    with closing(ProjectStore.open(path)) as store:
        store.write({}, store.setup())
    for labels in (only_read, workbench.read_labels(path)):
        table = measure_table(Specimens.of(labels))
        copied = [name for name in BUNDLED if "brow" not in name]  # as 0.2.0 had them
        assert list(measures_of(labels.scheme)) == (
            [*copied, "wink"] if format == 2 else [*BUNDLED]
        )
        assert table["subject_right_eye_ratio"] == 0 < table["subject_left_eye_ratio"]


def test_a_users_ratio_and_known_distance_keep_their_meaning(tmp_path):
    labels = workbench.read_labels(shutil.copy(HERE / "measured-2.lmproj", tmp_path))
    assert measure_table(Specimens.of(labels))["wink"] == 0
    ((_, face),) = labels.faces()
    points = face.points.copy()
    points[36, 0] -= 20
    scale = Scale.of(*rescaled([replace(face, points=points)], labels.scheme))
    assert np.hypot(*(points[36] - points[39])) * scale.per_pixel == pytest.approx(30)


def test_a_measure_that_a_user_defined_keeps_its_name(stored):
    stored["measures"]["left_eye_opening"]["distance"] = [43, 47]
    stored["measures"]["subject_left_eye_width"] = {"distance": [0, 1]}
    measures = scheme_from_dict(stored).measures
    assert measures["left_eye_opening"].points == (43, 47)
    assert measures["left_eye_ratio"].terms == ("left_eye_opening", "subject_right_eye_width")
    assert measures["wink"].terms == ("left_eye_opening", "subject_left_eye_opening")
    assert measures["subject_left_eye_width"].points == (0, 1)
    assert measures["subject_left_eye_ratio"].terms[1] == "right_eye_width"


def test_they_are_renamed_where_a_point_was_added_before_them(stored):
    entry = {**stored["measures"]["left_eye_width"], "distance": [37, 40]}
    points = ["new", *map(str, range(68))]
    scheme = scheme_from_dict({"points": points, "measures": {"left_eye_width": entry}})
    assert scheme.measures == {
        "subject_right_eye_width": Measure("distance", ((37,), (40,)), note=entry["note"])
    }
    assert scheme_from_dict(scheme_to_dict(scheme)) == scheme


def test_a_stored_model_has_the_new_names(stored):
    old = replace(load_scheme("ibug68"), measures=measures_from_dict(stored["measures"], range(68)))
    parts, arrays = flatten(replace(workbench.load_model(HERE / "plain.npz"), scheme=old))
    parts[-1]["fields"] |= {"locator": None, "base": None}  # as format 3 had them
    model = assemble(*migrated(Stored(parts, arrays.__getitem__), 3, MIGRATIONS))
    assert "left_eye_opening" in old.measures
    assert model.scheme.measures == scheme_from_dict(stored).measures


def test_a_model_keeps_its_scheme_s_plural(tmp_path):
    model = workbench.load_model(HERE / "plain.npz")
    scheme = replace(model.scheme, object="tooth", plural="teeth")
    workbench.save_model(replace(model, scheme=scheme), tmp_path / "m.npz")
    assert workbench.load_model(tmp_path / "m.npz").scheme == scheme
