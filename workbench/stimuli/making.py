"""From an order to its pictures, each made only when it is asked for."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from workbench.analysis.specimens import Specimens
from workbench.core.arrays import Floats, Image, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, Source, Status
from workbench.core.scale import Scale, with_scale
from workbench.core.shape.geometry import Similarity, lie_on_other_side
from workbench.io.errors import RequestError
from workbench.io.images import read_srgb
from workbench.io.pictures import Reduced, in_picture
from workbench.stimuli.finishing import Tone, finished, tone_of
from workbench.stimuli.framing import aligned, framed
from workbench.stimuli.fringe import Fringe
from workbench.stimuli.masks import check_mask, skin_of
from workbench.stimuli.mouth import Lips
from workbench.stimuli.recipe import SIDES, Recipe
from workbench.stimuli.texture import detail_of, with_detail
from workbench.stimuli.warping import PlacedPhoto, SplineWarp

Reader = Callable[[Path, float], Reduced]  # a photo, for sampling at this scale
Rows = Sequence[int]
Shaped = tuple[Floats, Callable[[], Floats]]  # a shape, and the way to its picture


def read_reduced(path: Path, scale: float) -> Reduced:
    return Reduced.of(read_srgb(path), scale)


@dataclass(frozen=True, eq=False)
class Order:
    """What to make of which faces.

    | kind | sets |
    | --- | --- |
    | align, symmetrise | the faces |
    | average | one for each picture |
    | morph | the faces of its start, and of its end |
    | transform | the faces; then those to go from, and those to go to |
    """

    kind: str
    sets: dict[str, Specimens]  # by name

    @cached_property
    def specimens(self) -> Specimens:
        """All sets together, with left and right put right."""
        given, twins = self._given, self._given.scheme.mirror or ()
        pairs = zip(given.faces, self.swapped, strict=True)
        faces = (replace(f.renumbered(twins), anchors=None) if swap else f for f, swap in pairs)
        return replace(given, faces=tuple(faces))

    @cached_property
    def is_first(self) -> Mask:
        """A face may be in several sets. This marks the first of its rows."""
        firsts = {place: row for row, place in reversed(list(enumerate(self._given.places)))}
        return np.isin(np.arange(len(self._given)), list(firsts.values()))

    @cached_property
    def faces(self) -> Specimens:
        """Each face once."""
        return self.specimens.only(np.flatnonzero(self.is_first))

    @cached_property
    def swapped(self) -> Mask:
        """Those whose points have left and right the other way round than most."""
        return lie_on_other_side(self._given.points) & (self._given.scheme.mirror is not None)

    @cached_property
    def _given(self) -> Specimens:
        sets = list(self.sets.values())
        for name, each in self.sets.items():
            if not each.scheme.has_points_of(sets[0].scheme):
                raise RequestError(f"{name} has other points than {next(iter(self.sets))}")
            if not len(each):
                raise WorkbenchError(f"{name} holds nothing that pictures can be made of")
        return Specimens.joined(sets)

    @cached_property
    def faces_in(self) -> Counter[Path]:
        """Each photo of the first set."""
        return Counter(place.path for place in next(iter(self.sets.values())).places)

    @cached_property
    def rows(self) -> list[range]:
        ends = np.cumsum([len(each) for each in self.sets.values()]).tolist()
        return [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    face: Face  # its points in it
    shape: Floats  # the same, with missing points estimated
    raw: Callable[[], Floats]


@dataclass(eq=False)
class Pictures:
    """Those of one order."""

    order: Order
    recipe: Recipe
    read: Reader = read_reduced
    most_side: int = SIDES[-1]
    most_averaged: int | None = None  # a preview takes the colours of only so many faces
    on_photo: Callable[[], None] = lambda: None  # hears of each one that goes into an average

    def __post_init__(self) -> None:
        self._specimens, recipe = self.order.specimens, self.recipe
        self._scheme = scheme = self._specimens.scheme
        self._lips = Lips.of(scheme)
        check_mask(recipe.mask, scheme)
        if self.order.kind == "symmetrise" and scheme.mirror is None:
            raise RequestError(f"the scheme {scheme.name} has no mirror pairs to symmetrise by")
        self._alignment = alignment = aligned(self._specimens, recipe.align, recipe.points)
        framing = partial(framed, alignment, scheme, recipe, self._further_shapes(alignment.points))
        self.size, self._to_picture = framing(self.most_side)
        self.full_size = framing(SIDES[-1])[0]
        self._points = self._to_picture(alignment.points)

    def __len__(self) -> int:
        order, recipe = self.order, self.recipe
        counts = {"average": len(order.sets), "morph": recipe.steps}
        each = len(recipe.amounts) if order.kind == "transform" else 1
        return counts.get(order.kind, each * len(order.rows[0]))

    def __getitem__(self, number: int) -> Picture:
        if not 0 <= number < len(self):
            raise IndexError(number)
        if self.order.kind == "morph":
            return self._step(number)
        if self.order.kind == "transform":
            row, which = divmod(number, len(self.recipe.amounts))
            return self._transform(row, self.recipe.amounts[which])
        if self.order.kind != "average":
            is_aligned = self.order.kind == "align"
            return self._of_face(number, self._aligned if is_aligned else self._symmetrised)
        average = self._average(rows := self.order.rows[number])
        raw = self._aligned(average)[1]
        return self._blend(list(self.order.sets)[number], rows, [rows], average.points, raw)

    def __iter__(self) -> Iterator[Picture]:
        return map(self.__getitem__, range(len(self)))

    def _further_shapes(self, points: Floats) -> Floats:
        """Those beyond the faces' own, which the frame must hold too."""
        recipe, (first, *others) = self.recipe, (points[rows] for rows in self.order.rows)
        if self.order.kind == "morph":
            start, end = first.mean(axis=0), others[0].mean(axis=0)
            return np.array(
                [start + recipe.shares(p)[0] * (end - start) for p in (recipe.start, recipe.end)]
            )
        if self.order.kind == "transform":
            start, end = (each.mean(axis=0) for each in others)
            # Always as far as ±100%, so that runs with other amounts or changes get this frame too.
            reach = max(1, *(abs(amount) / 100 for amount in recipe.amounts))
            return np.array([first + way * reach * (end - start) for way in (-1, 1)])
        return first[:0]

    @property
    def mirrored(self) -> Mask:
        """The specimens that are turned over to match the rest."""
        return self._alignment.mirrored

    def tone(self, pictures: Iterable[Picture]) -> Tone | None:
        """What they have on average, if the recipe asks for matching."""
        if not self.recipe.match:
            return None
        tones = [tone_of(each.raw(), each.shape, self._scheme, self.recipe) for each in pictures]
        mean, spread = np.mean(tones, axis=0).tolist()
        return mean, spread

    def pixels(self, picture: Picture, tone: Tone | None = None) -> Image:
        return finished(picture.raw(), picture.shape, self._scheme, self.recipe, tone)

    @cached_property
    def _ends(self) -> list[PlacedPhoto]:
        """The two averages of a morph or a transform."""
        return [self._average(rows) for rows in self.order.rows[-2:]]

    def _of_face(self, row: int, make: Callable[[PlacedPhoto], Shaped]) -> Picture:
        place, source, kind = self._specimens.places[row], self._source(row), self.order.kind
        (shape, raw), face = make(source), in_picture(self._specimens.faces[row], source.to_picture)
        if kind != "align":
            points = np.where(face.missing[:, None], np.nan, shape)
            face = replace(face, points=points, anchors=None, uncertainty=None)
        number = f"_{place.number + 1}" * (self.order.faces_in[place.path] > 1 or place.number > 0)
        return Picture(place.path.stem + number, face, shape, raw)

    def _warp(self, shape: Floats) -> SplineWarp:
        return SplineWarp(shape, self.size, self.recipe.fill, self._lips)

    def _source(self, row: int) -> PlacedPhoto:
        own = replace(self._alignment.moves[row], mirrored=bool(self.mirrored[row]))
        move = own.then(self._to_picture)
        read = partial(self.read, self._specimens.places[row].path, move.scale)
        return PlacedPhoto(read, move, self._points[row])

    def _average(self, rows: Rows) -> PlacedPhoto:
        if len(rows) == 1:
            return replace(source := self._source(rows[0]), read=cache(source.read))
        shape, most = self._points[rows[0] : rows[-1] + 1].mean(axis=0), self.most_averaged

        def picture() -> Floats:
            sources = map(self._source, rows[:: -(-len(rows) // (most or len(rows)))])
            textured, size = None, self.size[::-1]
            if self.recipe.texture:  # Around a face it would bring out the ghosts of loose hair.
                is_face = self._scheme.face
                textured = skin_of(shape, self._scheme, size) if is_face else np.ones(size)
            average = partial(self._warp(shape).average, sources, textured, self.on_photo)
            if self.order.kind == "transform":
                return average(Fringe(shape, self._scheme, self.size).removed)
            return average()

        return PlacedPhoto.of(picture, shape)

    def _lacking(self, sets: Iterable[Rows]) -> Mask:
        """The points that one of these averages has only as estimates."""
        missing = np.isnan(self._specimens.points[..., 0])
        return np.asarray(np.any([missing[list(rows)].all(axis=0) for rows in sets], axis=0))

    def _blend(
        self, name: str, rows: Rows, shaping: list[range], shape: Floats, raw: Callable[[], Floats]
    ) -> Picture:
        """It has what its faces share, and is as unchecked as any of them."""
        faces = [self._specimens.faces[row] for row in rows]
        is_fit = self._specimens.unchecked[list(rows)].any()
        how = (Source.MODEL, Status.FITTED) if is_fit else (Source.IMPORT, Status.EDITED)
        face = Face.of(np.where(self._lacking(shaping)[:, None], np.nan, shape), *how)
        shared = {
            k: v for k, v in faces[0].extras.items() if all(f.extras.get(k) == v for f in faces)
        }
        subjects = {each.subject for each in faces}
        face = replace(face, extras=shared, subject=subjects.pop() if len(subjects) == 1 else "")
        scale = Scale.of(faces[0]) if self.recipe.align == "size" else None
        factor = self._source(rows[0]).to_picture.scale
        return Picture(name, with_scale(face, scale and scale.enlarged(factor)), shape, raw)

    def _aligned(self, source: PlacedPhoto) -> Shaped:
        return source.points, lambda: self._warp(source.points)(source)

    def _symmetrised(self, source: PlacedPhoto) -> Shaped:
        twins = source.points[list(self._scheme.mirror or ())]
        both = ~np.isnan(twins + source.points)[:, 0]
        fit = Similarity.between(twins[both], source.points[both], mirrored=True)
        turn = Similarity(fit.factor / fit.scale, 0j, mirrored=True)
        flip = replace(turn, shift=complex(*(source.points[both] - turn(twins[both])).mean(axis=0)))
        other = PlacedPhoto(source.read, source.to_picture.then(flip), flip(twins))
        shape = (source.points + other.points) / 2
        return shape, lambda: self._warp(shape).average((source, other))

    def _moved(self, points: Floats, share: float) -> Floats:
        """By this share of the difference between the two averages."""
        start, end = self._ends
        shape = points + share * (end.points - start.points)
        is_between = share == 0 or (self.order.kind == "morph" and 0 <= share <= 1)
        return shape if is_between or not self._lips else self._lips.uncrossed(shape)

    def _transform(self, row: int, amount: float) -> Picture:
        picture = self._of_face(row, partial(self._transformed, amount))
        suffix = f"_{'plus' * (amount > 0)}{'minus' * (amount < 0)}{abs(amount):g}"
        name = picture.name + suffix * (len(self.recipe.amounts) > 1)
        return _with_percent(replace(picture, name=name), amount)

    def _transformed(self, amount: float, source: PlacedPhoto) -> Shaped:
        (start, end), (by_shape, by_colour) = self._ends, self.recipe.shares(amount)
        shape = self._moved(source.points, by_shape)

        def raw() -> Floats:
            warp, lenders = self._warp(shape), (end, start) if amount > 0 else (start, end)
            if not by_colour:
                return warp.blend([(source, 1)], lenders=lenders)
            skin = skin_of(shape, self._scheme, self.size[::-1])[..., None]
            bare = Fringe(shape, self._scheme, self.size).removed  # an end may be a single face
            change = by_colour * skin * (bare(warp(end)) - bare(warp(start)))
            return warp.blend([(source, 1)], change, lenders)

        return shape, raw

    def _morphed(self, percent: float) -> Shaped:
        (start, end), (by_shape, by_colour) = self._ends, self.recipe.shares(percent)
        shape, parts = (
            self._moved(start.points, by_shape),
            [(start, 1 - by_colour), (end, by_colour)],
        )
        return shape, lambda: self._warp(shape).blend(parts, lenders=(end, start))

    @cached_property
    def _detail_at_ends(self) -> list[tuple[Floats, Floats]]:
        """Of a morph at 0 and 100%, each with its shape."""
        return [(detail_of(raw()), shape) for shape, raw in map(self._morphed, (0, 100))]

    def _step(self, number: int) -> Picture:
        recipe = self.recipe
        percent = recipe.start + (recipe.end - recipe.start) * number / (recipe.steps - 1)
        (shape, blended), by_shape = self._morphed(percent), recipe.shares(percent)[0]

        def raw() -> Floats:
            if not recipe.texture or percent in (0, 100):
                return blended()
            warp, share = self._warp(shape), min(max(percent / 100, 0), 1)
            first, last = (warp.carried(*end) for end in self._detail_at_ends)
            return with_detail(blended(), first + share * (last - first))

        name = f"morph_{number:0{max(len(str(recipe.steps - 1)), 2)}}"
        shares = zip(self.order.rows, (1 - by_shape, by_shape), strict=True)
        shaping = [rows for rows, share in shares if share]
        picture = self._blend(name, range(len(self._specimens)), shaping, shape, raw)
        return _with_percent(picture, percent)


def _with_percent(picture: Picture, percent: float) -> Picture:
    extras = {**picture.face.extras, "percent": f"{percent:g}"}
    return replace(picture, face=replace(picture.face, extras=extras))
