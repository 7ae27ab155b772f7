from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import workbench
from workbench.batch.fitter import Fitter
from workbench.core.fitting.fit import Fit, Maps, Role, Step, StepDetails
from workbench.core.labels import LabelledImage, LabelSet
from workbench.explanation.disagreement import survey
from workbench.explanation.maps import from_cells, of_points, peaks
from workbench.explanation.mesh import on_mesh
from workbench.explanation.stages import step_with
from workbench.explanation.vote import vote_effect

INFERNO_TOP = (0.988362, 0.998364, 0.644924)
SIDE = 32
GRID = np.array([[[2.0, 0, 100], [0, 2, 50]]])  # a cell is 2 pixels


def blob(x, y, width=1.0):
    rows, columns = np.indices((SIDE, SIDE))
    return np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * width**2))


def step(title, points, proposal=None, maps=None, arrays=None, role=Role.FINE):
    points = np.array(points, float)
    details = StepDetails(
        points if proposal is None else np.array(proposal, float), maps or {}, arrays or {}
    )
    return Step(
        "own", title, 0, points, np.ones(len(points)), lambda: details, role, tuple(maps or ())
    )


def voted(voting, response, fused):
    three = {"voting": voting, "response": response, "fused": fused}
    maps = {name: Maps(values[None], GRID, np.array([0])) for name, values in three.items()}
    return step("Voting", [[0, 0]], maps=maps)


def fit_of(start, *steps):
    trace = (
        step("Anchors", start, role=Role.START),
        *steps,
        step("Result", steps[-1].points, role=Role.RESULT),
    )
    return Fit(steps[-1].points, np.array([[0, 0], [50.0, 0]]), np.ones(len(start)), 1, trace)


def remarks(level):
    return workbench.explain(fit_of([[0, 0]], level), 0).remarks()


@pytest.fixture(scope="module")
def fit(model, portrait, heads):
    return model.fit(portrait, model.scheme.anchors_of(heads[0][1]), trace=True)


@pytest.mark.parametrize("place", [(9.3, 20.4), (0, 31), (15.5, 0)])
def test_a_peak_is_found_between_cells_and_at_the_rim(place):
    found = peaks(Maps(blob(*place, 2)[None], GRID))
    assert found[0] == pytest.approx(2 * np.array(place) + [100, 50], abs=0.05)


def test_a_stronger_false_peak_that_the_vote_rules_out():
    level = voted(blob(8, 8, 3), blob(8, 8) + 3 * blob(24, 20), blob(8, 8))
    effect = vote_effect(level, 0)
    assert (effect.ruled_out, effect.shift) == pytest.approx((0.75, 40), abs=1e-3)
    assert effect.rival.place == pytest.approx([148, 90])
    assert remarks(level) == [
        "The vote ruled out 75% of the response and moved the peak 40.0 px.",
        "The highest response lies 40 px away and was ruled out.",
    ]


def test_a_vote_that_was_not_applied_changed_nothing_and_the_rival_remains():
    response = blob(8, 8) + 0.5 * blob(24, 20)
    assert remarks(voted(blob(8, 8, 3), response, response)) == [
        "The vote changed nothing here.",
        "A rival peak, 50% as high, lies 40 px away and remains.",
    ]


def test_a_peak_that_a_pin_pulled_away_from_is_the_rival():
    effect = vote_effect(voted(blob(8, 8), blob(20, 8, 6), blob(8, 8)), 0)
    assert (effect.rival.height, effect.rival.distance, effect.rival.is_ruled_out) == (1, 24, True)


def test_the_aams_picture_is_laid_back_where_it_was_read(model, fit, portrait):
    """A picture of each cell's place in the photo must come out as each place itself."""
    aam = next(
        each.stage for each in model.pipelines["two-step"].stages if each.stage.kind == "aam"
    )
    traced = model.fit(portrait, fit.anchors, method="two-step", trace=True)
    arrays, warp = step_with(traced.trace, "residual").arrays, aam.scales[-1].appearance.warp
    points = np.linalg.lstsq(aam.mesh.vertices, arrays["mesh_points"])[0]
    picture = Maps(warp.picture((warp.weights @ points)[:, 1])[None], GRID)
    laid = on_mesh(picture, arrays["mesh_cells"], arrays["mesh_points"], arrays["mesh_triangles"])
    rows, columns = np.nonzero(np.isfinite(laid.values[0]))
    heights = from_cells(laid, np.column_stack([columns, rows]))[:, 1]
    assert len(rows) > laid.values.size / 2
    assert np.quantile(np.abs(laid.values[0, rows, columns] - heights), 0.9) < 0.3


def test_a_vote_that_only_sharpens_rules_nothing_out():
    effect = vote_effect(voted(blob(16, 16, 9), blob(16, 16, 2), blob(16, 16, 1)), 0)
    assert effect.ruled_out < 1e-6 and not effect.changed_nothing


