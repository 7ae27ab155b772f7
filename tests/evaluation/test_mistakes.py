from dataclasses import replace

import numpy as np
import pytest

import workbench
from tests.conftest import ROOT
from tests.evaluation.made_up import changed, imported, leaves, points_of
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet, Status
from workbench.core.scheme import Scheme
from workbench.evaluation.mistakes.departures import DepartureModel
from workbench.evaluation.mistakes.diagnosis import Kind
from workbench.evaluation.mistakes.finder import find_mistakes
from workbench.io.formats import read_labels

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def leaf_set(tmp_path_factory):
    return leaves(tmp_path_factory.mktemp("leaves"), 14)


def exchanged(points, first, second):
    points[[*first, *second]] = points[[*second, *first]]
    return points


def moved(points, index, by):
    points[index] += by
    return points


def likely(labels, model=None):
    """The first reason for each face that is likely wrong, by the number of its image."""
    paths = [image.path for image in labels.images]
    findings = find_mistakes(labels, model).findings
    assert [each.score for each in findings] == sorted(each.score for each in findings)[::-1]
    return {paths.index(each.face.path): each.reasons[0] for each in findings if each.likely}


def test_correct_labels_raise_no_alarm(labels, leaf_set, model):
    assert likely(labels, model) == likely(leaf_set) == {}


@pytest.mark.parametrize("with_model", [True, False])
def test_each_kind_of_mistake_is_named(labels, model, with_model):
    spoilt = changed(labels, 0, points=points_of(labels, 0)[list(labels.scheme.mirror)])
    spoilt = changed(spoilt, 2, points=exchanged(points_of(labels, 2), [4], [5]))
    spoilt = changed(spoilt, 3, points=moved(points_of(labels, 3), 36, [-20, 0]))
    spoilt = changed(spoilt, 5, points=points_of(labels, 6))
    found = likely(spoilt, model if with_model else None)
    assert {index: (reason.kind, reason.points) for index, reason in found.items()} == {
        0: (Kind.SWAPPED, ()),
        2: (Kind.ORDER, (4, 5)),
        3: (Kind.FAR, (36,)),
        5: (Kind.OTHER_PHOTO, ()),
    }
    assert found[2].text == "points 4 and 5 are out of order on jaw"
    assert float(found[3].text.split()[3]) == pytest.approx(20, abs=2)


def test_whole_contours_swapped_reversed_or_begun_elsewhere(labels):
    spoilt = changed(
        labels, 0, points=exchanged(points_of(labels, 0), range(17, 22), range(26, 21, -1))
    )
    spoilt = changed(spoilt, 1, points=exchanged(points_of(labels, 1), [1, 2], [4, 3]))
    rolled = points_of(labels, 2)
    rolled[48:60] = np.roll(rolled[48:60], 1, axis=0)
    found = likely(changed(spoilt, 2, points=rolled))
    assert {index: reason.text for index, reason in found.items()} == {
        0: "left and right are swapped on left_brow and right_brow",
        1: "points 1, 2, 3 and 4 are out of order on jaw",
        2: "the points of outer_lips are out of order",
    }


def test_objects_need_no_model(leaf_set, model):
    spoilt = changed(leaf_set, 1, points=exchanged(points_of(leaf_set, 1), [6], [7]))
    spoilt = changed(spoilt, 4, points=moved(points_of(leaf_set, 4), 2, [20, 15]))
    spoilt = changed(spoilt, 7, points=points_of(leaf_set, 8))
    spoilt = changed(spoilt, 9, points=points_of(leaf_set, 9) * [-1, 1] + [240, 0])
    found = likely(spoilt, model)
    assert {index: reason.kind for index, reason in found.items()} == {
        1: Kind.ORDER,
        4: Kind.FAR,
        7: Kind.OTHER_PHOTO,
        9: Kind.SWAPPED,
    }
    assert found[1].text == "points spot and scar are out of order"


def test_another_face_scheme_borrows_the_bundled_model(labels, model):
    """Three photos are too few to compare, so only the model can tell. There are no anchors."""
    kept = [0, 4, 8, 12, 16, 19, 24, 30, 48, 54, 57]
    images = [LabelledImage(im.path, (imported(im.faces[0].points[kept]),)) for im in labels.images]
    own = LabelSet(Scheme("own", Scheme.numbered(len(kept))), tuple(images[:3]))
    spoilt = changed(own, 1, points=points_of(own, 1) + np.array([30, 35]))
    assert find_mistakes(spoilt, model).model_name == model.name
    assert {index: why.kind for index, why in likely(spoilt, model).items()} == {
        1: Kind.OTHER_PHOTO
    }
    assert likely(spoilt) == {}


