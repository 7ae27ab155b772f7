import numpy as np
import pytest

from tests.made_up_maps import apart, misleading
from workbench.ui.names import Workspace

USE = "Use response maps from a folder…"


@pytest.fixture
def moved(user, tmp_path):
    """The astronaut's points a little aside, where only the maps in use have them."""
    points = user.face.points + np.array([7, 5])
    span = apart(*user.window.session.live.anchors)
    (tmp_path / "maps").mkdir()
    np.savez(tmp_path / "maps" / "astronaut.npz", **misleading(points, span))
    user.will_type_path(tmp_path / "maps")
    user.choose(USE)
    return points


def test_refits_drags_and_the_views_follow_the_maps(user, moved):
    window, live = user.window, user.window.session.live
    assert "responses" in window.banners.shown
    assert apart(user.face.points, moved) < 0.5
    user.drag(user.face.points[8], moved[8] + [0, 3])
    assert user.face.pinned[8]
    assert apart(user.face.points[17:], moved[17:]) < 0.5
    window.workspaces.enter(Workspace.EXPLAIN)
    user.choose("Compare two fits")
    titles = {step.title for step in window.view.trace}
    assert titles == {"Anchors", "Voting 1", "AAM inner", "ASM outer", "Result"}
    assert apart(live.fit.points[17:], moved[17:]) < 0.5
    assert apart(live.comparison.points[17:], moved[17:]) > 1


def test_undo_and_the_banner_go_back_to_the_models_own_maps(user, moved):
    user.keys("Ctrl+Z")
    assert "responses" not in user.window.banners.shown
    assert apart(user.face.points + np.array([7, 5]), moved) < 1e-6
    user.keys("Ctrl+Shift+Z")
    user.push("Use the model's own")
    assert user.window.session.models.responses is None
    assert apart(user.face.points[:17], moved[:17]) > 3


def test_a_photo_without_maps_says_so_and_keeps_its_points(user, tmp_path):
    before = user.face.points
    user.will_type_path(tmp_path)
    user.choose(USE)
    assert "astronaut.npz: there is no such file" in user.window.session.live.problem
    assert (user.face.points == before).all()