def test_a_bumpy_ridge_and_a_flat_map_have_no_rival():
    ridge, vote = sum(blob(x, 16, 1.6) for x in range(4, 30, 4)), blob(16, 16, 9)
    assert vote_effect(voted(vote, ridge, ridge * vote), 0).rival is None
    assert vote_effect(voted(vote, np.ones((SIDE, SIDE)), vote), 0).rival is None


def test_each_stage_has_its_move_its_proposal_and_its_error():
    first = step("First", [[3, 4], [10, 1]], proposal=[[6, 8], [10, 1]])
    second = step("Second", first.points, [[3, 4], [10, 8]], arrays={"indices": np.array([1])})
    fit, truth = fit_of([[0, 0], [10, 0]], first, second), [[3, 5], [np.nan, np.nan]]

    def figures(point):
        stages = workbench.explain(fit, point, truth).stages
        return [(each.title, each.proposed, each.moved, each.error) for each in stages[1:]]

    assert figures(0) == [("First", 10, 5, 1), ("Second", None, 0, 1)]
    assert figures(1) == [("First", 1, 1, None), ("Second", 7, 0, None)]
    assert figures(None) == [("First", 5.5, 3, 1), ("Second", 7, 0, 1)]
    (only,) = workbench.disagreements(fit)
    assert (only.point, only.between, only.pixels, only.share) == (1, ("First", "Second"), 7, 0.14)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((68,), "no point 68"), ((-1,), "no point -1"), ((0, [[1, 2]]), "shape")],
)
def test_a_wrong_question_is_refused(fit, arguments, message):
    with pytest.raises(workbench.WorkbenchError, match=message):
        workbench.explain(fit, *arguments)


def test_a_real_fit_is_accounted_for_to_its_end(fit):
    account = workbench.explain(fit, 54, fit.points + np.array([3, 4]))
    assert account.stages[-1].error == pytest.approx(5)
    assert account.vote is not None
    gaps = [each.pixels for each in workbench.disagreements(fit)]
    assert len(gaps) == 68 and gaps == sorted(gaps, reverse=True)
    with pytest.raises(workbench.WorkbenchError, match="trace=True"):
        workbench.explain(replace(fit, trace=None), 0)


def test_the_survey_ranks_a_spoilt_face_first_and_names_a_missing_photo(
    model, fit, portrait, tmp_path
):
    spoilt, blocks = portrait.copy(), np.random.default_rng(0).integers(0, 255, (13, 22, 3))
    spoilt[125:190, 170:280] = blocks.repeat(5, 0).repeat(5, 1)
    for name, pixels in (("clean.png", portrait), ("spoilt.png", spoilt)):
        Image.fromarray(pixels).save(tmp_path / name)
    names = ("clean.png", "gone.png", "spoilt.png")
    images = tuple(LabelledImage(tmp_path / name, (fit.to_face(),)) for name in names)
    found = survey(Fitter(model), LabelSet(model.scheme, images))
    assert [face.title for face, _ in found.faces] == ["spoilt.png", "clean.png"]
    assert [face.title for face, _ in found.left_out] == ["gone.png"]


def test_the_figure_has_a_row_a_point_with_the_truth_at_its_place(fit, portrait, tmp_path):
    truth, names = fit.points + np.array([9, -4]), [f"$a_{{{n}<" for n in range(68)]
    figure = workbench.map_figure(portrait, fit, [8, 54], truth, names=names)
    level = [each for each in fit.trace if each.title == "Voting 1"][-1]
    assert len(figure.axes) == 6
    for axes, name in zip(figure.axes[3:], ("voting", "response", "fused"), strict=True):
        maps = of_points(level.maps[name], [54])
        assert from_cells(maps, axes.lines[1].get_xydata())[0] == pytest.approx(truth[54])
        assert (
            tuple(axes.images[1].get_array().reshape(-1, 4)[maps.values.argmax(), :3])
            == INFERNO_TOP
        )
    for ending, start in (("PNG", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")):
        workbench.save_figure(figure, path := tmp_path / f"figure.{ending}")
        assert path.read_bytes().startswith(start)
    assert "Point $a_{54<" in "".join(ElementTree.parse(path).getroot().itertext())
    with pytest.raises(workbench.WorkbenchError, match=r"\.png, \.svg or \.pdf"):
        workbench.save_figure(figure, tmp_path / "figure.jpg")


def test_a_figure_that_cannot_be_drawn_is_refused(model, fit, portrait):
    with pytest.raises(workbench.WorkbenchError, match="at most"):
        workbench.map_figure(portrait, fit, range(68))
    with pytest.raises(workbench.WorkbenchError, match="no voting"):
        workbench.map_figure(portrait, model.fit(portrait, fit.anchors, method="asm", trace=True))
