import numpy as np
import pytest
from PySide6.QtGui import QColor

from workbench.controller.project.schemes import change_scheme
from workbench.core.labels import Source, Status
from workbench.core.scheme import Scheme
from workbench.ui import theme
from workbench.ui.teach.guide_panel import GuidePanel

LEAF = Scheme("leaf", ("stalk", "<i>tip", "left", "right"), ((0,), (1,)), face=False)
PLACES = np.array([[100.0, 300], [400, 300], [250, 200], [250, 400]])


@pytest.fixture
def guided(user, banner):
    user.session.projects.branch(LEAF)
    assert "Place them on one object" in banner(user)
    user.push("Place the points")
    return user


def test_each_click_places_the_named_point_and_moves_the_diagram_on(guided, banner):
    panel, marked = guided.window.findChild(GuidePanel), set()
    accent = QColor(theme.current().accent).getRgb()[:3]
    for name, place in zip(LEAF.names, PLACES, strict=True):
        assert (panel.name.text(), guided.canvas.tool.hint) == (name, f"Click {name}")
        rows, columns = np.nonzero((guided.sees(panel.diagram) == accent).all(axis=2))
        marked.add((round(rows.mean()), round(columns.mean())))
        guided.click(place)
    assert len(marked) == 4
    assert guided.session.document.labels(1).faces[0].points == pytest.approx(PLACES, abs=1)
    assert (guided.session.cursor.image, guided.canvas.tool.hint) == (2, "Click stalk")
    for place in PLACES:
        guided.click(place)
    assert not panel.isVisible()
    assert "approve the object" in banner(guided)
    guided.keys("Return")
    assert "Train a model now" in banner(guided)


def test_skipping_going_back_and_undoing(guided):
    guided.click(PLACES[0])
    guided.click((20, 20))
    guided.push("Back")
    guided.keys("Backspace", "Backspace", "Space")
    guided.click(PLACES[1])
    guided.click((30, 30))
    guided.keys("Ctrl+Z")
    assert guided.canvas.tool.hint == "Click left"
    guided.push("Skip")
    guided.click(PLACES[3])
    guided.keys("PgUp")
    assert guided.face.points[[0, 1, 3]] == pytest.approx(PLACES[[0, 1, 3]], abs=1)
    assert guided.face.missing[2]
    assert guided.face.sources[2] == Source.PERSON


def test_it_can_be_stopped_and_taken_up_again(guided, banner):
    guided.keys("Escape")
    assert guided.face is None
    guided.keys("G")
    guided.click(PLACES[0])
    guided.keys("PgDown", "Space")
    assert guided.face is None
    guided.keys("PgUp")
    assert "lacks 3" in banner(guided)
    guided.keys("G")
    assert guided.canvas.tool.hint == "Click <i>tip"


def test_an_approved_face_is_asked_only_for_a_point_added_since(guided, banner):
    for place in PLACES:
        guided.click(place)
    guided.keys("PgUp", "Return", "PgUp")
    before = guided.face.points
    change_scheme(guided.session.document, Scheme("leaf", (*LEAF.names, "vein"), LEAF.anchors))
    assert "lacks 1" in banner(guided)
    guided.push("Place the points")
    guided.click((250, 300))
    guided.keys("PgUp")
    assert (guided.face.points[:4] == before).all()
    assert guided.face.points[4] == pytest.approx([250, 300], abs=1)
    assert guided.face.status is Status.APPROVED
