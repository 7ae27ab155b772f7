"""Joining a sheet to labels, and saying what found no partner."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.core.columns import with_columns
from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.scale import SCALE_KEYS
from workbench.io.clips.names import file_of, frame_number
from workbench.io.errors import FileError, OnNote, ignore
from workbench.io.formats import values
from workbench.io.formats.conventions import is_without_photo
from workbench.io.formats.tables.extras import MOST_COLUMNS, column_named
from workbench.io.project.records import ProjectImage
from workbench.io.sheets.partners import By, Partners, Target
from workbench.io.sheets.reading import SpecimenSheet, read_sheet
from workbench.io.text import blamed, counted, listed, quoted

MOST_NAMED = 50
# Where a photo or clip has several faces or rows, these columns tell which one a row is about.
_SELECTORS = ("frame", "track", "face")
Faces = dict[Path, list[tuple[Target, Face]]]  # by photo or clip


@dataclass(frozen=True)
class Join:
    cells: Mapping[Target, Mapping[str, str]]  # by the names of their columns; none is empty
    summary: str
    remarks: tuple[str, ...]


def join_sheet(
    labels: LabelSet, sheet: str | os.PathLike[str], on_note: OnNote = ignore
) -> LabelSet:
    """Give each face the columns that a specimen sheet has for its photo, ID or subject.

    `sheet` is a text table or an `.xlsx` workbook. Its values go into each face's `extras`, under
    their titles in lower case; an empty cell changes nothing. `on_note` hears what was joined, and
    which rows and photos found no partner.
    """
    join = match_sheet(Path(sheet), labels)
    for sentence in (join.summary, *join.remarks):
        on_note(sentence)
    return LabelSet(labels.scheme, tuple(_joined(image, join) for image in labels.images))


def _joined(image: LabelledImage, join: Join) -> LabelledImage:
    whole = join.cells.get(Target(file_of(image.path)), {})
    faces = tuple(
        with_columns(face, {**whole, **join.cells.get(Target(image.path, number), {})})
        for number, face in enumerate(image.faces)
    )
    if not whole or frame_number(image.path) is not None:
        return replace(image, faces=faces)
    known = ProjectImage.of(image)
    columns = {name: value for name, value in whole.items() if name not in SCALE_KEYS}
    return replace(known, faces=faces, columns={**known.columns, **columns})


def match_sheet(path: Path, labels: LabelSet) -> Join:
    partners, faces = Partners(labels), Faces({file_of(each.path): [] for each in labels.images})
    for image in labels.images:
        numbered = ((Target(image.path, number), face) for number, face in enumerate(image.faces))
        faces[file_of(image.path)] += numbered
    sheet = read_sheet(path, partners)
    found = {line: partners.of(row[sheet.key], sheet.by) for line, row in sheet.rows.items()}
    unclear = [line for line, each in found.items() if sheet.by is By.NAME and len(each) > 1]
    found = {line: each for line, each in found.items() if len(each) == 1 or sheet.by < By.NAME}
    selectors = _selectors(sheet, found, faces)
    columns, remarks = _columns(sheet, {sheet.key, *selectors.values()})
    if not columns:
        raise FileError(path, "has no column with a title, but the one that names the specimens")
    cells = defaultdict[Target, dict[str, str]](dict)
    sources, joined = dict[Target, int](), set[int]()
    for line, targets in found.items():
        row = sheet.rows[line]
        with blamed(path, f"line {line}"):
            own = _cells(row, columns)
            chosen = {name: row[place] for name, place in selectors.items() if row[place]}
            for target in _chosen(targets, chosen, faces):
                joined.add(line)
                if clashing := [k for k in own if cells[target].get(k, own[k]) != own[k]]:
                    raise ValueError(
                        f"{quoted(row[sheet.key])} is in line {sources[target]} too, with another"
                        f" {clashing[0]}; keep one row, or add a column face that numbers them"
                    )
                cells[target] |= own
                sources.setdefault(target, line)
    how = f"its column {sheet.titles[sheet.key] or sheet.key + 1}"
    how += f" in the worksheet {sheet.worksheet}" * bool(sheet.worksheet)
    summary = f"{path.name}: {counted(len(joined), 'row')} joined by {how}, with "
    lone = sorted(sheet.rows.keys() - joined - {*unclear})
    remarks += _about_rows("Rows that found no partner", sheet, lone)
    remarks += _about_rows("Rows that fit several photos, and need the folder too", sheet, unclear)
    remarks += _about_specimens(faces, set(sources))
    return Join(dict(cells), f"{summary}{listed(list(columns), 12)}.", tuple(remarks))


def _selectors(
    sheet: SpecimenSheet, found: dict[int, list[Target]], faces: Faces
) -> dict[str, int]:
    """A `face` of psychologists' numbers a person, and is then a column like any other."""
    named = Counter(target.path for targets in found.values() for target in targets)
    if sheet.by is not By.NAME or all(named[path] == 1 >= len(faces[path]) for path in named):
        return {}
    has_frames = any(face.moment for path in named for _, face in faces[path])
    wanted = _SELECTORS if has_frames else _SELECTORS[-1:]
    titles = {title.lower(): place for place, title in enumerate(sheet.titles)}
    return {name: titles[name] for name in wanted if titles.get(name, sheet.key) != sheet.key}


