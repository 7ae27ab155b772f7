"""Writes measured-N.lmproj. Run by 0.1.0 it gives format 1, and by 0.2.0 format 2."""

import sys
from dataclasses import replace
from pathlib import Path

from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.io.formats import write_labels
from workbench.io.schemes import load_scheme, typical_shape

HERE, FORMAT = Path(__file__).resolve().parent, sys.argv[1]
scheme, points = load_scheme("ibug68"), typical_shape("ibug68") + 200
points[[37, 38]] = points[[41, 40]]  # The eye on the image's left is closed.
face = Face.of(points, Source.IMPORT, Status.EDITED)
if FORMAT == "2":
    from workbench.analysis.known_distance import scaled_by
    from workbench.analysis.measures import measures_of
    from workbench.core.measure import Measure
    from workbench.core.scale import Scale

    own = {"wink": Measure("ratio", terms=("left_eye_opening", "right_eye_opening"))}
    scheme = replace(scheme, measures={**measures_of(scheme), **own})
    face = scaled_by(face, scheme, "left_eye_width", Scale(30, "mm"))
labels = LabelSet(scheme, (LabelledImage(HERE / "face.jpg", (face,)),))
write_labels(labels, HERE / f"measured-{FORMAT}.lmproj")
