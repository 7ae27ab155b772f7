import numpy as np
import pytest
from PySide6.QtCore import Qt

import workbench
from tests.turned_heads import turned
from workbench.controller.project.schemes import change_scheme
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.ui.findings.head_pose import pose_legend
from workbench.ui.findings.measures_panel import MeasuresPanel
from workbench.ui.names import Dock
from workbench.ui.panels.photo_list import PhotoList, describe

YAWS = (0, -70, 25, 5)


@pytest.fixture
def study(start, model, portrait_path, tmp_path):
    images = []
    for yaw in YAWS:
        (path := tmp_path / f"{yaw}.jpg").write_bytes(portrait_path.read_bytes())
        images.append(LabelledImage(path, (Face.of(turned(yaw), Source.IMPORT, Status.EDITED),)))
    workbench.write_labels(LabelSet(model.scheme, tuple(images)), tmp_path / "study.lmproj")
    return start(tmp_path / "study.lmproj")


def listed(study):
    return [int(study.session.document.path_of(image).stem) for image in study.session.listing.ids]


def test_the_list_is_sorted_and_filtered_by_pose(study):
    panel = study.panel(Dock.PHOTOS, PhotoList)
    study.pick(panel.order, "Most turned")
    assert listed(study) == [-70, 25, 5, 0]
    study.pick(panel.order, "By yaw")
    assert listed(study) == [25, 5, 0, -70]
    assert describe(study.session, study.session.listing.ids[-1])[0].endswith("yaw −70°")
    for choice, yaws in {"Frontal": [5, 0], "Turned": [25], "In profile": [-70]}.items():
        study.pick(panel.filter, choice)
        assert listed(study) == yaws
    change_scheme(study.session.document, Scheme("two", ("36", "45")))
    assert listed(study) == list(YAWS)
    assert (panel.filter.currentText(), panel.order.count()) == ("All", 2)


def test_the_pose_is_drawn_on_request_and_follows_a_drag(study):
    panel, plain = study.panel(Dock.MEASURES, MeasuresPanel), study.window.canvas.grab().toImage()
    yaw = panel.list.findItems("yaw", Qt.MatchFlag.MatchExactly)[0]
    study.choose("Head pose")
    assert study.window.canvas.grab().toImage() != plain
    assert pose_legend(study.window)[0][1] == "Nose: yaw 0°, pitch 0°, roll 0°"
    assert (yaw.text(1), study.session.listing.turns.of(1).yaw) == (
        "0.0°",
        pytest.approx(0, abs=0.1),
    )
    study.drag(tip := study.face.points[30], tip + np.array([15, 0]))
    study.wait()
    assert float(yaw.text(1)[:-1]) == pytest.approx(study.session.listing.turns.of(1).yaw, abs=0.1)
    assert float(yaw.text(1)[:-1]) > 1


def test_a_profile_s_far_eye_is_shown_as_hidden_and_not_stored_so(study):
    panel = study.panel(Dock.MEASURES, MeasuresPanel)
    study.keys("PgDown")
    far, near = (
        panel.list.findItems(f"subject_{side}_eye_width", Qt.MatchFlag.MatchExactly)[0].text(1)
        for side in ("right", "left")
    )
    assert far == "–" and near.endswith("px")
    assert study.session.pose.with_hidden(study.face).hidden[36] and not study.face.hidden.any()


def test_renamed_points_keep_their_pose(study):
    kept = [36, 39, 42, 45, 27, 30, 31, 35, 48, 54, 8]
    change_scheme(study.session.document, Scheme("few", tuple("abcdefghijk")), kept)
    assert study.session.listing.turns.of(3).yaw == pytest.approx(25, abs=1)
