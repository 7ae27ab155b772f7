"""What is taught adds to what the base knows."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import workbench
from workbench.core.fitting.fit import Role
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.shape.geometry import lengths
from workbench.io.files import bundled_folder
from workbench.training.data.samples import load_training_set
from workbench.training.mapping import train_mapping
from workbench.training.options import TrainingOptions
from workbench.training.recipes import choose_recipe

SPAN = 43.0


@pytest.fixture(scope="module")
def neutral():
    return workbench.read_labels(bundled_folder("sample_data") / "synthetic" / "labels.csv")


def test_points_that_were_taught_on_closed_lips_follow_a_smile(model, portrait, neutral):
    frl189 = workbench.load_model("frl189")
    (theirs,), (ours,) = (workbench.find_faces(portrait, each) for each in (model, frl189))
    opening = lengths(theirs.points[66] - theirs.points[62])
    assert opening > 0.1 * SPAN
    assert 0.7 < (ours.points[101] - ours.points[96])[1] / opening < 1.3

    (usual,) = workbench.find_faces(workbench.read_image(neutral.images[0].path), frl189)
    assert ours.confidence < usual.confidence - 0.02


def test_the_wide_maps_of_the_base_lie_on_our_points(portrait):
    model = workbench.load_model("frl189")
    fit = model.fit(portrait, workbench.find_faces(portrait, model)[0].anchors, trace=True)
    step = next(step for step in fit.trace if step.role is Role.WIDE)
    fused = step.maps["fused"]
    rows, columns = np.indices(fused.values.shape[1:])
    sums = np.einsum("krc,irc->ki", fused.values, [columns, rows, np.ones_like(rows)])
    means = np.einsum("kij,kj->ki", fused.to_image, sums / sums[:, 2:])
    assert step.stage == "hough"
    assert lengths(means - step.proposal).mean() < 0.02 * SPAN


@pytest.mark.parametrize("lower_first", [False, True])
def test_lips_that_nearly_coincide_part_with_those_of_the_base(model, lower_first):
    """Their places tell which is the upper; the scheme's order only where they cannot."""
    closed = model.shape.mean.copy()
    closed[61:64] = closed[67:64:-1] = (closed[61:64] + closed[67:64:-1]) / 2
    ours = np.concatenate([closed[61:64] + np.array([0, lower_first]), closed[61:64]])
    scheme = workbench.Scheme("lips", tuple("abcdef"), contours={"a": (0, 1, 2), "b": (3, 4, 5)})
    opened = closed.copy()
    opened[[55, 56, 57, 58, 59, 65, 66, 67], 1] += 12

    carried = train_mapping(closed[None], ours[None], model, scheme, 1).carry(opened)

    gap = carried[4, 1] - carried[1, 1]
    assert gap == pytest.approx(-13 if lower_first else 12, abs=1.5)


def test_teaching_the_same_points_on_hard_faces_leaves_a_plain_one_alone(model, portrait, tmp_path):
    rng, plain = np.random.default_rng(0), workbench.find_faces(portrait, model)[0]
    images = []
    for number in range(4):
        path = tmp_path / f"{number}.png"
        spoilt = cv2.GaussianBlur(portrait, (0, 0), 3.5) + rng.normal(0, 25, portrait.shape)
        cv2.imwrite(str(path), spoilt.clip(0, 255).astype(np.uint8)[..., ::-1])
        points = plain.points + rng.normal(0, 0.06 * SPAN, (68, 2))
        images.append(LabelledImage(path, (Face.of(points, Source.PERSON, Status.APPROVED),)))

    taught = workbench.train_model(LabelSet(model.scheme, tuple(images)))

    assert taught.info.base == "ibug68"
    assert lengths(taught.fit(portrait, plain.anchors).points - plain.points).mean() < 0.01 * SPAN
    # Of so few people it keeps no picture in which an eye is more than a few pixels wide.
    looks = [scale.appearance for scale in taught.pipelines["aam"].stages[0].stage.scales]
    assert min(each.warp.spacing for each in (*looks, taught.appearance)) >= 6


def test_a_base_that_sees_no_face_gives_way_to_the_trunk(neutral, tmp_path):
    cv2.imwrite(str(tmp_path / "blank.png"), np.zeros((400, 400), np.uint8))
    blank = replace(neutral, images=(replace(neutral.images[0], path=tmp_path / "blank.png"),))
    asked, trunk = [], object()
    options = TrainingOptions(trunk=lambda: asked.append(1) or trunk)

    def recipe(labels):
        data = load_training_set(labels, np.random.default_rng(0), lambda _: None)
        return choose_recipe(data, options)

    assert recipe(replace(neutral, images=neutral.images[:1])).inherited().name == "ibug68"
    assert not asked
    assert recipe(blank).needs().trunk is trunk
