"""Finds and fits every face of a photo."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from workbench.core.arrays import Array
from workbench.core.fitting.detection import Detector, detect, search_step
from workbench.core.fitting.face_search import FaceDetector
from workbench.core.fitting.fit import Fit, Step
from workbench.core.fitting.object_search import ObjectDetector
from workbench.core.model import Model
from workbench.core.networks.object_finder import ObjectFinder
from workbench.core.networks.reader import FaceReader
from workbench.core.pyramid import Pyramid
from workbench.core.response_maps import GivenMaps, ResponseMaps
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.io.models.files import OPEN_MODEL, load_model

_DETECTORS: dict[type, Callable[..., Detector[Any]]] = {
    FaceReader: FaceDetector,
    ObjectFinder: ObjectDetector,
}


def _detector(model: Model, photo: Pyramid, method: str, settings: FitSettings) -> Detector[Any]:
    finder = model.finder or load_model(OPEN_MODEL).finder
    return _DETECTORS[type(finder)](model, finder, photo, method, settings)


def find_faces(
    image: Array | Pyramid,
    model: Model,
    method: str = DEFAULT_METHOD,
    settings: FitSettings | None = None,
    known: Sequence[Fit] = (),
    *,
    responses: GivenMaps | None = None,
) -> list[Fit]:
    """A fit for each face, most confident first. A face is whatever object the model knows.

    image: (rows, columns) or (rows, columns, 3) pixels, or a `Pyramid` of them.
    method: one of `model.methods`.
    known: fits of this image. Time is saved by passing over them, though they may come again.
    responses: another network's maps, as for `Model.fit`. The faces are then those of the maps.
    """
    model.check_method(method)
    photo, settings = Pyramid.of(image), settings or FitSettings()
    model.check_settings(settings)
    if responses is not None:
        objects = ResponseMaps.of(responses, model.scheme.size).objects(photo.image.shape)
        fit = partial(model.fit, photo, method=method, settings=settings)
        return sorted((fit(responses=each) for each in objects), key=lambda each: -each.confidence)
    return detect(_detector(model, photo, method, settings), known) if model.can_find else []


def finder_step(model: Model, photo: Pyramid, settings: FitSettings) -> Step | None:
    """The first search of a photo, to put before a trace."""
    if not model.can_find:
        return None
    return search_step(_detector(model, photo, DEFAULT_METHOD, settings), model.scheme.size)