def _chosen(targets: list[Target], chosen: dict[str, str], faces: Faces) -> list[Target]:
    if not (chosen and targets):
        return targets
    own = faces[targets[0].path]
    if "track" in chosen:
        own = [each for each in own if each[1].track.casefold() == chosen["track"].casefold()]
    if "frame" in chosen:
        frame = values.whole_number(chosen["frame"])
        own = [each for each in own if each[1].moment and each[1].moment.frame == frame]
    if "face" in chosen:
        number = values.whole_number(chosen["face"])
        if own and number == 1 + max(target.number or 0 for target, _ in own):
            raise ValueError(f"there is no face {number}; the column face counts from 0")
        own = [each for each in own if each[0].number == number]
    return [target for target, _ in own]


def _columns(sheet: SpecimenSheet, used: set[int]) -> tuple[dict[str, int], list[str]]:
    """By the name that each column gets, its place; and what is to be said of them."""
    titles = {at: title for at, title in enumerate(sheet.titles) if title and at not in used}
    columns, remarks = dict[str, int](), []
    for place, title in list(titles.items())[:MOST_COLUMNS]:
        name = column_named(title)
        columns[name := f"{name}_{place + 1}" if name in columns else name] = place
        if re.search(r"_(column|\d+)$", name) and not title.lower().endswith(name):
            remarks.append(f"The column {title} is kept as {name}, since that name is taken.")
    if left := list(titles.values())[MOST_COLUMNS:]:
        remarks.append(f"Of over {MOST_COLUMNS} columns, these are left out: {listed(left)}.")
    return columns, remarks


def _cells(row: list[str], columns: dict[str, int]) -> dict[str, str]:
    cells = {name: row[place] for name, place in columns.items() if row[place]}
    if "scale" in cells:
        cells |= values.scale_extras(cells.pop("scale"), cells.pop("unit", ""))
    return cells


def _about_rows(what: str, sheet: SpecimenSheet, lines: list[int]) -> list[str]:
    names = [f"{sheet.rows[line][sheet.key] or 'no name'} (line {line})" for line in lines]
    return [f"{what}: {len(names):,} ({listed(names, MOST_NAMED)})."] if names else []


def _about_specimens(faces: Faces, joined: set[Target]) -> list[str]:
    names, has_photos = [], False
    for file, own in faces.items():
        lone = [face for target, face in own if target not in joined]
        if Target(file) not in joined and (lone or not own):
            part = f" ({len(lone):,} of {len(own):,})" if len(lone) < len(own) else ""
            names.append(file.name + part)
            has_photos |= not (lone and is_without_photo(lone[0]))
    what = "Photos" if has_photos else "Specimens"
    return [f"{what} without a row: {len(names):,} ({listed(names, MOST_NAMED)})."] * bool(names)