def test_a_single_face_is_checked_against_the_model(labels, model):
    one = LabelSet(labels.scheme, labels.images[:1])
    assert likely(one, model) == likely(one) == {}
    spoilt = changed(one, 0, points=moved(points_of(one, 0), 30, [25, 0]))
    assert likely(spoilt, model)[0].points == (30,)


def test_missing_points_and_photos_are_no_mistakes(leaf_set, tmp_path):
    gappy = leaf_set
    for index in range(14):
        gappy = changed(gappy, index, points=moved(points_of(gappy, index), [index % 7, 7], np.nan))
    gappy = changed(gappy, 0, points=np.full((8, 2), np.nan))
    gappy = changed(gappy, 1, tmp_path / "absent.png")
    gappy = changed(gappy, 2, points=moved(points_of(gappy, 2), 4, 30))
    review = find_mistakes(gappy, None)
    assert (review.unchecked, len(review.unreadable), len(review.findings)) == (1, 1, 13)
    assert {index: reason.points for index, reason in likely(gappy).items()} == {2: (4,)}
    with pytest.raises(WorkbenchError, match="no face has 3 or more points"):
        find_mistakes(replace(gappy, images=gappy.images[:1]), None)


def test_a_models_fits_are_checked_only_where_there_is_nothing_else(leaf_set):
    fitted = leaf_set
    for index in range(13):
        fitted = changed(fitted, index, status=Status.FITTED)
    assert find_mistakes(fitted, None).unchecked == 13
    assert find_mistakes(changed(fitted, 13, status=Status.FITTED), None).unchecked == 0


def test_labels_in_a_heap_or_off_the_photo(labels, model):
    spoilt = changed(labels, 0, points=np.zeros((68, 2)))
    found = likely(changed(spoilt, 1, points=points_of(labels, 1) + 2000), model)
    assert set(found) == {0, 1}
    assert "off the photo" in found[1].text


def test_the_spread_against_textbook_conditioning():
    random = np.random.default_rng(0)
    root, points = random.normal(size=(10, 10)), random.normal(size=(5, 2))
    covariance = root @ root.T + np.eye(10)
    spread, flat = DepartureModel(np.zeros((5, 2)), np.linalg.inv(covariance)), points.ravel()
    likeliest = covariance[:2, 2:] @ np.linalg.solve(covariance[2:, 2:], flat[2:])
    pull = spread.pull(points)
    assert points[0] - spread.strays(pull)[0] == pytest.approx(likeliest)
    assert spread.completed(moved(points.copy(), 0, np.nan))[0] == pytest.approx(likeliest)
    after = moved(points.copy(), [1, 3], [0.5, -2]).ravel()
    assert spread.gain(pull, np.array([1, 3]), np.array([[0.5, -2]] * 2)) == pytest.approx(
        flat @ spread.precision @ flat - after @ spread.precision @ after
    )


def test_real_wings(real_data):
    wings = read_labels(real_data / "flywings" / "train.csv")
    spoilt = changed(wings, 3, points=exchanged(points_of(wings, 3), [8], [9]))
    found = likely(changed(spoilt, 20, points=points_of(wings, 5)))
    assert {index: why.kind for index, why in found.items()} == {
        3: Kind.ORDER,
        20: Kind.OTHER_PHOTO,
    }


def test_a_doubtful_fit_that_was_approved_unchanged_is_flagged():
    labels = workbench.read_labels(ROOT / "sample_data" / "leaves" / "labels.csv")
    first, *others = labels.images
    (face,) = first.faces
    for confidence, sources, count in ((0.14, 0, 1), (0.9, 0, 0), (0.14, 2, 0)):
        sources = np.full_like(face.sources, sources)
        fit = replace(face, status=Status.APPROVED, confidence=confidence, sources=sources)
        images = (replace(first, faces=(fit,)), *others)
        review = find_mistakes(replace(labels, images=images), None)
        assert sum("14% sure" in each.verdict for each in review.findings) == count
