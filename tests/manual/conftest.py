import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from workbench.cli.main import COMMANDS, main

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^ *```(\w+)(?: name=(\S+))?\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    """`follow(page)` does what a page of docs/ says, beside a copy of sample_data.

    It runs each line of the `sh` blocks, which must succeed, and saves a block that begins
    ```csv name=FILE as that file. Of a line that opens the window it only checks the paths.
    It begins at the heading `start`, and gives all that was printed.
    """
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)

    def run(line):
        program, *words = shlex.split(line, comments=True)
        if program == "python":
            runpy.run_path(*words)
            return ""
        assert program == "workbench", line
        if words[0] not in COMMANDS:
            assert all(Path(word).exists() for word in words if not word.startswith("-")), line
            return ""
        with pytest.raises(SystemExit) as stop:
            main(words)
        said = "".join(capsys.readouterr())
        assert stop.value.code == 0, f"{line}\n{said}"
        return said

    def follow(page, start=""):
        text, said = (ROOT / "docs" / page).read_text("utf-8"), []
        for kind, name, body in BLOCK.findall(text[text.index(f"# {start}") :]):
            if name:
                Path(name).write_text(body, "utf-8")
            elif kind == "sh":
                said += map(run, filter(str.strip, body.replace("\\\n", "").splitlines()))
        assert said, f"{page} has no commands"
        return "".join(said)

    return follow
