"""YOLO pose: a text file an image, a row a face, and a YAML file for the data set."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import layouts, values
from workbench.io.formats.base import Export, Plan
from workbench.io.formats.lines import open_lines, text_of, words_of
from workbench.io.formats.photos import PhotoFinder
from workbench.io.limits import MAX_SCHEME_BYTES, check_nesting
from workbench.io.text import counted, fault, read_text, write_text

CONFIG_SUFFIXES = (".yaml", ".yml")
# A class, a box of four fractions, and more.
SIGNATURE = r"\A\s*\d(?:\d*|\.0+\S*)(?:[ \t]+(?:-?[01]?[.,]\d+|[01]|\d\.\d+e-\d+)){4}[ \t]+[-.\d]"
_MISSING, _HIDDEN, _VISIBLE = 0, 1, 2


@dataclass(frozen=True)
class _Config:
    scheme: Scheme | None = None
    width: int | None = None  # numbers a point


def read(path: Path, photos: PhotoFinder) -> LabelSet:
    config = photos.once(_config_for, path.parent)
    faces: list[Face] = []
    with open_lines(path) as lines:
        count = config.scheme.size if config.scheme else 0
        for line in lines:
            numbers = np.array([values.number(word) for word in words_of(line)])
            face = _face(numbers[5:], config.width)
            count = count or len(face.points)
            if len(face.points) != count:
                raise ValueError(f"this row has {len(face.points)} points, not {count}")
            faces += [] if face.missing.all() else [face]
    scheme = config.scheme or values.unnamed_scheme(count)
    return values.label_set(scheme, {photos.beside(path, _twin_folders(path.parent)): faces})


def plan(labels: LabelSet, export: Export) -> Plan:
    if layouts.names_a_file(export.path, ".txt", len(labels.images)):
        return Plan({export.path: partial(_write_rows, labels.images[0])})
    places = layouts.photo_places([image.path for image in labels.images], export.path / "images")
    paths = layouts.label_paths(places.values(), ".txt")
    result = Plan(copies=layouts.photo_copies(places, export))
    for image in labels.images:
        name = paths[places[image.path]].relative_to(export.path / "images")
        result.files[export.path / "labels" / name] = partial(_write_rows, image)
    result.files[export.path / "data.yaml"] = partial(_write_config, labels.scheme)
    return result


def caveats(labels: LabelSet) -> list[str]:
    count = 0
    for image in labels.images:
        if image.faces and (size := values.known_size(image.path)):
            count += sum(_is_outside((face.points + 0.5) / size).sum() for face in image.faces)
    note = f"Points outside the image are written as missing ({counted(count, 'point')})."
    return [note] if count else []


def _face(numbers: Floats, width: int | None) -> Face:
    if not len(numbers):
        raise ValueError("this row has no points after its class and box")
    if width is None:
        has_states = len(numbers) % 3 == 0 and np.isin(numbers[2::3], (0, 1, 2)).all()
        width = 3 if has_states or len(numbers) % 2 else 2
    if len(numbers) % width:
        raise ValueError(f"the {len(numbers)} numbers after the box are no groups of {width}")
    rows = numbers.reshape(-1, width)
    if (np.abs(rows[:, :2] - 0.5) > 2).any():
        raise ValueError("points must be fractions of the image's size")
    states = rows[:, 2] if width == 3 else np.where(rows.any(axis=1), _VISIBLE, _MISSING)
    points = np.where(states[:, None] > _MISSING, rows[:, :2], np.nan)
    return values.imported_face(points, states == _HIDDEN)


def _twin_folders(folder: Path) -> list[Path]:
    """The photos of `labels/train` are in `images/train`."""
    parts = folder.parts
    places = [place for place, part in enumerate(parts) if part.lower() == "labels"]
    return [Path(*parts[:place], "images", *parts[place + 1 :]) for place in places[-1:]]


def _config_for(folder: Path) -> _Config:
    """From the label files' folder, or from above it as far as the data set reaches."""
    homes = [folder, *folder.parents]
    depth = next((n + 3 for n, home in enumerate(homes[:6]) if home.name.lower() == "labels"), 1)
    for home in homes[:depth]:
        for path in sorted(home.glob("[!.]*.*")):
            if path.suffix.lower() in CONFIG_SUFFIXES and (config := _read_config(path)):
                return config
    return _Config()


