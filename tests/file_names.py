"""Awkward file names, as far as the system that runs the tests allows them."""

import sys

_FORBIDDEN = str.maketrans('<>"?', "()'!") if sys.platform == "win32" else {}


def allowed(name):
    return name.translate(_FORBIDDEN)
