"""Finds and fits every face of a photo."""

from collections.abc import Sequence

from workbench.core.arrays import Array
from workbench.core.fitting.detection import Candidate, distinct, finder_of, fit_candidate
from workbench.core.fitting.fit import Fit
from workbench.core.fitting.object_search import find_objects
from workbench.core.fitting.search import network_candidates
from workbench.core.model import Model
from workbench.core.networks.object_finder import ObjectFinder
from workbench.core.pyramid import Pyramid
from workbench.core.settings import DEFAULT_METHOD, FitSettings


def find_faces(
    image: Array | Pyramid,
    model: Model,
    method: str = DEFAULT_METHOD,
    settings: FitSettings | None = None,
    known: Sequence[Candidate] = (),
) -> list[Fit]:
    """A fit for each face, most confident first. A face is whatever object the model knows.

    Time is saved by passing over `known` faces, though they may come all the same.
    """
    model.check_method(method)
    pyramid, finder = Pyramid.of(image), finder_of(model)
    if isinstance(model.finder, ObjectFinder):
        fits = find_objects(pyramid, model, model.finder, method, settings or FitSettings())
        return sorted(fits, key=lambda fit: -fit.confidence)
    if finder.finder:
        candidates = network_candidates(pyramid, finder, known)
    else:
        from workbench.io.cascades import cascade_candidates  # OpenCV is slow to import

        candidates = iter(cascade_candidates(pyramid, finder))
    fitted = {each: fit_candidate(model, pyramid, each, method, settings) for each in candidates}
    return sorted(filter(None, map(fitted.get, distinct(fitted))), key=lambda fit: -fit.confidence)
