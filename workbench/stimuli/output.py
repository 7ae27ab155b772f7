"""Writes an order's pictures, their points, and how they were made."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.analysis.specimens import Specimens
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.errors import OutputExistsError, RequestError
from workbench.io.files import make_folder
from workbench.io.folders import absolute
from workbench.io.formats import Format, output_format, write_labels
from workbench.io.formats.layouts import unique_places
from workbench.io.images import image_size, read_srgb
from workbench.io.pictures import STIMULUS, Reduced, maker_of, save_animation, save_picture
from workbench.io.text import counted, listed, write_text
from workbench.stimuli.framing import UnalignedError
from workbench.stimuli.making import Order, Pictures, read_reduced
from workbench.stimuli.methods_text import methods_text
from workbench.stimuli.recipe import Recipe

TABLE, SETTINGS, ANIMATION = "labels.csv", "settings.txt", "morph.gif"
FRAME_MS = 100
MOST_ANIMATED_PIXELS = 300_000_000


@dataclass(frozen=True)
class Written:
    count: int  # pictures
    remarks: tuple[str, ...]
    faults: tuple[str, ...]  # each names a photo that was left out


def usable(specimens: Specimens, faults: list[str], decode: bool = False) -> Specimens:
    """Without those whose photo cannot be read, or whose points give no place to align to."""
    rows, extents = [], np.nanmax(specimens.points, axis=1) - np.nanmin(specimens.points, axis=1)
    for row, place in enumerate(specimens.places):
        try:
            if extents[row].max() < 1:
                raise WorkbenchError(f"{place.path}: it has too few points to be aligned")
            (read_srgb if decode else image_size)(place.path)
        except WorkbenchError as error:
            faults.append(str(error))
        else:
            rows.append(row)
    return specimens.only(rows)


def _warpable(specimens: Specimens, faults: list[str]) -> Specimens:
    """A face whose points are mostly estimates would blur the others."""
    counts = (~np.isnan(specimens.points[..., 0])).sum(axis=1)
    if (sparse := counts < counts.max(initial=0) / 2).any():
        faults.append(f"Left out, for lack of most points: {specimens.named(sparse)}")
    return specimens.only(np.flatnonzero(~sparse))


def _what_is_left(kind: str, sets: dict[str, Specimens], faults: list[str]) -> Order:
    """One average can go without the others."""
    left = {name: each for name, each in sets.items() if len(each)}
    if not left or (len(left) < len(sets) and kind != "average"):
        raise WorkbenchError("\n".join([*faults[:10], "No picture can be made of what is left."]))
    faults += [f"{name}: nothing is left to average" for name in sets if name not in left]
    return Order(kind, left)


def write_pictures(
    order: Order,
    recipe: Recipe,
    folder: Path,
    format: str | None = None,
    replace: bool = False,
    keep: Collection[Path] = (),
    progress: Callable[[str, float], None] = lambda what, share: None,
) -> Written:
    """With `format` the points are also written so. Only earlier pictures of ours are replaced."""
    folder, faults = absolute(folder), list[str]()
    other = output_format(folder, format) if format and format.lower() != "csv" else None
    if other and not other.suffixes:
        raise RequestError(f"{other.name} is no format for points")
    target = _place_for(other, folder)
    if target.is_file() and not replace:
        raise OutputExistsError(f"{target} exists")
    sets, may_replace = {name: usable(each, faults) for name, each in order.sets.items()}, replace
    if order.kind != "align":
        sets = {name: _warpable(each, faults) for name, each in sets.items()}
    while True:
        given = _what_is_left(order.kind, sets, faults)
        try:
            images, remarks = _write(given, recipe, folder, may_replace, keep, progress)
            break
        except UnalignedError as error:
            faults.append(str(error))
            sets = {name: each.without(error.places) for name, each in sets.items()}
        except _DamagedError as damage:
            # Damage past a header shows only now. Without that photo, frame and averages differ.
            sets = {name: usable(each, faults, decode=True) for name, each in sets.items()}
            if sum(map(len, sets.values())) == len(given.specimens):
                raise WorkbenchError(str(damage)) from damage
            may_replace = True  # what the first try has written
    labels = LabelSet(given.specimens.scheme, images)
    write_labels(labels, folder / TABLE, "csv", replace=True, keep=keep)
    write_text(folder / SETTINGS, [methods_text(given, recipe, remarks, images, folder / SETTINGS)])
    if other:
        remarks += write_labels(labels, target, other, replace=replace, keep=keep)
    return Written(len(images), tuple(remarks), tuple(dict.fromkeys(faults)))


def _place_for(format: Format | None, folder: Path) -> Path:
    if format is None or format.per_image:
        return folder
    target = folder / f"labels{format.suffixes[0]}"
    return target.with_stem(f"labels-{format.name}") if target == folder / TABLE else target


class _DamagedError(Exception):
    pass


def _read(path: Path, scale: float) -> Reduced:
    try:
        return read_reduced(path, scale)
    except WorkbenchError as error:
        raise _DamagedError(error) from error


def _write(
    order: Order,
    recipe: Recipe,
    folder: Path,
    replace: bool,
    keep: Collection[Path],
    progress: Callable[[str, float], None],
) -> tuple[tuple[LabelledImage, ...], list[str]]:
    done, specimens = 0, order.specimens
    averaged = order.rows[order.kind == "transform" :] * (order.kind not in ("align", "symmetrise"))

    def advance() -> None:
        nonlocal done
        done += 1
        progress("Making the pictures", min(done / (sum(map(len, averaged)) + len(paths)), 1))

    pictures = Pictures(order, recipe, _read, on_photo=advance)
    planned = [(each.name, each.face) for each in pictures]  # a picture would hold its pixels
    names = (
        re.sub(r'[\\/:*?"<>|\x00-\x1f]+', "_", name)[:120].lstrip(".") or "_" for name, _ in planned
    )
    paths = list(
        unique_places(
            {Path(str(n)): folder / f"{name}.png" for n, name in enumerate(names)}
        ).values()
    )
    animation = [folder / ANIMATION] * (recipe.gif and order.kind == "morph")
    if animation and len(paths) * np.prod(pictures.size) > MOST_ANIMATED_PIXELS:
        raise RequestError("that is too large for a GIF: choose a smaller size, or fewer steps")
    inputs = {*keep, *(place.path for place in specimens.places)}
    _check([*paths, *animation], [folder / TABLE, folder / SETTINGS], inputs, replace)
    make_folder(folder)

    tone, frames = pictures.tone(pictures), []
    for picture, path in zip(pictures, paths, strict=True):
        save_picture(pixels := pictures.pixels(picture, tone), path, STIMULUS)
        frames += [pixels] * len(animation)
        advance()
    for path in animation:
        save_animation(frames + frames[-2:0:-1], path, FRAME_MS)

    remarks = [specimens.census()]
    if pictures.mirrored.any():
        remarks.append(
            f"Turned over, as mirror images of the rest: {specimens.named(pictures.mirrored)}."
        )
    if order.swapped.any():
        remarks.append(
            f"Left and right points were exchanged in: {specimens.named(order.swapped)}."
        )
    gaps = np.asarray(np.isnan(specimens.points).any(axis=(1, 2)))
    if order.kind != "align" and gaps.any():
        remarks.append(f"Missing points were estimated for the warp in: {specimens.named(gaps)}.")
    points = np.array([face.points for _, face in planned])
    if cut := int(
        ((points < -0.5) | (points > np.array(pictures.size) - 0.5)).any(axis=(1, 2)).sum()
    ):
        remarks.append(f"Points lie outside {counted(cut, 'picture')}.")
    earlier = (
        [
            p.name
            for p in sorted(folder.glob("*.png"))
            if p not in inputs.union(paths) and maker_of(p) == STIMULUS
        ]
        if replace
        else []
    )
    if earlier:
        remarks.append(f"Pictures of an earlier run are still there: {listed(earlier)}.")
    return tuple(
        LabelledImage(path, (face,)) for (_, face), path in zip(planned, paths, strict=True)
    ), remarks


def _check(pictures: list[Path], texts: list[Path], inputs: set[Path], replace: bool) -> None:
    existing = [path for path in (*pictures, *texts) if path.exists()]
    taken = {
        (status.st_dev, status.st_ino)
        for status in (p.stat() for p in inputs if existing and p.exists())
    }
    for path in existing:
        if ((status := path.stat()).st_dev, status.st_ino) in taken:
            raise RequestError(
                f"{path} is also the input, which is never replaced; name another folder"
            )
        if path not in texts and maker_of(path) != STIMULUS:
            raise RequestError(f"{path}: is a photo, and photos are never replaced")
    if existing and not replace:
        raise OutputExistsError(f"{existing[0]} exists")
