"""Asks where the pretrained trunk should come from, before anything goes online."""

from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.io.models.trunk import FETCHING, FILE, NO_TRUNK, read_trunk, trunk_at_hand
from workbench.ui.dialogs import Icon, StoppedError, ask_folder, message_box
from workbench.ui.preferences import preferences

Role = QMessageBox.ButtonRole


def known_trunk_source() -> str | None:
    folder = str(preferences().value("trunk", ""))
    return folder if folder and (Path(folder) / FILE).is_file() else trunk_at_hand()


def ask_trunk_source(parent: QWidget) -> str | None:
    """As `obtain_trunk` takes it. Raises StoppedError if the user cancels."""
    if known := known_trunk_source():
        return known
    box = message_box(parent, Icon.Question, FETCHING, kept=True)
    box.setDefaultButton(fetch := box.addButton("Fetch it", Role.AcceptRole))
    choose = box.addButton("Choose its folder…", Role.ActionRole)
    without = box.addButton("Train without", Role.ActionRole)
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    if box.clickedButton() in (fetch, without):
        return None if box.clickedButton() is fetch else NO_TRUNK
    if box.clickedButton() is choose and (path := ask_folder(parent, f"The folder of {FILE}")):
        read_trunk(path)
        preferences().setValue("trunk", str(path))
        return str(path)
    raise StoppedError
