"""YOLO pose: a text file an image, a row a face, and a YAML file for the data set."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.errors import FileError
from workbench.io.folders import has_image_suffix
from workbench.io.formats import layouts, values
from workbench.io.formats.base import Export, Import, Plan
from workbench.io.formats.plain.lines import open_lines, text_of, words_of
from workbench.io.limits import MAX_SCHEME_BYTES, check_nesting
from workbench.io.text import count_note, listed, read_text, write_text

CONFIG_SUFFIXES = (".yaml", ".yml")
# A class, a box of four fractions, and more; or a key of the settings.
SIGNATURE = (
    r"\A\s*\d(?:\d*|\.0+\S*)(?:[ \t]+(?:-?[01]?[.,]\d+|[01]|\d\.\d+e-\d+)){4}[ \t]+[-.\d]"
    r"|^(kpt_shape|has_visible)\b"
)
_MISSING, _HIDDEN, _VISIBLE = 0, 1, 2
# Ultralytics passes over photos with any other suffix. The last two are JPEG under other names.
_TRAINED_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
_JPEG_SUFFIXES = (".jfif", ".jpe")


@dataclass(frozen=True)
class _Config:
    scheme: Scheme | None = None
    width: int | None = None  # numbers a point


def read(path: Path, job: Import) -> LabelSet:
    config = job.photos.once(_config_for, path.parent)
    faces: list[Face] = []
    with open_lines(path) as lines:
        count = config.scheme.size if config.scheme else 0
        for line in lines:
            numbers = np.array([values.number(word) for word in words_of(line)])
            if len(numbers) <= 5:
                raise ValueError("this row has no points after its class and box")
            if np.isin(numbers[5:], (-1, 0)).all():  # a box without landmarks
                continue
            rows = _point_rows(numbers[1:5], numbers[5:], config)
            face = _with_confidence(_face(rows), rows[:, 2:], numbers[5 + rows.size :])
            count = count or len(face.points)
            if len(face.points) != count:
                raise ValueError(f"this row has {len(face.points)} points, not {count}")
            faces += [] if face.missing.all() else [face]
    scheme = config.scheme or values.unnamed_scheme(count)
    return values.label_set(scheme, {job.photos.beside(path, _twin_folders(path.parent)): faces})


def plan(labels: LabelSet, export: Export) -> Plan:
    if layouts.names_a_file(export.path, ".txt", len(labels.images)):
        return Plan({export.path: partial(_write_rows, labels.images[0])})
    folder = export.path / "images"
    places = layouts.photo_places([image.path for image in labels.images], folder, export.frames)
    trainable = {photo: _trainable(place, folder) for photo, place in places.items()}
    found = layouts.unique_places(trainable)
    lost = [photo.name for photo in places if found[photo] != places[photo]]
    result = Plan()
    if export.copy_photos and not all(photo.is_relative_to(folder) for photo in places):
        places, result.copies = found, layouts.photo_copies(found, export)
        if lost:
            note = f"Copied under another name, by which Ultralytics finds them: {listed(lost)}."
            result.notes.append(note)
    elif lost:
        result.notes.append(
            f"Ultralytics will not find the labels of {listed(lost)}; export to another folder,"
            " with copies of the photos."
        )
    paths = layouts.label_paths(places.values(), ".txt")
    for image in labels.images:
        name = paths[places[image.path]].relative_to(folder)
        result.files[export.path / "labels" / name] = partial(_write_rows, image)
    result.files[export.path / "data.yaml"] = partial(_write_config, labels.scheme)
    return result


def _trainable(place: Path, folder: Path) -> Path:
    """Ultralytics finds a label by exchanging the last `images` of the path, and the suffix."""
    parts = place.relative_to(folder).parent.parts
    route = (f"{part}_" if part == "images" else part for part in parts)
    place, suffix = folder.joinpath(*route, place.name), place.suffix.lower()
    if suffix in _TRAINED_SUFFIXES:
        return place
    name = place.stem if has_image_suffix(place) else place.name
    return place.with_name(name + (".jpg" if suffix in _JPEG_SUFFIXES else ".png"))


def caveats(labels: LabelSet) -> list[str]:
    count = 0
    for image in labels.images:
        if image.faces and (size := values.known_size(image.path)):
            count += sum(_is_outside((face.points + 0.5) / size).sum() for face in image.faces)
    return count_note("Points outside the image are written as missing", count, "point")


def _point_rows(box: Floats, numbers: Floats, config: _Config) -> Floats:
    """(n, 2 or 3). A prediction has a confidence after each point, and may end in the box's."""
    readings = [
        numbers[: len(numbers) - spare].reshape(-1, width)
        for width, spare in ((2, 0), (3, 0), (3, 1), (2, 1))
        if config.width in (None, width) and len(numbers) % width == spare and len(numbers) > spare
    ]
    if not readings:
        raise ValueError(
            f"the {len(numbers)} numbers after the box are no groups of {config.width or 2}"
        )

    def likelihood(rows: Floats) -> float:
        inside = float((np.abs(rows[:, :2] - box[:2]) <= 0.55 * box[2:]).all(axis=1).mean())
        has_third = rows.shape[1] == 3
        if has_third and np.isin(rows[:, 2], (_MISSING, _HIDDEN, _VISIBLE)).all():
            return 3 + rows.size / len(numbers)
        are_confidences = has_third and len(rows) > 3 and rows[:, 2].min() > rows[:, :2].max()
        # A later reading must be clearly better.
        return inside + 0.5 * are_confidences + 0.1 * (rows is readings[0])

    return max(readings, key=likelihood)


def _face(rows: Floats) -> Face:
    if (np.abs(rows[:, :2] - 0.5) > 2).any():
        raise ValueError("points must be fractions of the image's size")
    states = rows[:, 2] if rows.shape[1] == 3 else np.full(len(rows), _VISIBLE)
    is_zero = (rows[:, :2] == 0).all(axis=1) & ((rows.shape[1] == 2) | (states < _HIDDEN))
    absent = (states <= _MISSING) | is_zero | (rows[:, :2] == -1).all(axis=1)
    # Where no point has 2, the third number is a confidence, or 1 means visible.
    hidden = (states == _HIDDEN) & (states == _VISIBLE).any()
    return values.imported_face(np.where(absent[:, None], np.nan, rows[:, :2]), hidden)


def _with_confidence(face: Face, states: Floats, of_box: Floats) -> Face:
    """Only a prediction has any, for its box or in place of its points' states."""
    if of_box.size:
        return values.predicted(face, float(of_box[0]))
    are_confidences = ((states > 0) & (states < 1)).any() and (states <= 1).all()
    return values.predicted(face, float(states.mean())) if are_confidences else face


def _twin_folders(folder: Path) -> list[Path]:
    """The photos of `labels/train` are in `images/train`."""
    parts = folder.parts
    places = [place for place, part in enumerate(parts) if part.lower() == "labels"]
    return [Path(*parts[:place], "images", *parts[place + 1 :]) for place in places[::-1]]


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
        raise FileError(path, f"not valid YAML: {error.problem}", f"line {line}") from error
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
        "names": {0: str(scheme.noun)},
        "kpt_shape": [scheme.size, 3],
        **({} if scheme.mirror is None else {"flip_idx": list(scheme.mirror)}),
        "kpt_names": {0: list(scheme.names)},
    }
    text = yaml.safe_dump(config, sort_keys=False, default_flow_style=None, allow_unicode=True)
    write_text(path, [text])
