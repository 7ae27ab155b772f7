"""Writes taught.npz and its fits: a model of format 3 on a made-up trunk."""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import workbench
from tests.golden.test_golden import HERE, SCHEME, fit_of
from tests.made_up_trunk import write_trunk
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.measure import Measure
from workbench.io.models.trunk import read_trunk
from workbench.training.trainer import TrainingOptions, train_model

first = json.loads((HERE / "fits.json").read_text())[0]
measures = {"span": Measure("distance", ((0,), (1, 2)))}
scheme = replace(SCHEME, face=False, object="mask", sliding=(7,), measures=measures)
face = Face.of(first["points"], Source.IMPORT, Status.EDITED)
with TemporaryDirectory() as folder:
    options = TrainingOptions("taught", trunk=read_trunk(write_trunk(Path(folder))))
model = train_model(LabelSet(scheme, (LabelledImage(HERE / "face.jpg", (face,)),)), options)
combined = model.pipelines["combined"]
pipelines = {"combined": replace(combined, stages=combined.stages[:2])}
workbench.save_model(replace(model, pipelines=pipelines, appearance=None), HERE / "taught.npz")

cases = []
for call in ({"anchors": first["call"]["anchors"]}, None):
    fit = fit_of(workbench.load_model(HERE / "taught.npz"), call)
    result = {key: getattr(fit, key).round(4).tolist() for key in ("points", "uncertainty")}
    cases.append({"model": "taught", "call": call, "confidence": fit.confidence, **result})
(HERE / "taught.json").write_text(json.dumps(cases))
