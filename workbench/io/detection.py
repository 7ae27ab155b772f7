"""Finds and fits every face of a photo."""

import math

from workbench.core.arrays import Array
from workbench.core.fitting.detection import Candidate, finder_of, fit_candidate, refine_candidate
from workbench.core.fitting.fit import Fit
from workbench.core.model import Model
from workbench.core.pyramid import Pyramid
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.io.face_boxes import Box, Scan

# The narrowest face that is looked for: in pixels, and as a share of the photo's mean side.
SMALLEST_PIXELS, SMALLEST_SHARE = 36, 1 / 80
# Smaller and tilted faces are looked for down to this share of the narrowest one found.
ALIKE_SHARE = 0.6
TILTED = Scan(angles=(-30, 30))
# Tried in turn while nothing is found, each down to its share of the photo's mean side.
FURTHER_SCANS = (
    (Scan(angles=(-25, 25, -45, 45)), 1 / 16),
    (Scan(angles=(0, -15, 15), size_step=1.1, evened=True, thorough=True), 1 / 10),
    (Scan(angles=(0, -20, 20), cascade="frontalface_default", size_step=1.1, thorough=True), 1 / 8),
)
SMALLEST_FURTHER_PIXELS, MOST_FURTHER_BOXES = 24, 12
# The judge's odds of a face, times the number of windows that agreed on the box, must reach this.
LEAST_ODDS, MOST_SUPPORT = 12.0, 16


def _is_face(candidate: Candidate, box: Box) -> bool:
    return candidate.presence * min(box.support, MOST_SUPPORT) >= LEAST_ODDS * (
        1 - candidate.presence
    )


def _candidates(pyramid: Pyramid, finder: Model) -> list[Candidate]:
    found: list[Candidate] = []
    widths: list[float] = []
    if (locator := finder.locator) is None:
        return found

    def examine(boxes: list[Box]) -> None:
        for box in boxes:
            if any(known.covers(box.centre) for known in found):
                continue
            new = refine_candidate(finder, pyramid, box.place(locator.box_anchors))
            if new and _is_face(new, box) and not any(map(new.is_same_face, found)):
                found.append(new)
                widths.append(box.width)

    side = math.sqrt(math.prod(pyramid.image.shape[:2]))
    smallest = max(SMALLEST_PIXELS, SMALLEST_SHARE * side)
    examine(Scan().boxes(pyramid, smallest))
    if found:
        alike = ALIKE_SHARE * min(widths)
        if alike < smallest:
            examine(Scan(size_step=1.1).boxes(pyramid, max(alike, SMALLEST_FURTHER_PIXELS)))
        examine(TILTED.boxes(pyramid, max(alike, smallest)))
    for scan, share in FURTHER_SCANS:
        if found:
            break
        least = (
            max(SMALLEST_FURTHER_PIXELS, share * side)
            if scan.thorough
            else max(smallest, share * side)
        )
        examine(scan.boxes(pyramid, least)[:MOST_FURTHER_BOXES])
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
        fit_candidate(model, pyramid, candidate, method, settings)
        for candidate in _candidates(pyramid, finder_of(model))
    )
    return sorted(filter(None, fits), key=lambda fit: -fit.confidence)
