import ctypes
import sys

import pytest

from workbench.cli.main import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks these")


def start_with(monkeypatch, capsys, missing):
    def load(library):
        if library in missing:
            raise OSError(library)

    monkeypatch.setattr(ctypes, "CDLL", load)
    for name in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(SystemExit) as ended:
        main([])
    assert ended.value.code == 1
    return capsys.readouterr().err


def test_missing_libraries_are_named_with_their_packages(monkeypatch, capsys):
    message = start_with(monkeypatch, capsys, {"libxcb-cursor.so.0", "libEGL.so.1"})
    assert "sudo apt install libegl1 libxcb-cursor0\n" in message


def test_no_display_is_a_message_and_not_an_abort(monkeypatch, capsys):
    assert "no display" in start_with(monkeypatch, capsys, set())
