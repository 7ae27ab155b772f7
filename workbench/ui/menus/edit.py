"""Undo, and the commands on points."""

import math
from functools import partial

from workbench.controller.project.document import Changed
from workbench.core.labels import Face
from workbench.ui.commands import only_within
from workbench.ui.widgets import menu_text
from workbench.ui.window import Window

TURN = math.radians(1)
GROWTH = 1.02


def install(window: Window) -> None:
    _add_history(window)
    _add_selecting(window)
    _add_point_states(window)
    _add_arranging(window)
    _add_copying(window)


def _add_history(window: Window) -> None:
    add, document = partial(window.commands.add, "history"), window.session.document
    undo = add(
        "&Undo",
        document.undo,
        icon="undo",
        keys="Ctrl+Z",
        toolbar="history",
        enabled=lambda: document.undo_text or window.session.live.is_editing,
    )
    redo = add(
        "&Redo",
        document.redo,
        icon="redo",
        keys=("Ctrl+Shift+Z", "Ctrl+Y"),
        toolbar="history",
        enabled=lambda: document.redo_text,
    )

    def name_steps() -> None:
        for action, verb, step in (
            (undo, "&Undo", document.undo_text),
            (redo, "&Redo", document.redo_text),
        ):
            action.setText(f"{verb}: {menu_text(step)}" if step else verb)

    def allow_early_undo() -> None:
        """The first edit can be undone even before its fit has come and it is stored."""
        if window.session.live.is_editing:
            undo.setEnabled(True)

    document.when(Changed.HISTORY, name_steps)
    window.session.live.face_changed.connect(allow_early_undo)


def _add_copying(window: Window) -> None:
    add, session = partial(window.commands.add, "copy"), window.session
    copied: list[Face] = []

    def copy() -> None:
        if face := session.cursor.settled_face():
            copied[:] = [face]
            window.say("Copied. Paste takes the selected points, or all if none is selected.")

    def paste(align: bool) -> None:
        if session.cursor.face is None:
            session.faces.add()
        session.points.copy_from(copied[0], align)

    def can_paste() -> bool:
        return bool(copied and session.photos.current)

    add(
        "&Copy points",
        copy,
        icon="content-copy",
        keys="Ctrl+C",
        enabled=lambda: session.cursor.face,
    )
    add(
        "&Paste points",
        lambda: paste(align=True),
        icon="content-paste",
        keys="Ctrl+V",
        tip="Carry the copied $face's points to this $face's anchors",
        enabled=can_paste,
        on_canvas=True,
    )
    add("Paste points in place", lambda: paste(align=False), keys="Ctrl+Shift+V", enabled=can_paste)


def _add_selecting(window: Window) -> None:
    session, cursor, canvas = window.session, window.session.cursor, window.canvas
    add = partial(window.commands.add, "select", enabled=lambda: cursor.face)

    def step(by: int) -> None:
        if size := session.document.scheme.size:
            cursor.select([(min(by, 0) if cursor.point is None else cursor.point + by) % size])
            canvas.reveal_selected()
            canvas.setFocus()

    def select_contour() -> None:
        contours, chosen = session.document.scheme.contours.values(), set(cursor.selection)
        cursor.select((i for line in contours if chosen & set(line) for i in line), extend=True)

    def select_doubtful() -> None:
        if session.points.select_doubtful() is None:
            window.say("No point is left that a model is unsure of.")
        canvas.reveal_selected()
        canvas.setFocus()

    add("Select &all", lambda: cursor.select(range(session.document.scheme.size)), keys="Ctrl+A")
    add(
        "Select the c&ontour",
        select_contour,
        keys="C",
        enabled=lambda: cursor.selection,
        on_canvas=True,
    )
    add("&Next point", lambda: step(1), keys=".")
    add("Pre&vious point", lambda: step(-1), keys=",")
    add(
        "Most &doubtful point",
        select_doubtful,
        icon="crosshairs-question",
        keys="D",
        tip="Select the point that the model is least sure of; again for the next",
        toolbar="points",
    )


def _add_point_states(window: Window) -> None:
    cursor, points, view = window.session.cursor, window.session.points, window.view
    add = partial(window.commands.add, "points", enabled=lambda: cursor.face and cursor.selection)
    add(
        "Unp&in",
        points.unpin,
        icon="pin-off-outline",
        keys="U",
        tip="Hand the selected points back to the model",
        toolbar="points",
        on_canvas=True,
    )
    add(
        "&Hide or unhide",
        points.toggle_hidden,
        icon="eye-off-outline",
        keys="H",
        tip="The photo around a hidden point is ignored",
        toolbar="points",
        on_canvas=True,
    )
    add(
        "Mark as &missing",
        points.mark_missing,
        icon="close",
        keys=("Ctrl+Del", "Ctrl+Backspace"),
        on_canvas=True,
    )
    window.commands.add(
        "refit",
        "Other points &follow",
        lambda: view.set(refit=not view.options.refit),
        icon="vector-polyline-edit",
        keys="R",
        tip="Refit around a point as it is moved. Holding Ctrl does the opposite for one move",
        toolbar="points",
        checked=lambda: view.options.refit,
    )


def _add_arranging(window: Window) -> None:
    cursor, gestures = window.session.cursor, window.session.gestures
    add = partial(window.commands.add, enabled=lambda: cursor.face and len(cursor.selection) > 1)

    def transform(angle: float, scale: float) -> None:
        key = ("transform", cursor.image, cursor.face_index, cursor.selection)
        gestures.begin_points(cursor.selection, window.view.options.refit, key)
        gestures.transform(angle=angle, scale=scale)
        gestures.end()

    add(
        "arrange",
        "Space &evenly",
        window.session.points.space_evenly,
        icon="distribute-horizontal-center",
        keys="Ctrl+E",
        tip="Spread the selected points along their contour",
        on_canvas=True,
    )
    menu = window.commands.add_menu("arrange", "&Turn and scale")
    for text, key, angle, scale in (
        ("Turn left", "Alt+Left", -TURN, 1),
        ("Turn right", "Alt+Right", TURN, 1),
        ("Enlarge", "Alt+Up", 0, GROWTH),
        ("Shrink", "Alt+Down", 0, 1 / GROWTH),
    ):
        only_within(add(menu, text, partial(transform, angle, scale), keys=key), window.canvas)
