"""Writes bundled.json. Run it when the bundled models are rebuilt, and at no other time."""

import json
from pathlib import Path

import workbench

HERE = Path(__file__).resolve().parent
image, cases = workbench.read_image(HERE / "face.jpg"), []
for name in ("ibug68", "frl189"):
    model = workbench.load_model(name)
    (found,) = workbench.find_faces(image, model)
    anchors, pins = (found.anchors + 1).round(1).tolist(), {8: (found.points[8] + 3).tolist()}
    for settings in ({}, {"quick": True}):
        fit = model.fit(
            image, anchors, pins, hidden=[2], settings=workbench.FitSettings(**settings)
        )
        call = {"anchors": anchors, "pins": [*pins.items()], "hidden": [2], "settings": settings}
        result = {key: getattr(fit, key).round(3).tolist() for key in ("points", "uncertainty")}
        cases.append({"model": name, "call": call, "confidence": fit.confidence, **result})
(HERE / "bundled.json").write_text(json.dumps(cases))
