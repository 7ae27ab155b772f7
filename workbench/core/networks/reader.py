"""Reading a face: the small network has the first look, and the large one the second."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.features import Features, Frame
from workbench.core.fitting.stage import FitContext
from workbench.core.networks.crop import FaceCrop
from workbench.core.networks.finder import FaceFinder
from workbench.core.networks.hourglass import Hourglass
from workbench.core.networks.responses import Responses, means_and_spreads, standardised_crop
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, lengths, snapped, to_complex, to_pairs
from workbench.core.stored import stored

# In the square of a crop, from -1 to 1: where the eyes of a frontal face lie.
USUAL_EYES = np.array([[-0.31, -0.33], [0.31, -0.33]])
USUAL_SPAN = 0.62
# In halves of its crop: a reading whose eyes lie further from the anchors is of something else.
FARTHEST_EYES = 0.25
# A reading is made again if it moves its crop by more than this share, unless its score is lower.
WELL_FRAMED, HOPELESS = 0.25, -4.0
# Anchors alone give the crop on a grid, so that a drag seldom needs another reading.
SNAP = (0.35, math.log(2) / 3, math.pi / 8)
# Anchors that are close together may be a profile's: these larger crops are then tried too.
PROFILE_SIZES = (2.2, 4.8)
LEAST_SPAN = 0.03  # of the photo's mean side, for those
# Shares of the usual eye distance: a frame stops following the eyes between the first two.
STEADIED_FROM, STEADIED_BY, STEADY_SPAN = 0.78, 0.58, 0.9
_SIDES = np.array([[-1.0, 0.0], [1.0, 0.0]])


@dataclass(frozen=True, eq=False)
class Reading:
    """One network's look at one crop."""

    crop: Similarity  # from the square between -1 and 1 to the image
    logs: Floats  # (n, side, side), each with its peak at 0
    to_image: Similarity  # from (column, row)
    means: Floats  # (n, 2) in the image
    spreads: Floats  # (n,) in cells
    score: float  # the log odds that the crop holds a face


@stored("crop_network")
@dataclass(frozen=True, eq=False)
class CropNetwork:
    network: Hourglass
    side: int  # of its crop, in pixels

    def read(self, source: Features, crop: Similarity, twins: Ints | None = None) -> Reading:
        """With each point's twin it reads the mirror image too, and so favours neither side."""
        frame = Frame(self.side, self.side, (-0.5, (self.side - 1) / 2), self.side)
        picture = standardised_crop(source.at(frame, crop(_SIDES)).picture())
        maps, score = self.network(picture)
        if twins is not None:
            maps = (maps + self.network(picture[:, ::-1])[0][:, ::-1, twins]) / 2
        logs, cells = np.ascontiguousarray(maps.transpose(2, 0, 1)), len(maps)
        logs -= logs.max(axis=(1, 2), keepdims=True)
        to_image = Similarity(2 / cells + 0j, (1 / cells - 1) * (1 + 1j)).then(crop)
        means, spreads = means_and_spreads(logs)
        return Reading(crop, logs, to_image, to_image(means), spreads, score)


def steadied(eyes: Floats, crop: Similarity) -> Floats:
    """Anchors for a frame: the (2, 2) eyes, but no closer together than a half-turned face's."""
    left, right = to_complex(eyes)
    usual = USUAL_SPAN * crop.factor
    share = np.interp(abs((right - left) / usual), (STEADIED_BY, STEADIED_FROM), (1, 0))
    more = share * (STEADY_SPAN * usual - (right - left))
    return eyes + to_pairs(more * np.array([-0.5, 0.5]))


