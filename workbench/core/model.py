"""A trained model, and fitting it to one face."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Array, Floats
from workbench.core.errors import WorkbenchError
from workbench.core.features import Features, Frame
from workbench.core.fitting.arguments import anchor_fault, checked_pin, numbers
from workbench.core.fitting.confidence import Confidence
from workbench.core.fitting.fit import Fit, Step
from workbench.core.fitting.outside import OUTSIDE_METHODS, on_outside_maps
from workbench.core.fitting.pipeline import Pipeline, plain_step
from workbench.core.fitting.stage import FitContext, stage_titles
from workbench.core.networks.object_finder import ObjectFinder
from workbench.core.networks.reader import FaceReader
from workbench.core.object_maps import ObjectMaps
from workbench.core.pyramid import Pyramid
from workbench.core.response_maps import GivenMaps, ResponseMaps
from workbench.core.scheme import Scheme
from workbench.core.settings import DEFAULT_METHOD, METHODS, FitSettings
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import Similarity, lengths
from workbench.core.shape.measurements import PLACED, UNMEASURED, Measurements
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.two_step.aam import Appearance
from workbench.core.stored import stored


@stored("info")
@dataclass(frozen=True)
class ModelInfo:
    name: str
    terms: str = ""  # of use, with those inherited from a base model
    credits: str = ""
    preset: str = "default"
    base: str = ""  # the name of the model that this one builds on
    seed: int = 0
    face_count: int = 0
    # Mean error of `combined` on faces held out of training; None with too few faces to tell.
    cross_validated_error: float | None = None
    image_hashes: tuple[str, ...] = ()  # `io.files.content_hash` of each training image


COINCIDING = 0.01  # pixels: such anchors are parted by as much, so that a frame can lie on them


@stored("model")
@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A scheme with all that was trained for it. `load_model` and `train_model` give one."""

    info: ModelInfo
    scheme: Scheme
    frame: Frame
    shape: ShapeModel
    pipelines: Mapping[str, Pipeline]
    confidence: Confidence
    appearance: Appearance | None = None
    finder: FaceReader | ObjectFinder | None = None  # a face model without one borrows `open68`'s
    eyes: Floats | None = None  # (2, 2) in the frame, for a face finder; None: on the anchors
    anchor_error: float = PLACED  # the standard deviation of given anchors, in frame pixels

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {self.scheme.size} points>"

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(name for name in METHODS if name in self.pipelines)

    @property
    def can_find(self) -> bool:
        """Whether `find_faces` can give anything."""
        return bool(self.finder) or self.scheme.face

    @property
    def has_taught_finder(self) -> bool:
        return self.finder is not None and self.finder.is_taught

    def allows_mirror_images(self, settings: FitSettings) -> bool:
        was_taught = self.finder is not None and self.finder.finds_mirror_images
        return self.scheme.is_handed and (settings.mirrored or was_taught)

    def confidence_of(self, pipeline: Pipeline) -> Confidence:
        return pipeline.confidence or self.confidence

    def check_method(self, method: str) -> None:
        if method not in self.pipelines:
            known = ", ".join(self.methods)
            raise WorkbenchError(f"the model {self.name} has no method {method!r}; it has {known}")

    def check_settings(self, settings: FitSettings) -> None:
        titles = stage_titles()
        own = [each.title for pipeline in self.pipelines.values() for each in pipeline.stages]
        known = {name.lower() for name in (*titles, *titles.values(), *own)}
        if unknown := sorted(name for name in settings.skip if name.lower() not in known):
            raise WorkbenchError(
                f"there is no stage {unknown[0]!r} to skip; the kinds are {', '.join(titles)}"
            )

    def fit(
        self,
        image: Array | Pyramid,
        anchors: ArrayLike | None = None,
        pins: Mapping[int, ArrayLike] | None = None,
        method: str = DEFAULT_METHOD,
        trace: bool = False,
        *,
        hidden: Iterable[int] = (),
        settings: FitSettings | None = None,
        mirrored: bool | None = None,
        previous: Estimate | None = None,
        anchor_error: float | None = None,
        responses: GivenMaps | ObjectMaps | None = None,
    ) -> Fit:
        """Fit one face from its two anchors.

        image: (rows, columns) or (rows, columns, 3) pixels, or a `Pyramid` of them.
        anchors: (2, 2), the left and the right one, each (x, y) in pixels.
        pins: (x, y) by point number. These points come back exactly as given.
        method: one of `methods`.
        trace: keep every step, with its maps. It never changes the result.
        hidden: the numbers of points whose image evidence is ignored.
        mirrored: whether the object is a mirror image of the examples. Where those are allowed
            and this does not tell, the more confident way wins.
        previous: in video, where the frame before expects the points, in pixels.
        anchor_error: the anchors' standard deviation, in pixels of the model's frame.
        responses: another network's maps, in place of the model's own: `ResponseMaps`, its
            `values` alone, or a table of its two arrays. With one face's, anchors may be left out.
        """
        pipeline = self.pipeline(method, on_responses=responses is not None)
        pyramid, settings, hidden = Pyramid.of(image), settings or FitSettings(), tuple(hidden)
        self.check_settings(settings)
        maps = None if responses is None else self._maps_at(responses, pyramid, anchors)
        if maps and mirrored is None:
            mirrored = self.scheme.is_handed and maps.show_mirror_image(self.shape.mean)
        if mirrored is None and self.allows_mirror_images(settings):
            fit = partial(
                self.fit,
                pyramid,
                anchors,
                pins,
                method,
                trace,
                hidden=hidden,
                settings=settings,
                previous=previous,
                anchor_error=anchor_error,
            )
            return max(fit(mirrored=False), fit(mirrored=True), key=lambda each: each.confidence)
        if maps and anchors is None:
            anchors = self._anchors_in(maps, pyramid, settings, bool(mirrored))
        pair = numbers(anchors)
        if fault := self.anchor_fault(pair, pyramid, pipeline, maps):
            raise WorkbenchError(fault)
        held = {self._index(key): checked_pin(key, at) for key, at in (pins or {}).items()}
        features = self.features(pyramid, pair, bool(mirrored))
        context = self.context(features, held, hidden, settings, anchor_error, previous)
        context = pipeline.framed(replace(context, responses=maps))
        steps: list[Step] | None = [] if trace else None
        estimate, to_image = pipeline.run(context, steps), context.features.to_image

        confidence = self.confidence_of(pipeline)
        errors, presence = confidence.stated(context, estimate)
        errors *= pipeline.error_scale
        points = to_image(estimate.points)
        for index, position in held.items():
            points[index], errors[index] = position, 0
        if steps is not None:
            steps.append(plain_step("result", points.copy()))
        chance = presence * confidence.chance_of_success(errors, estimate.familiarity)
        traced = tuple(steps) if steps else None
        return Fit(points, pair, errors * to_image.scale, chance, traced, bool(mirrored), presence)

    def anchor_fault(
        self, anchors: Floats, pyramid: Pyramid, pipeline: Pipeline, maps: ObjectMaps | None = None
    ) -> str | None:
        """As the function of that name; but where a profile is seen, its eyes may coincide."""
        fault = anchor_fault(anchors, pyramid)
        if fault and pipeline.takes_profiles and not anchor_fault(anchors, pyramid, 0):
            context = self.context(self.features(pyramid, anchors), {}, (), FitSettings())
            return anchor_fault(
                pipeline.framed(replace(context, responses=maps)).features.anchors, pyramid
            )
        return fault

    def refined_anchors(self, context: FitContext) -> Floats:
        """Those of a first fit from rough ones, since the final fit holds its anchors."""
        pipeline = self._on_outside_maps if context.responses else self.pipelines[DEFAULT_METHOD]
        context = pipeline.framed(context)
        return context.features.to_image(self.scheme.anchors_of(pipeline.run(context).points))

    def pipeline(self, method: str, on_responses: bool = False) -> Pipeline:
        """With `on_responses`, for another network's maps."""
        self.check_method(method)
        if on_responses and method not in OUTSIDE_METHODS:
            raise WorkbenchError(f"response maps are for combined and hough, and not for {method}")
        return self._on_outside_maps if on_responses else self.pipelines[method]

    def _maps_at(
        self, responses: GivenMaps | ObjectMaps, pyramid: Pyramid, anchors: ArrayLike | None
    ) -> ObjectMaps:
        if isinstance(responses, ObjectMaps):
            return responses
        maps, size = ResponseMaps.of(responses, self.scheme.size), pyramid.image.shape
        if len(objects := maps.objects(size)) == 1:
            return objects[0]
        if anchors is None:
            raise WorkbenchError(
                f"the response maps are of {len(objects)} faces: give anchors, or call find_faces"
            )
        if fault := anchor_fault(pair := numbers(anchors), pyramid, least=0):
            raise WorkbenchError(fault)
        return maps.nearest(size, Similarity.between(self.frame.anchors, pair)(self.shape.mean))

    def _anchors_in(
        self, maps: ObjectMaps, pyramid: Pyramid, settings: FitSettings, mirrored: bool
    ) -> Floats:
        if (laid := maps.laid_over(self.shape.mean, mirrored)) is None:
            raise WorkbenchError("fewer than two response maps have a peak, so anchors are needed")
        if fault := anchor_fault(rough := self.scheme.anchors_of(laid), pyramid):
            raise WorkbenchError(f"by the response maps, {fault}")
        context = self.context(
            self.features(pyramid, rough, mirrored), {}, (), settings, UNMEASURED
        )
        return self.refined_anchors(replace(context, responses=maps))

    @cached_property
    def _on_outside_maps(self) -> Pipeline:
        stages = (each.stage for pipeline in self.pipelines.values() for each in pipeline.stages)
        if not (priors := next(filter(None, (each.priors for each in stages)), None)):
            raise WorkbenchError(f"the model {self.name} has no votes to fuse response maps with")
        usual = self.pipelines[DEFAULT_METHOD]
        return on_outside_maps(usual, self.confidence_of(usual), self.scheme, *priors)

    def features(self, pyramid: Pyramid, anchors: Floats, mirrored: bool = False) -> Features:
        """Of the frame on (2, 2) anchors; kept for the next fit."""
        if lengths(anchors[1] - anchors[0]) < COINCIDING:
            anchors = anchors + COINCIDING * np.array([[-1, 0], [1, 0]])
        return pyramid.remember(
            (self.frame, anchors.tobytes(), mirrored),
            lambda photo: Features(photo, self.frame, anchors, mirrored),
        )

    def context(
        self,
        features: Features,
        pins: Mapping[int, Floats],
        hidden: Iterable[int],
        settings: FitSettings,
        anchor_error: float | None = None,
        previous: Estimate | None = None,
    ) -> FitContext:
        """What the stages need, with pins and `previous` taken from the image into the frame."""
        to_frame, error = features.to_image.inverse, anchor_error or self.anchor_error
        in_frame = {index: to_frame(pins[index]) for index in sorted(pins)}
        measured = Measurements.of(self.scheme, self.frame.anchors, in_frame, error)
        ignored = np.zeros(self.scheme.size, bool)
        ignored[[self._index(index) for index in hidden]] = True
        previous = previous and previous.moved(to_frame)
        return FitContext(features, measured, ignored, settings, True, previous, error)

    def _index(self, index: object) -> int:
        if not isinstance(index, Integral) or not 0 <= int(index) < self.scheme.size:
            raise WorkbenchError(
                f"there is no point {index!r}: they are 0 to {self.scheme.size - 1}"
            )
        return int(index)
