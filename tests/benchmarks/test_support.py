from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.corrections import CORRECTIONS, corrected
from benchmarks.papers.claims import claim_row
from benchmarks.support.cache import Training, train_all
from benchmarks.support.datasets import drawn
from benchmarks.support.scoring import confidence_area
from benchmarks.support.tables import Goal, figure, found_share, mean_error
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme


def labels_of(count, folder=Path()):
    random = np.random.default_rng(0)
    shape = np.array([[20, 20], [44, 20], [32, 44]])
    faces = (
        Face.of(shape + random.normal(size=(3, 2)), Source.IMPORT, Status.APPROVED)
        for _ in range(count)
    )
    images = (
        LabelledImage(folder / f"{index}.png", (replace(face, subject=str(index // 3)),))
        for index, face in enumerate(faces)
    )
    return LabelSet(Scheme("dots", Scheme.numbered(3), ((0,), (1,))), tuple(images))


def test_a_draw_is_of_different_people():
    labels = labels_of(30)
    draws = [[face.subject for _, face in drawn(labels, 8, seed).faces()] for seed in (0, 0, 1)]
    assert all(len(set(people)) == 8 for people in draws)
    assert draws[0] == draws[1] != draws[2]


def test_a_kept_model_is_for_its_own_faces_and_recipe(tmp_path, monkeypatch):
    pytest.importorskip("dlib")
    import cv2

    from benchmarks.contestants.dlib_trees import DlibTrees

    labels = labels_of(3, tmp_path)
    for image in labels.images:
        cv2.imwrite(
            str(image.path), np.random.default_rng(0).integers(256, size=(64, 64), dtype="B")
        )
    training = Training(DlibTrees(), labels, tmp_path)
    assert not training.is_current
    train_all([training])
    assert training.is_current
    assert training.record.model_bytes == (training.folder / "predictor.dat").stat().st_size
    assert not replace(training, labels=labels_of(2, tmp_path)).is_current
    monkeypatch.setattr(DlibTrees, "spec", lambda *_: "other settings")
    assert not training.is_current


def test_a_face_without_a_fit_is_never_dropped():
    errors = np.array([1, 3, np.nan, 2])
    assert mean_error(errors[:2], Goal(5)) == "2.00 (at most 5: met)"
    assert mean_error(errors, Goal(5)) == "2.00, and 1 not fitted (at most 5: **missed**)"
    assert found_share(errors) == "75.0%"
    assert "missed" in figure(np.nan, Goal(5))


def test_confidence_area_is_that_of_scikit_learn():
    random = np.random.default_rng(0)
    errors = random.uniform(0, 12, 200)
    confidence = np.round(random.normal(-errors, 4))  # with ties
    expected = roc_auc_score(errors <= 8, confidence)
    with_a_miss = np.append(errors, np.nan), np.append(confidence, np.nan)
    assert confidence_area(*with_a_miss) == pytest.approx(expected)
    assert np.isnan(confidence_area(errors / 2, confidence))


def test_the_user_corrects_the_worst_point_first_and_none_twice():
    true = np.zeros((20, 2))
    start = np.column_stack([np.arange(20.0), np.zeros(20)])
    history = corrected(start, true, true + 50, None)
    for count in range(CORRECTIONS + 1):
        assert np.flatnonzero(history[count, :, 1]).tolist() == list(range(20 - count, 20))


def test_each_refit_gets_all_pins_so_far():
    true, seen = np.zeros((20, 2)), []

    def refit(pins):
        seen.append(list(pins))
        return np.column_stack([np.arange(20.0, 0, -1), np.zeros(20)])

    corrected(np.column_stack([np.arange(20.0), np.zeros(20)]), true, true, refit)
    assert seen[:3] == [[19], [19, 0], [19, 0, 1]]


def test_a_tie_does_not_bear_out_a_claim():
    row = claim_row("paper", "error", {"a": 2, "b": 2, "c": 3}, "a", ["b", "c"])
    assert row["Order, best first"] == "a = b < c"
    assert row["Outcome"] == "**differs**: it does not beat b"
    assert claim_row("paper", "error", {"a": 1, "b": 2}, "a", ["b"])["Outcome"] == "agrees"
