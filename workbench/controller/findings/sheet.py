"""The project's own columns as a table, and their edits, each one undo step."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.controller.project.document import Document
from workbench.core.columns import NO_COLUMNS, columns_of
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet, track_title
from workbench.core.scale import SCALE_KEYS
from workbench.evaluation.truth import FaceRef
from workbench.io.clips.names import file_of
from workbench.io.formats.tables.extras import column_named
from workbench.io.project.records import ProjectImage
from workbench.io.sheets.partners import Target
from workbench.io.sheets.stored import with_cells


@dataclass(frozen=True, eq=False)
class SheetRow:
    """A photo or clip; or where that has several, one of its faces or tracks."""

    title: str
    targets: tuple[Target, ...]
    cells: Mapping[str, str | None]  # None where its faces differ


def sheet_rows(labels: LabelSet) -> list[SheetRow]:
    files = defaultdict[Path, list[ProjectImage]](list)
    for image in labels.images:
        files[file_of(image.path)].append(ProjectImage.of(image))
    rows = []
    for file, images in files.items():
        parts = defaultdict[str, dict[Target, Face]](dict)
        for image in images:
            for number, face in enumerate(image.faces):
                title = FaceRef(file, number).title
                title = title if image.path == file else f"{file.name}, {track_title(face.track)}"
                parts[title][Target(image.path, number)] = face
        if len(parts) > 1:
            rows += [SheetRow(t, tuple(own), _shared(own.values())) for t, own in parts.items()]
        else:
            cells = _shared(next(iter(parts.values())).values()) if parts else images[0].columns
            rows.append(SheetRow(file.name, (Target(file),), cells))
    return rows


def _shared(faces: Iterable[Face]) -> dict[str, str | None]:
    first, *others = map(columns_of, faces)
    names = set(first).union(*others).difference(NO_COLUMNS)
    return {
        name: first[name] if all(each.get(name) == first.get(name) for each in others) else None
        for name in names
    }


def set_column(document: Document, targets: Sequence[Target], title: str, value: str) -> None:
    """An empty value takes away what they have."""
    name, value = column_named(title), " ".join(value.split())
    if not name or name in SCALE_KEYS:
        raise WorkbenchError("Give the column a name of your own, such as sex or site.")
    store_cells(document, f"Set {name}", {target: {name: value} for target in targets})


def store_cells(document: Document, text: str, cells: Mapping[Target, Mapping[str, str]]) -> None:
    files, ids = {file_of(target.path) for target in cells}, document.ids_by_path()
    document.settle()
    records = list(document.storage.records(ids[file] for file in files if file in ids))
    document.edit(text, with_cells(records, cells), based_on={i: old for i, _, old in records})
