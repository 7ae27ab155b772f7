"""What the window remembers between starts."""

from PySide6.QtCore import QSettings

from workbench.io.project.catalogue import user_folder


def preferences() -> QSettings:
    return QSettings(str(user_folder() / "window.ini"), QSettings.Format.IniFormat)
