import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.evaluation.made_up import changed, imported, leaves, points_of
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet, Source, Status
from workbench.core.settings import FitSettings
from workbench.evaluation.runner import Trial, evaluate
from workbench.evaluation.summary import BY_ANCHORS, BY_CORNERS, IN_PIXELS, Metric, sections_of
from workbench.evaluation.truth import truth_of
from workbench.evaluation.wording import remarks
from workbench.io.files import content_hash
from workbench.io.images import read_image


def first(labels, count):
    return LabelSet(labels.scheme, labels.images[:count])


def figures(section):
    return {(key.name, key.unit): each.value for key, each in section.summaries[0].measures.items()}


def test_a_run_holds_what_the_model_gives(model, labels):
    settings, shares = FitSettings(shape_limit=0.5), []
    trials = [Trial(), Trial("hough", settings=settings)]
    runs = evaluate(model, first(labels, 2), trials, lambda _, share: shares.append(share)).runs
    image, anchors = read_image(labels.images[1].path), runs[0].truth.anchors[1]
    for run, trial in zip(runs, trials, strict=True):
        fit = model.fit(image, anchors, method=trial.method, trace=True, settings=trial.settings)
        assert run.points[1] == pytest.approx(fit.points)
        assert run.uncertainty[1] == pytest.approx(fit.uncertainty)
        assert run.confidence[1] == pytest.approx(fit.confidence)
        last_of_each = {step.title: step.points for step in fit.trace}
        assert list(run.stages) == list(last_of_each)
        for title, points in last_of_each.items():
            assert run.stages[title][1] == pytest.approx(points, abs=1e-3)
    assert shares == [0.5, 1]


def test_every_figure_against_plain_arithmetic(model, labels):
    evaluation = evaluate(model, first(labels, 3))
    [section] = sections_of(evaluation)
    true = np.array([points_of(labels, index) for index in range(3)])
    off = np.linalg.norm(evaluation.runs[0].points - true, axis=2)
    eyes = np.linalg.norm(true[:, 36:42].mean(1) - true[:, 42:48].mean(1), axis=1) / 100
    corners = np.linalg.norm(true[:, 36] - true[:, 45], axis=1) / 100
    expected = {
        ("Mean error", BY_ANCHORS): np.mean(off.mean(1) / eyes),
        ("Median error", BY_ANCHORS): np.median(off.mean(1) / eyes),
        ("Mean error", BY_CORNERS): np.mean(off.mean(1) / corners),
        ("Mean error", IN_PIXELS): off.mean(),
        ("RMS error", IN_PIXELS): np.sqrt((off**2).mean(1)).mean(),
        ("Inner points", BY_ANCHORS): np.mean(off[:, 17:].mean(1) / eyes),
        ("Outer points", BY_ANCHORS): np.mean(off[:, :17].mean(1) / eyes),
    }
    assert {key: figures(section)[key] for key in expected} == pytest.approx(expected)
    summary = section.summaries[0]
    start, *_, end = summary.stage_errors.values()
    assert start > end == pytest.approx(expected["Mean error", BY_ANCHORS], abs=1e-3)
    assert summary.point_errors == pytest.approx((off / eyes[:, None]).mean(0))
    assert 0 < summary.measures[Metric("me17", BY_ANCHORS)].value < 4


def test_anchors_are_displaced_by_exactly_the_given_pixels(model, labels):
    trials = [Trial(displacement=3), Trial(displacement=3), Trial(displacement=3, seed=1)]
    one, again, other = evaluate(model, first(labels, 2), trials, stages=False).runs
    assert np.linalg.norm(one.anchors - one.truth.anchors, axis=2) == pytest.approx(3)
    assert np.array_equal(one.anchors, again.anchors)
    assert not np.allclose(one.anchors, other.anchors)
    assert one.stages == {}