def _read_config(path: Path) -> _Config | None:
    import yaml

    text = read_text(path, MAX_SCHEME_BYTES)
    if "kpt_shape" not in text and "has_visible" not in text:
        return None
    check_nesting(text, path)
    try:
        return _config(yaml.safe_load(text))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise fault(path, line, f"not valid YAML: {error.problem}") from error
    except RecursionError as error:
        raise WorkbenchError(f"{path}: is nested too deeply") from error
    except (yaml.YAMLError, ValueError) as error:
        raise WorkbenchError(f"{path}: {error}") from error


def _config(data: object) -> _Config:
    if not isinstance(data, dict):
        raise ValueError("expected keys and values")
    # Ultralytics names the points in kpt_names, X-AnyLabeling in classes.
    classes = data.get("kpt_names") or data.get("classes")
    listed: object = next(iter(classes.values()), []) if isinstance(classes, dict) else []
    if not isinstance(listed, list) or not all(isinstance(name, str | int) for name in listed):
        raise ValueError("the points' names must be a list of words")
    names = tuple(map(str, listed))
    shape = data.get("kpt_shape", [len(names), 3 if data.get("has_visible", True) else 2])
    if not _is_whole_numbers(shape) or shape[1:] not in ([2], [3]):
        raise ValueError("kpt_shape must be [points, 2] or [points, 3]")
    if names and len(names) != shape[0]:
        raise ValueError(f"{len(names)} names for the {shape[0]} points of kpt_shape")
    mirror = data.get("flip_idx") or []
    if not _is_whole_numbers(mirror):
        raise ValueError("flip_idx must be a list of points")
    # A list that moves no point is how many data sets say that they have no pairs.
    pairs = None if mirror == sorted(mirror) else tuple(mirror)
    scheme = Scheme("", names or Scheme.numbered(values.point_count(shape[0])), mirror=pairs)
    return _Config(scheme if scheme.size else None, shape[1])


def _is_whole_numbers(items: object) -> bool:
    return isinstance(items, list) and all(type(item) is int and item >= 0 for item in items)


def _is_outside(fractions: Floats) -> Mask:
    return np.asarray(((fractions < 0) | (fractions > 1)).any(axis=1))


def _write_rows(image: LabelledImage, path: Path) -> None:
    rows = []
    for face in image.faces:
        # One value outside 0 to 1 makes the trainer skip the whole image.
        absent = face.missing | _is_outside(face.points)
        corners = np.clip([np.nanmin(face.points, axis=0), np.nanmax(face.points, axis=0)], 0, 1)
        words = [f"{value:.8f}" for value in (*corners.mean(axis=0), *np.ptp(corners, axis=0))]
        states = np.where(face.hidden, _HIDDEN, _VISIBLE)
        for (x, y), state, is_absent in zip(face.points, states, absent, strict=True):
            words.append(f"0 0 {_MISSING}" if is_absent else f"{x:.8f} {y:.8f} {state}")
        rows += [] if absent.all() else [" ".join(["0", *words])]
    write_text(path, [text_of(rows)])


def _write_config(scheme: Scheme, path: Path) -> None:
    import yaml

    config = {
        "train": "images",
        "val": "images",
        "names": {0: values.object_name(scheme)},
        "kpt_shape": [scheme.size, 3],
        **({} if scheme.mirror is None else {"flip_idx": list(scheme.mirror)}),
        "kpt_names": {0: list(scheme.names)},
    }
    text = yaml.safe_dump(config, sort_keys=False, default_flow_style=None, allow_unicode=True)
    write_text(path, [text])
