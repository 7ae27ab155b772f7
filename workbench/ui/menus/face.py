"""Approving, going from face to face, adding, deleting and fitting."""

from functools import partial

from PySide6.QtCore import Qt

from workbench.core.labels import Status
from workbench.io.text import counted
from workbench.ui.commands import only_within
from workbench.ui.names import Command
from workbench.ui.widgets import tool_button
from workbench.ui.window import Window


def install(window: Window) -> None:
    _add_going(window)
    _add_approving(window)
    _add_faces(window)
    _add_fitting(window)


def _add_going(window: Window) -> None:
    add = partial(window.commands.add, "go")
    listing, cursor = window.session.listing, window.session.cursor
    for text, icon, key, by in (
        ("&Previous photo", "chevron-left", "PgUp", -1),
        ("&Next photo", "chevron-right", "PgDown", 1),
    ):
        add(text, partial(listing.step, by), icon=icon, keys=key, toolbar="end")
    several = partial(add, enabled=lambda: len(cursor.labels.faces) > 1)
    several(
        "Previous $face here", lambda: cursor.choose_face(cursor.face_index - 1), keys="Shift+N"
    )
    several("Next $face here", lambda: cursor.choose_face(cursor.face_index + 1), keys="N")


def _add_approving(window: Window) -> None:
    add, session = partial(window.commands.add, "approve"), window.session

    def approve_several(rows: list[int]) -> None:
        # A clip's row shows one frame of thousands, so its frames are approved in the strip.
        shown = [row for row in rows if not session.monitor.problem(row)]
        photos = [row for row in shown if not session.document.file_of(row).is_clip]
        done = session.faces.approve_photos(photos)
        session.listing.go_to_unapproved()
        lacks = {
            "without points": len(photos) - done,
            "missing, changed or damaged": len(rows) - len(shown),
            "of video, whose frames are approved in the strip": len(shown) - len(photos),
        }
        rest = "; ".join(f"{count:,} {cause}" for cause, count in lacks.items() if count)
        window.say(f"Approved {counted(done, 'photo')}." + f" Not approved: {rest}." * bool(rest))

    def approve() -> None:
        # Nobody can vouch for points on a photo that is not on the screen.
        if window.view.is_loading or session.search.busy or window.canvas.dragging:
            return
        if rows := session.listing.several():
            approve_several(rows)
        elif session.photos.current is None:
            session.listing.step(1)
            window.say(window.worded("$A_face whose photo cannot be shown was not approved."))
        elif not session.faces.approve_and_next():
            window.say(window.worded("No other $face in the list is waiting for approval."))

    action = add(
        "&Approve and go on",
        approve,
        name=Command.APPROVE,
        icon="check",
        keys=("Return", "Enter"),
        tip="Approve this $face, or the selected photos, and go to the next that is not approved",
        enabled=lambda: session.cursor.image is not None,
    )
    action.setAutoRepeat(False)
    action.setIconText("Approve")
    only_within(action, window.canvas)
    button = tool_button(action)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
    button.setProperty("role", "primary")
    window.commands.add_to_toolbar("end", button)
    add(
        "&Withdraw approval",
        session.faces.reopen,
        keys="Ctrl+Shift+A",
        enabled=lambda: (
            session.listing.several()
            or (session.cursor.face and session.cursor.face.status is Status.APPROVED)
        ),
    )


def _add_faces(window: Window) -> None:
    add, session = partial(window.commands.add, "faces"), window.session
    add(
        "A&dd $a_face",
        window.canvas.ask_for_anchors,
        icon="plus-circle-outline",
        keys="A",
        tip="Click its two anchors",
        toolbar="fit",
        enabled=lambda: session.photos.current and session.document.scheme.has_anchors,
    )
    add(
        "&Look for more $faces",
        session.search.search_again,
        icon="magnify-scan",
        enabled=lambda: session.photos.current and session.models.can_find,
    )
    add(
        "Dele&te this $face",
        session.faces.delete,
        icon="minus-circle-outline",
        keys=("Ctrl+Shift+Del", "Ctrl+Shift+Backspace"),
        toolbar="fit",
        enabled=lambda: session.cursor.face,
    ).setAutoRepeat(False)


def _add_fitting(window: Window) -> None:
    add, session = partial(window.commands.add, "fit"), window.session
    add(
        "&Refit this $face",
        session.live.refit,
        name=Command.REFIT,
        icon="refresh",
        keys="Ctrl+R",
        enabled=lambda: session.cursor.face and session.models.model,
    )
    add(
        "&Fit all",
        session.fit_all.start,
        icon="image-multiple-outline",
        keys="Ctrl+Shift+R",
        tip="Fit every photo in the background. Approved, imported and placed points stay",
        toolbar="fit",
        enabled=lambda: (
            session.models.model and session.document.entries and not session.fit_all.running
        ),
    )
    add(
        "&Stop fitting",
        session.fit_all.cancel,
        name=Command.STOP_FITTING,
        icon="close",
        enabled=lambda: session.fit_all.running,
    )