@stored("face_reader")
@dataclass(frozen=True, eq=False)
class FaceReader:
    """A reading depends on the photo, and on the anchors only for which face they point to."""

    finder: FaceFinder
    small: CropNetwork
    large: CropNetwork
    crop: FaceCrop
    twins: Ints  # (n,)
    # A proposal is a face if the small network's score, and the finder's, come to so much; and
    # if its maps are at most so many cells wide, which an animal's are not.
    least_score: float
    most_spread: float

    is_taught = finds_mirror_images = False
    takes_profiles = True

    def look_at(self, photo: Pyramid, crop: Similarity) -> Reading:
        """The small network's reading. If that shows a badly framed face, it reads it again."""

        def reading() -> Reading:
            source = Features(photo, Frame(8, 8, (0.0, 0.0), 1.0), _SIDES)
            first = self.small.read(source, crop)
            better = self.crop_after(first)
            off = (
                abs(np.log(better.factor / crop.factor)),
                abs(better.shift - crop.shift) / crop.scale,
            )
            if first.score < HOPELESS or max(off) < WELL_FRAMED:
                return first
            return max(first, self.small.read(source, better), key=lambda each: each.score)

        return photo.reading((self.small, crop), reading)

    def first_reading(self, context: FitContext) -> Reading:
        """Of the face that the frame before expects, or else of the one at the anchors."""
        return context.remembered(self, partial(self._first_reading, context))

    def _first_reading(self, context: FitContext) -> Reading:
        features, anchors = context.features, context.anchors
        if context.previous:
            expected = features.to_image(context.previous.points)
            return self._read_small(features, self.crop.around(expected))
        tried = []
        for reading in self._readings_near(features, anchors):
            if self._shows_face_at(reading, anchors):
                return reading
            tried.append(reading)
        return tried[-1 - len(PROFILE_SIZES)]

    def _shows_face_at(self, reading: Reading, anchors: Floats) -> bool:
        off = lengths(self.crop.eyes(reading.means) - anchors).mean() / reading.crop.scale
        return bool(reading.score > 0 and off < FARTHEST_EYES)

    def _readings_near(self, features: Features, anchors: Floats) -> Iterator[Reading]:
        """The finder's crops first: they do not move in a drag, and are right for a profile."""
        left, right = to_complex(anchors)
        if photo := features.photo:
            for crop in (each.crop for each in self.finder.first_proposals(photo)):
                if lengths(crop(USUAL_EYES) - anchors).mean() < 0.7 * crop.scale:
                    yield self.look_at(photo, crop)
        yield self._read_small(features, _crop_on(anchors))
        side = math.sqrt(math.prod(features.pyramid.image.shape[:2]))
        for size in PROFILE_SIZES:
            span = size * max(abs(right - left), LEAST_SPAN * side)
            yield self._read_small(features, _crop_on(anchors.mean(axis=0) + span / 2 * _SIDES))

    def _read_small(self, features: Features, crop: Similarity) -> Reading:
        return features.remember((self.small, crop), lambda source: self.small.read(source, crop))

    def crop_after(self, reading: Reading) -> Similarity:
        """Where there is no face the maps say anything, even that all points coincide."""
        crop = self.crop.around(reading.means)
        return crop if crop.scale > 0.4 * reading.crop.scale else reading.crop

    @staticmethod
    def stops_early(context: FitContext) -> bool:
        """In a quick fit and in video, the small network's reading is the only one."""
        return context.settings.quick or context.previous is not None

    def respond(self, context: FitContext) -> Responses:
        first, is_quick = self.first_reading(context), self.stops_early(context)

        def responses(source: Features) -> Responses:
            last = (
                first if is_quick else self.large.read(source, self.crop_after(first), self.twins)
            )
            moved = lengths(last.means - first.means) / last.to_image.scale
            anchors = steadied(self.crop.eyes(last.means), self.crop_after(last))
            features = source.at(source.frame, anchors)
            return Responses(last.logs, last.to_image, last.means, last.spreads, moved, features)

        key = (self, first.crop, is_quick, context.features.frame)
        return context.features.remember(key, responses)

    def frame_anchors(self, context: FitContext) -> Floats:
        first, anchors = self.first_reading(context), context.anchors
        is_there = self._shows_face_at(first, anchors)
        return steadied(anchors, self.crop_after(first)) if is_there else anchors


def _crop_on(anchors: Floats) -> Similarity:
    return Similarity.between(USUAL_EYES, snapped(anchors, *SNAP))
