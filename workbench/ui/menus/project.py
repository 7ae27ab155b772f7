"""Opening photos and projects, and the window's title."""

from functools import partial

from PySide6.QtWidgets import QMenu

from workbench.controller.project.document import Changed
from workbench.io.clips.names import CLIP_SUFFIXES
from workbench.io.folders import IMAGE_SUFFIXES
from workbench.io.text import counted
from workbench.ui.dialogs import APPLICATION_NAME, FileMode, ask_paths
from workbench.ui.names import Command
from workbench.ui.opening import PROJECT_FILTER, last_changed
from workbench.ui.widgets import menu_text
from workbench.ui.window import Window

_PATTERNS = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in IMAGE_SUFFIXES + CLIP_SUFFIXES)
PHOTO_FILTER = f"Photos and clips ({_PATTERNS});;All files (*)"


def install(window: Window) -> None:
    _add_opening(window)
    _add_keeping(window)
    window.commands.add("quit", "&Quit", window.close, keys="Ctrl+Q")
    window.session.document.when(Changed.SAVING, lambda: _show_title(window))
    _show_title(window)


def _add_opening(window: Window) -> None:
    add = partial(window.commands.add, "open")
    opening, session = window.opening, window.session

    def ask(title: str, filters: str, mode: FileMode) -> None:
        opening.open(ask_paths(window, title, filters, mode))

    add("&New project", lambda: opening.leave_for(session.projects.new), keys="Ctrl+N")
    add(
        "&Open photos…",
        lambda: ask("Open photos", PHOTO_FILTER, FileMode.ExistingFiles),
        icon="image-outline",
        keys="Ctrl+O",
        toolbar="open",
    )
    add(
        "Open a &folder…",
        lambda: ask("Open a folder", "", FileMode.Directory),
        icon="folder-open-outline",
        keys="Ctrl+Shift+O",
        tip="Its photos, those of its subfolders, and any label files beside them",
        toolbar="open",
    )
    add("Open a &project…", lambda: ask("Open a project", PROJECT_FILTER, FileMode.ExistingFile))
    recent = window.commands.add_menu("open", "Open &recent")
    recent.aboutToShow.connect(lambda: _list_recent(window, recent))
    add("Open the sa&mples", lambda: opening.leave_for(session.opener.open_samples))


def _add_keeping(window: Window) -> None:
    add = partial(window.commands.add, "project")
    opening, session = window.opening, window.session

    def add_folder() -> None:
        opening.add(ask_paths(window, "Add a folder to the project", mode=FileMode.Directory))

    def save() -> None:
        if session.projects.path is None or not session.projects.retry_saving():
            opening.save_as()
        else:
            window.say("Saved. Every edit is saved as it is made.")

    def remove() -> None:
        if session.cursor.row is not None:
            session.opener.remove(rows := session.listing.several() or [session.cursor.row])
            removed = counted(len(rows), "photo")
            window.say(
                f"Removed {removed} from the project, not from the disk. Undo takes it back."
            )

    add(
        "&Save the project",
        save,
        icon="content-save-outline",
        keys="Ctrl+S",
        tip="Give the project a name. Every edit is saved as it is made",
        toolbar="open",
    )
    add("Save the project &as…", opening.save_as, keys="Ctrl+Shift+S")
    add("A&dd photos…", lambda: opening.add(ask_paths(window, "Add photos", PHOTO_FILTER)))
    add("Add a folder…", add_folder)
    add(
        "Remove this photo from the project",
        remove,
        name=Command.REMOVE_PHOTO,
        enabled=lambda: session.cursor.image is not None,
    )


def _list_recent(window: Window, menu: QMenu) -> None:
    projects = window.session.projects
    menu.clear()
    named = [(str(path), path) for path in projects.recent()]
    unnamed = [(f"Unnamed work of {last_changed(path)}", path) for path in projects.unnamed()]
    for group in (named, unnamed):
        for text, path in group:
            menu.addAction(menu_text(text), partial(window.opening.open, [path]))
        menu.addSeparator()
    if not named and not unnamed:
        menu.addAction("No projects yet").setEnabled(False)


def _show_title(window: Window) -> None:
    path = window.session.projects.path
    # Qt takes a lone "[*]" for the place of its own mark.
    name = path.stem.replace("[*]", "[*][*]") if path else "Unnamed project"
    state = " (not saved)" if window.session.document.save_problem else ""
    window.setWindowTitle(f"{name}{state} – {APPLICATION_NAME}")
