"""How a project refers to files, so that a folder can be moved as a whole."""

import os
from functools import cache
from pathlib import Path


class RelativePaths:
    """Runs for each of 100,000 images, so it works on text and remembers each folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._relative_folder = cache(self._make_relative)
        self._absolute_folder = cache(self._make_absolute)

    def relative(self, location: str) -> str:
        folder, name = os.path.split(location)
        return self._relative_folder(folder) + name

    def absolute(self, text: str) -> str:
        """Spelt as `io.folders.absolute` spells it."""
        folder, slash, name = text.rpartition("/")
        return self._absolute_folder(folder + slash) + name

    def _make_relative(self, folder: str) -> str:
        try:
            route = Path(os.path.relpath(os.path.realpath(folder), self.folder))
        except ValueError:  # on another drive
            route = Path(folder)
        return "" if route == Path() else f"{route.as_posix().rstrip('/')}/"

    def _make_absolute(self, folder: str) -> str:
        return os.path.realpath(self.folder / folder).rstrip(os.sep) + os.sep
