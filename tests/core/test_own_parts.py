"""A researcher's own stage is run, traced, skipped and saved like one of ours."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

import workbench
from workbench.core.fitting.fit import Role
from workbench.core.fitting.stage import Proposal, Stage
from workbench.core.stored import KINDS, stored

EYES = np.array([[203.5, 101.0], [246.5, 101.0]])


@stored("nudge")
@dataclass(frozen=True)
class Nudge(Stage):
    kind, title, role = "nudge", "Nudge", Role.VOTE
    down: float

    def run(self, context, estimate):
        points = estimate.points.copy()
        points[8, 1] += self.down
        yield Proposal(points)


@pytest.fixture(scope="module")
def nudged(model):
    method = model.pipelines["combined"]
    mine = replace(method.stages[2], title="Chin down", stage=Nudge(8.0))
    stages = (*method.stages, mine)
    return replace(model, pipelines={"combined": replace(method, stages=stages)}, appearance=None)


def test_it_is_saved_and_shown(nudged, model, portrait, tmp_path, monkeypatch):
    workbench.save_model(nudged, tmp_path / "mine.npz")
    fit = workbench.load_model(tmp_path / "mine.npz").fit(portrait, EYES, trace=True)

    step = fit.trace[-2]
    assert (step.stage, step.title, step.role) == ("nudge", "Chin down", Role.VOTE)
    assert step.map_names == tuple(step.maps) == ("voting",)
    assert (step.proposal - model.fit(portrait, EYES).points)[8] == pytest.approx([0, 8 * 43 / 64])

    monkeypatch.delitem(KINDS, "nudge")
    with pytest.raises(workbench.WorkbenchError, match=r"mine\.npz.*'nudge'.*install or import"):
        workbench.load_model(tmp_path / "mine.npz")


@pytest.mark.parametrize("name", ["nudge", "NUDGE", "chin down"])
def test_a_stage_is_skipped_by_its_kind_or_title(nudged, model, portrait, name):
    fit = nudged.fit(portrait, EYES, settings=workbench.FitSettings(skip={name}))
    assert np.array_equal(fit.points, model.fit(portrait, EYES).points)


def test_voting_can_be_skipped_and_an_unknown_stage_cannot(model, portrait):
    fit = model.fit(portrait, EYES, trace=True, settings=workbench.FitSettings(skip={"voting"}))
    assert "hough" not in {step.stage for step in fit.trace}
    with pytest.raises(workbench.WorkbenchError, match="no stage 'votes'"):
        model.fit(portrait, EYES, settings=workbench.FitSettings(skip={"votes"}))


@pytest.mark.parametrize("name", ["ibug68", "frl189"])
def test_every_step_declares_the_maps_that_it_has(name, portrait):
    model = workbench.load_model(name)
    for method in model.methods:
        for step in model.fit(portrait, EYES, method=method, trace=True).trace:
            assert set(step.map_names) == set(step.maps)
