import numpy as np
import pytest

import workbench
from tests.turned_heads import person, turned
from workbench.core.head.pose import turned_unlike_the_rest
from workbench.core.scheme import Scheme
from workbench.io.heads import head_of, head_places, poses_of
from workbench.io.schemes import load_scheme, scheme_from_dict, scheme_to_dict

IBUG68 = load_scheme("ibug68")


@pytest.mark.parametrize(
    "angles", [(0, 0, 0), (30, 0, 0), (-88, 0, 0), (0, 40, 0), (0, 0, 25), (0, -20, -170)]
)
def test_the_mean_head_s_pose_is_exact(angles):
    assert workbench.head_pose(turned(*angles)) == pytest.approx(angles, abs=0.1)


def test_the_signs_are_those_of_the_image():
    assert turned(yaw=30)[30, 0] > turned(yaw=30)[36:48, 0].mean()  # the nose is to the right
    assert turned(pitch=30)[30, 1] < turned(pitch=30)[0, 1]  # and above the ears
    assert turned(roll=20)[45, 1] > turned(roll=20)[36, 1]  # the eye on the right is lower


def test_a_nod_in_profile_is_pitch_and_no_roll():
    assert workbench.head_pose(turned(90, 30)) == pytest.approx((60, 30, 0), abs=0.1)


def test_other_people_with_expressions_and_noise():
    rng = np.random.default_rng(0)
    yaws = rng.uniform(-85, 85, 200)
    shapes = [
        person(n, jawOpen=rng.uniform(0, 0.5), mouthSmile_L=rng.uniform()) for n in range(200)
    ]
    points = np.array([turned(yaw, shape=shape) for yaw, shape in zip(yaws, shapes, strict=True)])
    found = workbench.head_pose(points + rng.normal(0, 1, points.shape))
    assert np.abs(found[:, 0] - yaws).mean() < 2.5
    assert np.abs(found[:, 1]).mean() < 5


def test_a_face_has_one_pose_alone_in_a_batch_and_at_any_size():
    points = np.array([turned(9 * n, 5, 3, person(n)) for n in range(6)])
    points[2, 36:42] = points[4, 48:] = np.nan
    together = workbench.head_pose(points)
    assert together == pytest.approx(np.array([workbench.head_pose(p) for p in points]))
    assert together == pytest.approx(workbench.head_pose(points * 1e-3 - 70))
    assert together[:, 0] == pytest.approx(9 * np.arange(6), abs=4)


def test_a_mirror_image_has_the_opposite_yaw_and_roll():
    points = turned(35, 10, 8, person(1))
    mirrored = workbench.head_pose(points[list(IBUG68.mirror)] * [-1, 1])
    assert mirrored == pytest.approx(workbench.head_pose(points) * [-1, 1, -1], abs=1)


@pytest.mark.filterwarnings("error")
def test_what_is_no_face_has_no_pose():
    eyes_only = np.where((np.arange(68) // 6 == 6)[:, None], turned(), np.nan)
    line = np.arange(136.0).reshape(68, 2)
    noise = np.random.default_rng(0).uniform(0, 99, (68, 2))
    odd = [np.zeros((68, 2)), turned() * np.nan, turned() * np.inf, turned() * [-1, 1]]
    poses = poses_of(IBUG68, np.array([eyes_only, line, noise, *odd]))
    assert np.isnan(poses.angles).all() and not poses.hidden.any()


@pytest.mark.parametrize("shape", [(5, 2), (68, 3), (136,), ()])
def test_other_points_are_refused(shape):
    with pytest.raises(workbench.WorkbenchError, match="68, 2"):
        workbench.head_pose(np.ones(shape))


def test_a_turn_hides_the_far_side_bit_by_bit():
    hidden = poses_of(IBUG68, np.array([turned(yaw, roll=20) for yaw in (25, 50, 85, -85)])).hidden
    assert not hidden[0].any()
    assert hidden[1, [15, 42]].all() and not hidden[1, [22, 44, 54]].any()
    assert hidden[2, [*range(10, 17), *range(42, 48), 54]].all()
    assert not hidden[2, [*range(9), *range(27, 34), *range(36, 42), 48, 51, 57]].any()
    assert (hidden[3] == hidden[2, list(IBUG68.mirror)]).all()


def test_only_a_head_that_differs_from_the_rest_is_named():
    def named(*yaws):
        poses = poses_of(IBUG68, np.array([turned(yaw) for yaw in yaws]))
        return np.flatnonzero(turned_unlike_the_rest(poses)).tolist()

    assert named(2, -3, 30, 5, 0) == [2]
    assert named(0, 30) == [1]
    assert named(44, 47, -45, 43) == [2]
    assert named(44, 47) == named(50) == named(-8, 0, 8) == []


def test_frl189_s_points_have_a_pose():
    head = head_of(load_scheme("frl189"))
    assert workbench.head_pose(turned(40, shape=head.mean)) == pytest.approx((40, 0, 0), abs=0.1)
    assert head.on_face[[0, 1, 87, 93]].all() and not head.on_face[[109, 117, 139, 183]].any()


def test_points_that_are_added_to_the_68_leave_the_pose():
    names = ("pupil", *IBUG68.names[17:])
    scheme = Scheme("mine", names, (tuple(range(20, 26)), tuple(range(26, 32))))
    points = np.vstack([[0, 0], turned(40)[17:]])
    assert workbench.head_pose(points, scheme) == pytest.approx((40, 0, 0), abs=0.1)


def test_a_scheme_stores_its_places_on_the_head():
    kept = [36, 39, 42, 45, 27, 30, 31, 35, 48, 54, 8]
    scheme = Scheme("mine", tuple("abcdefghijkl"), head=head_places(IBUG68, [*kept, None]))
    assert scheme_from_dict(scheme_to_dict(scheme)) == scheme
    points = np.vstack([turned(-30)[kept], [0, 0]])
    assert workbench.head_pose(points, scheme) == pytest.approx((-30, 0, 0), abs=1)
    for wrong in ([[1, 2, 3]], [[1]] * 12, [["a", 2, 3]] * 12, [[float("nan"), 2, 3]] * 12):
        with pytest.raises(workbench.WorkbenchError, match="head lists"):
            scheme_from_dict({"points": 12, "head": wrong})


def test_turned_faces_tell_how_far_a_point_stands_off_the_skin():
    head = head_of(IBUG68)
    added = head.mean[[21, 33]] + [[0, 0, 0], [0.3, 0.4, 1.5]]
    views = np.array([turned(yaw, shape=[*head.mean, *added]) for yaw in (0, 20, -25, 30, -15)])
    sights = poses_of(IBUG68, views[:, :68]).rotations[:, 2]
    assert head.places_of(views[:, 68:], views[:, :68], sights) == pytest.approx(added, abs=0.25)


def test_frontal_faces_leave_a_point_on_the_skin():
    head = head_of(IBUG68)
    sights = poses_of(IBUG68, np.array([turned(0, pitch) for pitch in (-15, 0, 15)])).rotations[
        :, 2
    ]
    views = np.array([turned()] * 3)
    tips = views[:, [30]] + [[[0, 5]], [[0, 0]], [[0, -5]]]
    assert head.places_of(tips, views, sights)[0, 2] == pytest.approx(head.mean[30, 2], abs=0.3)


def test_other_objects_and_unplaced_points_have_no_head():
    assert not head_of(Scheme("", Scheme.numbered(68), face=False))
    assert not head_of(Scheme("", Scheme.numbered(70)))
    assert not head_of(Scheme("", tuple("ab"), head=((-3, 3, 9), (3, 3, 9))))
