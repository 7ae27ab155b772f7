"""Writes an order's pictures, their points, and how they were made."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.analysis.specimens import Specimens
from workbench.core.arrays import Mask
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.errors import RequestError
from workbench.io.files import make_folder, portable_name
from workbench.io.folders import absolute, has_media_suffix
from workbench.io.formats import Format, output_format, write_labels
from workbench.io.formats.layouts import unique_places
from workbench.io.images import image_size, read_srgb
from workbench.io.output import Output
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
    failed: Collection[str] = (),
) -> Written:
    """With `format` the points are also written so. All of it is one `Output`.

    `failed` is what went wrong when the labels were read.
    """
    folder, faults, notes = absolute(folder), list(failed), list[str]()
    other = output_format(folder, format) if format and format.lower() != "csv" else None
    if other and not other.suffixes:
        raise RequestError(f"{other.name} is no format for points")
    inputs = [*keep, *(place.path for each in order.sets.values() for place in each.places)]
    output = Output(folder, replace, inputs, STIMULUS, faults, notes.append)
    if replace:  # An earlier run's points go with its table, in whichever format they are.
        earlier = output.manifest.untouched(STIMULUS)
        output.stale = {p for p in earlier if p.parent != folder or not has_media_suffix(p)}
    output.check([_place_for(other, folder)] if other and not other.per_image else [])
    sets = {name: usable(each, faults) for name, each in order.sets.items()}
    if order.kind != "align":
        sets = {name: _warpable(each, faults) for name, each in sets.items()}
    while True:
        given = _what_is_left(order.kind, sets, faults)
        try:
            with output.writing():
                images, remarks = _write(given, recipe, output, progress)
                labels = LabelSet(given.specimens.scheme, images)
                write_labels(labels, folder / TABLE, "csv")
                methods = methods_text(given, recipe, remarks, images, folder / SETTINGS)
                write_text(folder / SETTINGS, [methods])
                if other:
                    remarks += write_labels(labels, _place_for(other, folder), other)
            return Written(
                len(images), (*remarks, *notes), tuple(dict.fromkeys(faults[len(failed) :]))
            )
        except UnalignedError as error:
            faults.append(str(error))
            sets = {name: each.without(error.places) for name, each in sets.items()}
        except _DamagedError as damage:
            # Damage past a header shows only now. Without that photo, frame and averages differ.
            sets = {name: usable(each, faults, decode=True) for name, each in sets.items()}
            if sum(map(len, sets.values())) == len(given.specimens):
                raise WorkbenchError(str(damage)) from damage


def _place_for(format: Format, folder: Path) -> Path:
    if format.per_image:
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
    order: Order, recipe: Recipe, output: Output, progress: Callable[[str, float], None]
) -> tuple[tuple[LabelledImage, ...], list[str]]:
    done, specimens, folder = 0, order.specimens, output.folder
    averaged = order.rows[order.kind == "transform" :] * (order.kind not in ("align", "symmetrise"))

    def advance() -> None:
        nonlocal done
        done += 1
        progress("Making the pictures", min(done / (sum(map(len, averaged)) + len(paths)), 1))

    def named(which: Mask) -> str:
        return specimens.named(which & order.is_first)

    pictures = Pictures(order, recipe, _read, on_photo=advance)
    planned = [(each.name, each.face) for each in pictures]  # a picture would hold its pixels
    names = (f"{portable_name(name)}.png" for name, _ in planned)
    paths = list(
        unique_places({Path(str(n)): folder / name for n, name in enumerate(names)}).values()
    )
    animation = [folder / ANIMATION] * (recipe.gif and order.kind == "morph")
    if animation and len(paths) * np.prod(pictures.size) > MOST_ANIMATED_PIXELS:
        raise RequestError("that is too large for a GIF: choose a smaller size, or fewer steps")
    output.check([folder / TABLE, folder / SETTINGS, *paths, *animation])
    make_folder(folder)

    tone, frames = pictures.tone(pictures), []
    for picture, path in zip(pictures, paths, strict=True):
        save_picture(pixels := pictures.pixels(picture, tone), path, STIMULUS)
        frames += [pixels] * len(animation)
        advance()
    for path in animation:
        save_animation(frames + frames[-2:0:-1], path, FRAME_MS)

    remarks = [order.faces.census(), *order.faces.turn_remarks()]
    if pictures.mirrored.any():
        remarks.append(f"Turned over, as mirror images of the rest: {named(pictures.mirrored)}.")
    if order.swapped.any():
        remarks.append(f"Left and right points were exchanged in: {named(order.swapped)}.")
    gaps = np.asarray(np.isnan(specimens.points).any(axis=(1, 2)))
    if order.kind != "align" and gaps.any():
        remarks.append(f"Missing points were estimated for the warp in: {named(gaps)}.")
    points = np.array([face.points for _, face in planned])
    if cut := int(
        ((points < -0.5) | (points > np.array(pictures.size) - 0.5)).any(axis=(1, 2)).sum()
    ):
        remarks.append(f"Points lie outside {counted(cut, 'picture')}.")
    others = sorted(set(folder.glob("*.png") if output.replace else ()) - {*output.inputs, *paths})
    if earlier := [path.name for path in others if maker_of(path) == STIMULUS]:
        remarks.append(f"Pictures of an earlier run are still there: {listed(earlier)}.")
    return tuple(
        LabelledImage(path, (face,)) for (_, face), path in zip(planned, paths, strict=True)
    ), remarks
