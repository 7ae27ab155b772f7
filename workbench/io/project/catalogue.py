"""The projects that the program remembers: recent ones, and those that were never named."""

import json
import os
import secrets
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

import platformdirs

from workbench.core.errors import WorkbenchError
from workbench.io.project.records import SUFFIX
from workbench.io.project.store import ProjectStore
from workbench.io.text import write_text

RECENT_COUNT = 10


def user_folder() -> Path:
    home = os.environ.get("WORKBENCH_HOME")
    return Path(home or platformdirs.user_data_path("landmark-workbench")).resolve()


def new_unnamed_path() -> Path:
    folder = _unnamed_folder()
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{datetime.now():%Y-%m-%d %H.%M.%S} {secrets.token_hex(2)}{SUFFIX}"


def is_unnamed(path: Path) -> bool:
    return path.parent == _unnamed_folder()


def unnamed_projects() -> list[Path]:
    """Those in which someone has worked, the last changed first."""
    paths = [path for path in _unnamed_folder().glob(f"*{SUFFIX}") if _holds_work(path)]
    return sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def recent_projects() -> list[Path]:
    """The last opened first."""
    return [path for path in _remembered() if path.is_file()]


def remember(project: Path) -> None:
    paths = [project, *(path for path in _remembered() if path != project)][:RECENT_COUNT]
    # The list is a convenience, whose failure must not stop a project from opening.
    with suppress(OSError, WorkbenchError):
        user_folder().mkdir(parents=True, exist_ok=True)
        write_text(user_folder() / "recent.json", [json.dumps([str(path) for path in paths])])


def _remembered() -> list[Path]:
    try:
        return [Path(text) for text in json.loads((user_folder() / "recent.json").read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def _unnamed_folder() -> Path:
    return user_folder() / "unnamed"


def _holds_work(path: Path) -> bool:
    try:
        with closing(ProjectStore.open(path, patience=1, check=False)) as store:
            return bool(store.get("worked"))
    except WorkbenchError:
        return False
