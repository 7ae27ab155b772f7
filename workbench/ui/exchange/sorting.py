"""Which of the paths that are opened or dropped go through the import dialog."""

from collections.abc import Sequence
from pathlib import Path

from workbench.io.folders import has_image_suffix
from workbench.io.project.records import SUFFIX


def split_labels(paths: Sequence[Path], *, folders: bool) -> tuple[list[Path], list[Path]]:
    """The label files, and the rest. With `folders`, one that holds label files counts as one."""

    def holds_labels(path: Path) -> bool:
        if has_image_suffix(path) or path.suffix.lower() == SUFFIX:
            return False
        if not (path.is_file() or (folders and path.is_dir())):
            return False
        from workbench.io import formats  # slow to load, and of no use for plain photos

        return (
            bool(formats.folder_contents(path).labels)
            if path.is_dir()
            else formats.is_label_file(path)
        )

    is_labels = {path: holds_labels(path) for path in paths}
    return [p for p in is_labels if is_labels[p]], [p for p in is_labels if not is_labels[p]]
