"""From a folder of leaves to fits of all of them, with three labelled by clicks."""

import re

import numpy as np
import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QLabel, QMessageBox

import workbench
from tests.conftest import ROOT
from workbench.controller.teach import adopting
from workbench.core.shape.geometry import lengths
from workbench.ui.drawing import marks
from workbench.ui.names import Dock

LEAVES = ROOT / "sample_data" / "leaves"


def banner(user, key="teach"):
    user.wait()
    return " ".join(each.text() for each in user.window.banners.shown[key].findChildren(QLabel))


@pytest.fixture
def botanist(start):
    user = start(*sorted((LEAVES / "photos").iterdir())[:6])
    assert "another kind of object" in banner(user)
    adopting.adopt(user.session, adopting.draft_from(user.session, LEAVES / "scheme.toml"))
    user.wait()
    return user


def test_three_leaves_by_hand_and_the_rest_by_itself(botanist, trunk_path, monkeypatch, qtbot):
    user, truth = botanist, workbench.read_labels(LEAVES / "labels.csv").images
    monkeypatch.setenv("WORKBENCH_TRUNK", str(trunk_path))
    user.keys("G")
    for number, image in enumerate(truth[:3], 1):
        assert user.session.cursor.image == number
        for point in image.faces[0].points:
            user.click(point)
    assert "train now" in banner(user)
    user.push("Train", user.window.banners)
    qtbot.waitUntil(lambda: user.session.models.model is not None, timeout=120_000)
    assert user.session.models.name == user.session.models.model.name == "leaf7-3"
    assert "leaf7-3 is now in use" in banner(user, "refit")
    user.push("Fit them")
    qtbot.waitUntil(lambda: not user.session.fit_all.running, timeout=120_000)
    user.wait()
    assert [len(each.statuses) for each in user.session.document.entries.values()] == [1] * 5 + [2]
    assert lengths(user.face.points - truth[3].faces[0].points).mean() < 4

    user.keys("3")
    assert user.canvas.captions.legend() == [
        (marks.MODEL, "Point of the model"),
        (marks.PEAK, "The map's peak"),
    ]
    pixels = user.sees()
    for x, y in np.rint(user.canvas.viewport.to_view(user.face.points[[0, 2, 3]])).astype(int):
        assert pixels[y, x].tolist() == [0x4F, 0xE0, 0xE8]

    user.window.view.go_to_step(0)
    assert user.canvas.maps.overlay.name == "found"
    assert len(user.window.view.step.arrays["anchors"]) == 1
    user.window.docks[Dock.PHOTOS].widget().table.setFocus()
    user.keys("Esc")
    assert user.window.view.step is None

    for dock in Dock:
        user.window.show_dock(dock)
        user.wait()
    texts = [
        each.text()
        for kind in (QLabel, QAbstractButton)
        for each in user.window.findChildren(kind)
        if each.isVisibleTo(user.window)
    ]
    texts += [each.text() + each.toolTip() for each in user.window.findChildren(QAction)]
    assert [
        text for text in texts if re.search(r"(?i)\b(faces?|eyes?)\b", text.replace("&", ""))
    ] == []


def test_nothing_is_fetched_before_the_user_agrees(botanist, monkeypatch):
    user, asked = botanist, []
    monkeypatch.delenv("WORKBENCH_TRUNK")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    user.will_answer(lambda box: asked.append(box.text()), QMessageBox)
    user.choose("Train")
    assert "Hugging Face" in asked[0]
    assert user.command("Train").isEnabled()
