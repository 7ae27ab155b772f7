"""A trained model, and fitting it to one face."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Array, Floats
from workbench.core.errors import WorkbenchError
from workbench.core.features import Features, Frame
from workbench.core.fitting.confidence import ConfidenceModel
from workbench.core.fitting.fit import Fit, Step
from workbench.core.fitting.locator import Locator
from workbench.core.fitting.pipeline import Pipeline, plain_step
from workbench.core.fitting.stage import FitContext, stage_titles
from workbench.core.networks.finder import Finder
from workbench.core.networks.object_finder import ObjectFinder
from workbench.core.pyramid import Pyramid
from workbench.core.scheme import Scheme
from workbench.core.settings import DEFAULT_METHOD, METHODS, FitSettings
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import lengths
from workbench.core.shape.measurements import PLACED, Measurements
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


MIN_ANCHOR_DISTANCE = 2.0
FARTHEST_PIN = 1e7


@stored("model")
@dataclass(frozen=True, eq=False, repr=False)
class Model:
    info: ModelInfo
    scheme: Scheme
    frame: Frame
    shape: ShapeModel
    pipelines: Mapping[str, Pipeline]
    confidence: ConfidenceModel
    appearance: Appearance | None = None
    # Faces are found by its finder, by the cascades and its locator, or by the model it builds on.
    locator: Locator | None = None
    base: "Model | None" = None
    finder: Finder | ObjectFinder | None = None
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

    def allows_mirror_images(self, settings: FitSettings) -> bool:
        was_taught = isinstance(self.finder, ObjectFinder) and self.finder.poses.mirrored
        return self.scheme.is_handed and (settings.mirrored or was_taught)

    def confidence_of(self, pipeline: Pipeline) -> ConfidenceModel:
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
        anchors: ArrayLike,
        pins: Mapping[int, ArrayLike] | None = None,
        method: str = DEFAULT_METHOD,
        trace: bool = False,
        *,
        hidden: Iterable[int] = (),
        settings: FitSettings | None = None,
        mirrored: bool | None = None,
        previous: Estimate | None = None,
        anchor_error: float | None = None,
    ) -> Fit:
        """Fit one face from its left and right anchor, each (x, y).

        `pins` hold points at given places. The image around `hidden` points is ignored.
        Where mirror images are allowed and `mirrored` does not tell, the more confident way wins.
        In video, `previous` is one more voter: where the frame before expects the points.
        """
        self.check_method(method)
        pyramid, settings, hidden = Pyramid.of(image), settings or FitSettings(), tuple(hidden)
        self.check_settings(settings)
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
        pair = _checked_anchors(anchors, pyramid)
        held = {self._index(key): _checked_pin(key, at) for key, at in (pins or {}).items()}
        context = self.context(pyramid, pair, held, hidden, settings, anchor_error, bool(mirrored))
        steps: list[Step] | None = [] if trace else None
        pipeline, to_image = self.pipelines[method], context.features.to_image
        if previous:
            vote = Estimate(
                to_image.inverse(previous.points), previous.covariances / to_image.scale**2
            )
            context = replace(context, previous=vote)
        estimate = pipeline.run(context, steps)

        confidence = self.confidence_of(pipeline)
        errors, presence = confidence.assess(context.features, estimate, context.hidden)
        errors *= pipeline.error_scale
        points = to_image(estimate.points)
        for index, position in held.items():
            points[index], errors[index] = position, 0
        if steps is not None:
            steps.append(plain_step("result", points.copy()))
        chance = presence * confidence.chance_of_success(errors)
        traced = tuple(steps) if steps else None
        return Fit(points, pair, errors * to_image.scale, chance, traced, bool(mirrored), presence)

    def context(
        self,
        pyramid: Pyramid,
        anchors: Floats,
        pins: Mapping[int, Floats],
        hidden: Iterable[int],
        settings: FitSettings,
        anchor_error: float | None = None,
        mirrored: bool = False,
    ) -> FitContext:
        """What the stages need, with anchors and pins taken from the image into the frame."""
        features = pyramid.remember(
            (self.frame, anchors.tobytes(), mirrored),
            lambda photo: Features(photo, self.frame, anchors, mirrored),
        )
        to_frame = features.to_image.inverse
        in_frame = {index: to_frame(pins[index]) for index in sorted(pins)}
        measured = Measurements.of(
            self.scheme, self.frame.anchors, in_frame, anchor_error or self.anchor_error
        )
        ignored = np.zeros(self.scheme.size, bool)
        ignored[[self._index(index) for index in hidden]] = True
        return FitContext(features, measured, ignored, settings, keeps_maps=True)

    def _index(self, index: object) -> int:
        if not isinstance(index, Integral) or not 0 <= int(index) < self.scheme.size:
            raise WorkbenchError(
                f"there is no point {index!r}: they are 0 to {self.scheme.size - 1}"
            )
        return int(index)


def _numbers(value: ArrayLike) -> Floats:
    try:
        return np.array(value, dtype=np.float64)
    except (TypeError, ValueError):
        return np.empty(0)


def _checked_pin(index: int, position: ArrayLike) -> Floats:
    pin = _numbers(position)
    if pin.shape != (2,) or not (np.abs(pin) < FARTHEST_PIN).all():
        raise WorkbenchError(f"the pin of point {index} is not a position (x, y): {position!r}")
    return pin


def anchor_fault(anchors: Floats, pyramid: Pyramid) -> str | None:
    """Why these anchors cannot start a fit, if they cannot."""
    if anchors.shape != (2, 2) or not np.isfinite(anchors).all():
        return "the anchors are two positions (x, y), the left one first"
    if lengths(anchors[1] - anchors[0]) < MIN_ANCHOR_DISTANCE:
        return f"the anchors coincide: put them at least {MIN_ANCHOR_DISTANCE:g} pixels apart"
    rows, columns = pyramid.image.shape[:2]
    off = ((anchors < -0.5) | (anchors > [columns - 0.5, rows - 0.5])).any(axis=1)
    # One anchor may be just out of the picture, as for a face that the edge cuts in half.
    reach = lengths(anchors - np.clip(anchors, 0, [columns - 1, rows - 1])).max()
    if off.all() or reach > max(rows, columns) / 4:
        return f"the anchors lie off the image, which is {columns}×{rows} pixels"
    return None


def _checked_anchors(anchors: ArrayLike, pyramid: Pyramid) -> Floats:
    pair = _numbers(anchors)
    if fault := anchor_fault(pair, pyramid):
        raise WorkbenchError(fault)
    return pair
