"""Finds and fits every face of a photo."""

from workbench.core.arrays import Array
from workbench.core.fit import Fit
from workbench.core.model import Model
from workbench.core.pyramid import Pyramid
from workbench.core.search import Sighting, finder_of, fit_sighting, sight
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.io.face_boxes import searches


def _sightings(pyramid: Pyramid, finder: Model) -> list[Sighting]:
    found: list[Sighting] = []
    if finder.locator is None:
        return found
    for boxes in searches(pyramid):
        for box in boxes:
            if any(known.covers(box.centre) for known in found):
                continue
            new = sight(finder, pyramid, box.place(finder.locator.box_anchors))
            if new and not any(new.is_same_face(known) for known in found):
                found.append(new)
        if found:
            break
    return found


def find_faces(
    image: Array | Pyramid,
    model: Model,
    method: str = DEFAULT_METHOD,
    settings: FitSettings | None = None,
) -> list[Fit]:
    """A fit for each face, most confident first. Objects that are not faces are never found."""
    model.check_method(method)
    pyramid = Pyramid.of(image)
    fits = (
        fit_sighting(model, pyramid, sighting, method, settings)
        for sighting in _sightings(pyramid, finder_of(model))
    )
    return sorted(filter(None, fits), key=lambda fit: -fit.confidence)