def test_faces_not_found_are_failures_with_a_reason(model, labels, tmp_path):
    Image.new("L", (320, 310), 128).save(tmp_path / "blank.png")
    spoilt = changed(first(labels, 4), 1, tmp_path / "blank.png")
    spoilt = changed(spoilt, 2, points=points_of(labels, 2) + 30)
    spoilt = changed(spoilt, 3, tmp_path / "absent.png")
    evaluation = evaluate(model, spoilt, [Trial(automatic=True)])
    [run], [section] = evaluation.runs, sections_of(evaluation)
    assert run.misses == {
        1: "no face was found",
        2: "no fit is within 25",
        3: "the image cannot be read",
    }
    assert run.other_faces == 1
    assert figures(section)["Not found", ""] == 3
    assert figures(section)["Failures above 8", "% of faces"] == 75
    assert figures(section)["Mean error", BY_ANCHORS] == run.errors[0]
    assert section.summaries[0].worst(4) == [1, 2, 3, 0]
    assert "absent.png" in evaluation.unreadable[0]


def test_each_face_of_a_photo_gets_its_own_fit(model, labels, tmp_path):
    pair = np.hstack([read_image(image.path) for image in labels.images[:2]])
    Image.fromarray(pair).save(tmp_path / "pair.png")
    faces = imported(points_of(labels, 1) + np.array([320, 0])), imported(points_of(labels, 0))
    both = LabelSet(labels.scheme, (LabelledImage(tmp_path / "pair.png", faces),))
    [run] = evaluate(model, both, [Trial(automatic=True)]).runs
    assert (run.errors < 6).all()
    assert run.truth.faces[1].title == "pair.png, no. 2"


def test_labels_off_the_image_fail_alone(model, labels):
    [run] = evaluate(model, changed(first(labels, 2), 0, points=points_of(labels, 0) + 999)).runs
    assert run.found.tolist() == [False, True]


def test_training_photos_are_known_by_content_and_reported_apart(model, labels, tmp_path):
    hashes = (content_hash(labels.images[0].path),)
    trained = replace(model, info=replace(model.info, image_hashes=hashes))
    renamed = shutil.copy(labels.images[0].path, tmp_path / "renamed.png")
    evaluation = evaluate(trained, changed(first(labels, 3), 0, renamed))
    unseen, seen = sections_of(evaluation)
    errors = evaluation.runs[0].errors
    assert (unseen.trained, seen.trained) == (False, True)
    assert figures(unseen)["Mean error", BY_ANCHORS] == pytest.approx(errors[1:].mean())
    assert figures(seen)["Mean error", BY_ANCHORS] == errors[0]
    assert "trained on 1 of these" in remarks(evaluation)[0]


def test_a_models_points_are_no_truth_until_approved(model, labels):
    by_model = np.full(68, Source.MODEL, np.uint8)
    mixed = changed(first(labels, 2), 0, sources=by_model, status=Status.FITTED)
    evaluation = evaluate(model, changed(mixed, 1, sources=by_model, status=Status.APPROVED))
    assert [face.path for face in evaluation.truth.faces] == [labels.images[1].path]
    assert remarks(evaluation)[0].startswith("1 face left out: a model placed")
    with pytest.raises(WorkbenchError, match="no face has approved or imported labels"):
        evaluate(model, first(mixed, 1))


def test_true_anchors_come_from_the_points_even_with_one_missing(model, labels):
    points = points_of(labels, 0)
    anchors = labels.scheme.anchors_of(points)
    points[36] = np.nan
    truth = truth_of(changed(labels, 0, points=points, anchors=anchors + 20), model)
    assert truth.anchors[0] == pytest.approx(anchors, abs=0.7)


def test_impossible_requests_are_named(model, labels, tmp_path):
    with pytest.raises(WorkbenchError, match=r"8 points a face.*68"):
        evaluate(model, leaves(tmp_path, 1))
    with pytest.raises(WorkbenchError, match="no method 'magic'"):
        evaluate(model, labels, [Trial("magic")])
