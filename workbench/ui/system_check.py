"""Finds what Qt lacks before Qt does, because Qt aborts without saying what to install."""

import ctypes
import os
import sys

from workbench.core.errors import WorkbenchError

# Each library with its Debian package.
QT_LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def check_system() -> None:
    """Raise a WorkbenchError if a window cannot open on this Linux machine."""
    if sys.platform != "linux":
        return
    guessed = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    uses_x11 = (os.environ.get("QT_QPA_PLATFORM") or guessed) == "xcb"
    needed = QT_LIBRARIES | X11_LIBRARIES if uses_x11 else QT_LIBRARIES
    missing = [library for library in needed if not _loads(library)]
    if missing:
        raise WorkbenchError(
            f"the window needs system libraries that are missing: {', '.join(missing)}\n"
            "On Debian or Ubuntu, install them with\n"
            f"  sudo apt install {' '.join(needed[library] for library in missing)}"
        )
    if uses_x11 and not os.environ.get("DISPLAY"):
        raise WorkbenchError(
            "there is no display to open the window on (DISPLAY is not set); "
            "the commands in `workbench --help` need none"
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
