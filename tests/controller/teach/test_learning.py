from dataclasses import replace

import numpy as np
import pytest

from workbench.controller.teach.curriculum import teaching_order
from workbench.controller.teach.lesson import held_out_error
from workbench.core.geometry import Similarity
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.io.files import content_hash

MEAN = np.array([[0, 0], [10, 0], [10, 10], [0, 10], [5, 5]], float)


def face(bend=(0, 0), doubt=1.0, subject="", pose=None):
    pose, points = pose or Similarity(1, 0), MEAN.copy()
    points[4] += bend
    made = Face.of(pose(points), Source.MODEL, Status.FITTED)
    return replace(made, uncertainty=np.full(5, doubt * pose.scale), subject=subject)


def test_of_equally_new_faces_the_doubtful_one_comes_first():
    assert teaching_order([face((2, 0), 1), face((-2, 0), 3)], [face()], MEAN) == [1, 0]


def test_of_equally_doubtful_faces_the_one_unlike_the_approved_comes_first():
    only_larger_and_turned = face((0.5, 0), pose=Similarity(9j, 500))
    assert teaching_order([only_larger_and_turned, face((0, 2))], [face()], MEAN) == [1, 0]


def test_look_alikes_do_not_follow_each_other():
    offered = [face((3, 0)), face((3.1, 0)), face((-2, 0))]
    assert teaching_order(offered, [face()], MEAN)[1] == 2


def test_a_face_that_many_resemble_comes_before_a_lone_oddity():
    offered = [face((0, -4)), face((2, 0)), face((2.1, 0)), face((2.2, 0))]
    assert teaching_order(offered, [face()], MEAN)[:2] == [2, 0]


def test_a_new_person_comes_before_one_who_is_known():
    offered = [face((2.2, 0), subject="ann"), face((-2, 0), subject="bob")]
    assert teaching_order(offered, [face(subject="ann")], MEAN) == [1, 0]


def test_every_face_is_ranked_once_whatever_it_lacks():
    rng = np.random.default_rng(0)
    offered = [face(rng.normal(size=2), rng.random()) for _ in range(700)]
    offered[0].points[1] = np.nan
    offered[1] = replace(offered[1], uncertainty=None)
    assert sorted(teaching_order(offered, [], MEAN)) == list(range(700))


def test_the_error_before_is_not_flattered_by_faces_that_the_model_has_seen(
    model, portrait, photos, imported
):
    labels = LabelSet(model.scheme, tuple(LabelledImage(path, (imported,)) for path in photos))
    left, right = anchors = model.scheme.anchors_of(imported.points)
    gaps = np.linalg.norm(model.fit(portrait, anchors).points - imported.points, axis=1)
    unseen = 100 * gaps.mean() / np.linalg.norm(right - left)

    def error(seen, validated):
        hashes = tuple(map(content_hash, seen))
        info = replace(model.info, image_hashes=hashes, cross_validated_error=validated)
        return held_out_error(replace(model, info=info), labels)

    assert error(photos[:1], 30.0) == pytest.approx((30 + 2 * unseen) / 3)
    assert error(photos[:1], None) == pytest.approx(unseen)
    assert error(photos, None) is None
