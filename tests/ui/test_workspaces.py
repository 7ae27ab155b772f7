import pytest
from PySide6.QtWidgets import QTabBar, QToolButton

from workbench.ui.names import Dock, Workspace
from workbench.ui.workspaces import LAYOUTS, ON_DEMAND


def open_panels(user):
    return {title for title, dock in user.window.docks.items() if dock.isVisible()}


def test_every_panel_has_a_workspace():
    assert {each for one in LAYOUTS.values() for each in one.left + one.right} == set(Dock)


def test_each_workspace_shows_its_own_panels_with_whole_labels(start):
    user = start(workspace=None)
    assert user.window.workspaces.current is Workspace.EXPLAIN
    for workspace, layout in LAYOUTS.items():
        user.push(workspace)
        assert open_panels(user) == set(layout.left + layout.right) - set(ON_DEMAND)
        for title in layout.left + layout.right:
            user.window.show_dock(title)
        user.wait()
        assert (user.window.workspaces.current, user.window.width()) == (workspace, 1366)
        for tabs in user.window.findChildren(QTabBar):
            assert not tabs.isVisible() or tabs.sizeHint().width() <= tabs.width()
        overflows = user.window.findChildren(QToolButton, "qt_toolbar_ext_button")
        assert not any(each.isVisible() for each in overflows)


def test_each_workspace_keeps_its_layout_also_between_starts(start):
    user = start()
    user.window.docks[Dock.PHOTOS].close()
    user.keys("Ctrl+3")
    assert Dock.PHOTOS in open_panels(user)
    user.window.close()
    user = start(workspace=None)
    assert user.window.workspaces.current is Workspace.ANALYSE
    user.keys("Ctrl+1")
    assert open_panels(user) == {Dock.POINTS}


def test_the_face_the_point_and_the_place_carry_over(user):
    face = user.face
    user.click(face.points[54])
    user.keys("+", "+")
    before = user.canvas.viewport
    user.keys("Ctrl+2", "Ctrl+3", "Ctrl+1")
    after = user.canvas.viewport
    assert (after.x, after.y, after.scale) == pytest.approx((before.x, before.y, before.scale))
    assert user.face is face and user.session.cursor.point == 54
