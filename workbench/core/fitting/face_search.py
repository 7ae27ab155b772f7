"""Searching a photo with the face finder. The small network checks what that proposes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.detection import Found
from workbench.core.fitting.fit import StepDetails
from workbench.core.model import Model
from workbench.core.networks.finder import FIRST_SIDES, Proposed, elected, face_map, scale_for
from workbench.core.networks.reader import USUAL_EYES, FaceReader, Reading
from workbench.core.pyramid import Pyramid
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.geometry import Similarity, radius
from workbench.core.shape.measurements import ROUGH

# The photo's mean side in a second search, and in the finer ones.
OTHER_SIDES, FINER_SIDES = (190.0, 76.0, 48.0), (700.0, 1600.0)
# A face with a smaller radius than this, in pixels of a search, suggests still smaller ones nearby.
SMALL_FACE = 8.0
# Faces that are all smaller than this may be bystanders to a close-up that the first search missed.
LARGE_FACE = 30.0
# The finder's scores: beside a face that is already found, the same in a quick search, and for
# another look at a face that the finder may have turned wrongly.
LEAST_FURTHER_SCORE, LEAST_QUICK_SCORE, LEAST_SCORE_TO_LOOK_AGAIN = 0.0, 1.0, 1.0


@dataclass(frozen=True, eq=False)
class FaceDetector:
    model: Model
    reader: FaceReader
    photo: Pyramid
    method: str
    settings: FitSettings

    most_failures = (8, 4)
    further_share = 0.0

    def searches(self, found: Sequence[Found]) -> Iterator[Iterator[Proposed]]:
        finder, scale = self.reader.finder, scale_for(self.photo, FIRST_SIDES[0])
        least = LEAST_QUICK_SCORE if self.settings.quick else LEAST_FURTHER_SCORE

        def search(*scales: float) -> Iterator[Proposed]:
            return _unexplained(elected([finder.scan(self.photo, s) for s in scales]), found, least)

        yield _unexplained(finder.first_proposals(self.photo), found, least)
        largest = max((radius(each.fit.points) for each in found), default=0)
        if not found or (largest * scale < LARGE_FACE and not self.settings.quick):
            yield search(*(scale_for(self.photo, side) for side in OTHER_SIDES))
        for finer in (scale_for(self.photo, side) for side in FINER_SIDES):
            smallest = min((radius(each.fit.points) for each in found), default=0)
            if finer > 1.25 * scale and smallest * scale < SMALL_FACE:
                yield search(scale := finer)

    def examined(self, guess: Proposed) -> Found | None:
        reader, model = self.reader, self.model
        looks = (
            (each, each.score + guess.score - reader.least_score) for each in self._looks(guess)
        )
        for reading, evidence in looks:
            if evidence > 0 and np.median(reading.spreads) < reader.most_spread:
                break
        else:
            return None
        anchors = self._refined(self._anchors_at(reader.crop.eyes(reading.means)))
        if model.anchor_fault(anchors, self.photo, model.pipelines[self.method]):
            return None
        fit = model.fit(self.photo, anchors, method=self.method, settings=self.settings)
        return Found(fit, evidence)

    def _looks(self, guess: Proposed) -> Iterator[Reading]:
        """The finder may mistake a profile's turn, so a likely face is also read upright."""
        crop = guess.crop
        yield self.reader.look_at(self.photo, crop)
        if guess.score > LEAST_SCORE_TO_LOOK_AGAIN and abs(np.angle(crop.factor)) > np.pi / 6:
            yield self.reader.look_at(self.photo, Similarity(complex(crop.scale), crop.shift))

    def _anchors_at(self, eyes: Floats) -> Floats:
        """The model's own anchors, which need not be the eyes."""
        own = self.model.eyes
        return eyes if own is None else Similarity.between(own, eyes)(self.model.frame.anchors)

    def _refined(self, anchors: Floats) -> Floats:
        model, settings = self.model, FitSettings(quick=self.settings.quick)
        # A quick fit makes do with the anchors of the model's own reading.
        if settings.quick and model.finder and model.eyes is None:
            return anchors
        if model.anchor_fault(anchors, self.photo, model.pipelines[DEFAULT_METHOD]):
            return anchors
        features = model.features(self.photo, anchors)
        return model.refined_anchors(model.context(features, {}, (), settings, ROUGH))

    def details(self) -> StepDetails:
        finder, nowhere = self.reader.finder, np.full((self.model.scheme.size, 2), np.nan)
        eyes = [each.crop(USUAL_EYES) for each in finder.first_proposals(self.photo)]
        maps = {"found": face_map(finder.first_scans(self.photo))}
        return StepDetails(nowhere, maps, {"anchors": np.reshape(eyes, (-1, 2, 2))})


def _unexplained(
    proposals: list[Proposed], found: Sequence[Found], least: float
) -> Iterator[Proposed]:
    for each in proposals:
        if found and each.score < least:
            return
        centre = each.crop(np.zeros(2))
        outlines = (other.fit.points for other in found)
        if not any(
            ((centre > at.min(axis=0)) & (centre < at.max(axis=0))).all() for at in outlines
        ):
            yield each
