"""The faces that go into an analysis, as arrays, and what must be said about them."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from workbench.analysis.known_distance import scales_of
from workbench.analysis.left_out import left_out_of
from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.columns import NO_COLUMNS
from workbench.core.errors import WorkbenchError
from workbench.core.head.pose import Poses, turned_unlike_the_rest
from workbench.core.labels import Face, LabelSet, Source, Status
from workbench.core.scale import KNOWN_DISTANCE, PIXELS, Scale, usual_unit
from workbench.core.scheme import Scheme
from workbench.evaluation.truth import FaceRef, numbered_faces
from workbench.io.clips.names import file_of
from workbench.io.folders import natural_key
from workbench.io.formats.conventions import is_without_photo
from workbench.io.heads import poses_of
from workbench.io.text import counted, listed

MOST_NAMED = 50
PLACED = "placed"
_LAST_NUMBER = re.compile(r"[\W_]*\d+(\D*)$")


@dataclass(frozen=True, eq=False)
class Specimens:
    scheme: Scheme
    places: tuple[FaceRef, ...]
    faces: tuple[Face, ...]
    left_out: tuple[str, ...] = ()  # sentences on what their labels list without points

    @staticmethod
    def of(labels: LabelSet) -> "Specimens":
        """Every face that has a point, in the order of its file."""
        placed = [pair for pair in numbered_faces(labels) if pair[1].has_points]
        left_out = left_out_of(labels)
        if not placed:
            raise WorkbenchError(" ".join([f"no {labels.scheme.noun} has points.", *left_out]))
        places, faces = zip(*sorted(placed, key=lambda pair: pair[1].line), strict=True)
        return Specimens(labels.scheme, places, faces, left_out)

    @staticmethod
    def joined(sets: Sequence["Specimens"]) -> "Specimens":
        """In the scheme of the first."""
        return Specimens(
            sets[0].scheme,
            tuple(place for each in sets for place in each.places),
            tuple(face for each in sets for face in each.faces),
            tuple(dict.fromkeys(sentence for each in sets for sentence in each.left_out)),
        )

    def __len__(self) -> int:
        return len(self.faces)

    def only(self, rows: Sequence[int] | Ints) -> "Specimens":
        places = tuple(self.places[row] for row in rows)
        return replace(self, places=places, faces=tuple(self.faces[row] for row in rows))

    def without(self, places: Container[FaceRef]) -> "Specimens":
        return self.only([row for row, place in enumerate(self.places) if place not in places])

    @cached_property
    def points(self) -> Floats:
        """(k, n, 2)"""
        return np.array([face.points for face in self.faces]).reshape(-1, self.scheme.size, 2)

    @cached_property
    def hidden(self) -> Mask:
        """(k, n), as the labels mark them."""
        return np.array([face.hidden for face in self.faces], bool).reshape(-1, self.scheme.size)

    @cached_property
    def poses(self) -> Poses | None:
        is_flipped = self.faces and self.y_is_up
        return poses_of(self.scheme, self.points * [1, -1] if is_flipped else self.points)

    @cached_property
    def scales(self) -> list[Scale]:
        """In one unit as far as they convert; a pixel where there is none."""
        extras = [face.extras for face in self.faces]
        poses = self.poses if any(KNOWN_DISTANCE in each for each in extras) else None
        return scales_of(extras, self.scheme, self.points, poses)

    @property
    def per_pixel(self) -> Floats:
        return np.array([scale.per_pixel for scale in self.scales])

    @property
    def scaled_points(self) -> Floats:
        return np.asarray(self.points * self.per_pixel[:, None, None])

    @cached_property
    def unchecked(self) -> Mask:
        """A model placed points, and nobody approved them."""
        sources = np.array([face.sources for face in self.faces]).reshape(-1, self.scheme.size)
        is_open = np.array([face.status is not Status.APPROVED for face in self.faces], bool)
        return np.asarray(((sources == 0) & ~np.isnan(self.points[..., 0])).any(axis=1) & is_open)

    @cached_property
    def by_hand(self) -> Mask:
        """People or imports placed most of its points, and not a model."""
        sources = np.array([face.sources for face in self.faces]).reshape(-1, self.scheme.size)
        there = ~np.isnan(self.points[..., 0])
        return np.asarray(2 * ((sources != Source.MODEL) & there).sum(axis=1) > there.sum(axis=1))

    @property
    def y_is_up(self) -> bool:
        return is_without_photo(self.faces[0])

    @property
    def noun(self) -> str:
        """Of shapes without photos nothing says that they are faces."""
        is_unknown = self.faces and self.y_is_up and not self.scheme.object
        return "specimen" if is_unknown else self.scheme.noun

    @property
    def column_names(self) -> list[str]:
        extras = {key for face in self.faces for key in face.extras} - set(NO_COLUMNS)
        own = ["status", "subject", "folder", *["track"] * any(face.track for face in self.faces)]
        own += [PLACED] * bool(self.by_hand.any() and not self.by_hand.all())
        return [*own, *sorted(extras.difference(own))]

    def column(self, name: str) -> list[str]:
        """What each specimen has under one of `column_names`."""
        if name == "folder" and not any(name in face.extras for face in self.faces):
            return [file_of(place.path).parent.name for place in self.places]
        if name == PLACED and not any(name in face.extras for face in self.faces):
            return ["by hand" if each else "by the model" for each in self.by_hand]
        if name == "track":
            return self._tracks()
        if name in ("status", "subject"):
            return [str(getattr(face, name)) for face in self.faces]
        return [face.extras.get(name, "") for face in self.faces]

    def _tracks(self) -> list[str]:
        """A name is one person in every clip, but each clip counts its numbers from 0."""
        reels = [reel_of(place.path) for place in self.places]
        titles, taken = {}, Counter[str]()
        for reel in dict.fromkeys(compress(reels, (face.track for face in self.faces))):
            taken[name := reel[1] or Path(reel[0]).name] += 1
            titles[reel] = name + f" ({taken[name]})" * (taken[name] > 1)
        return [
            f"{titles[reel]} {face.track}"
            if face.track.isdecimal() and len(titles) > 1
            else face.track
            for reel, face in zip(reels, self.faces, strict=True)
        ]

    def groups(self, column: str) -> dict[str, "Specimens"]:
        """By each value that the column has."""
        rows = defaultdict(list)
        for row, value in enumerate(self.column(column)):
            rows[value].append(row)
        return {value: self.only(rows[value]) for value in sorted(rows, key=natural_key) if value}

    @cached_property
    def titles(self) -> list[str]:
        """With the folder, where the name alone does not tell which."""
        counts = Counter(place.title for place in set(self.places))
        return [
            f"{file_of(place.path).parent.name}/" * (counts[place.title] > 1) + place.title
            for place in self.places
        ]

    def named(self, which: Mask) -> str:
        return listed([self.titles[row] for row in np.flatnonzero(which)], MOST_NAMED)

    def census(self) -> str:
        count = int(self.unchecked.sum())
        fits = "none is an unchecked fit" if not count else f"unchecked fits among them: {count:,}"
        return " ".join([f"{counted(len(self), self.noun)} went in; {fits}.", *self.left_out])

    def turn_remarks(self) -> list[str]:
        """For results that take a turn of the head for a difference in shape."""
        if not (self.poses and (turned := turned_unlike_the_rest(self.poses)).any()):
            return []
        return [f"Heads turned much more than the rest, which alters shape: {self.named(turned)}."]

    def scale_remarks(self) -> list[str]:
        """Nothing where all sizes are in one unit, and every scale could be read."""
        units = np.array([scale.unit for scale in self.scales])
        usual = usual_unit(scale for scale in self.scales if scale.unit != PIXELS)
        remarks = []
        pairs = ((face.extras.get("scale", "").strip(), Scale.of(face)) for face in self.faces)
        if (unread := np.array([bool(text and not scale) for text, scale in pairs], bool)).any():
            remarks.append(
                f"In pixels, as their scale is no length such as 0.125 mm: {self.named(unread)}."
            )
        for unit in sorted(set(units.tolist()) - {usual}):
            what = "without a scale" if unit == PIXELS else f"scaled in {unit}"
            remarks.append(
                f"Sizes are in {usual}, but not those of the {np.sum(units == unit):,} "
                f"{what}, which"
                f" cannot be compared with the rest: {self.named(units == unit)}."
            )
        return remarks


def reel_of(frame: Path) -> tuple[str, str]:
    """Its folder, and its name less the last number: these tell its clip, or its sequence."""
    folder, _, name = str(frame).rpartition(os.sep)
    return folder, _LAST_NUMBER.sub(r"\1", name.rpartition(".")[0] or name)
