from dataclasses import replace

import numpy as np
import pytest

from workbench.controller.teach.draft import DraftPoint, SchemeDraft
from workbench.controller.teach.sketch import sketch_of
from workbench.core.errors import WorkbenchError
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity
from workbench.io.schemes import bundled_schemes, load_scheme


def drafted(scheme, places):
    twins = scheme.mirror or [None] * scheme.size
    points = (DraftPoint(tuple(xy), origin=i, twin=twins[i]) for i, xy in enumerate(places))
    return SchemeDraft(replace(scheme, mirror=None), tuple(points))


@pytest.fixture
def draft():
    scheme = load_scheme("ibug68")
    return drafted(scheme, sketch_of(scheme).points)


def by_name(draft):
    """All that a draft says, free of the points' numbers."""
    outline, names = draft.outline, draft.outline.names
    groups = {"left": outline.anchors[0], "right": outline.anchors[1], "outer": outline.outer}
    groups = {key: {names[i] for i in each} for key, each in (groups | outline.contours).items()}
    twins = {names[i]: names[p.twin] for i, p in enumerate(draft.points) if p.twin is not None}
    return groups, twins


@pytest.mark.parametrize("seed", range(20))
def test_removing_points_leaves_what_is_said_of_the_others(draft, seed):
    gone = set(np.random.default_rng(seed).choice(68, 3 * seed, replace=False).tolist())
    smaller, left = draft.without(gone), {str(i) for i in range(68) if i not in gone}
    (groups, twins), (new_groups, new_twins) = by_name(draft), by_name(smaller)
    assert smaller.outline.names == tuple(map(str, smaller.origins))
    assert new_twins == {one: other for one, other in twins.items() if {one, other} <= left}
    for key, members in groups.items():
        is_spent = key in draft.outline.contours and len(members & left) < 2
        assert new_groups.get(key) == (None if is_spent else members & left)


def test_a_closed_contour_stays_closed_when_its_first_point_goes(draft):
    assert draft.without({36}).outline.contours["left_eye"] == (36, 37, 38, 39, 40, 36)
    assert draft.without({36, 37, 38, 39}).outline.contours["left_eye"] == (36, 37)


def test_half_finished_mirror_pairs_are_refused_since_they_would_teach_wrong_places(draft):
    with_mole = draft.with_point(np.array([30.0, 40.0]))
    with pytest.raises(WorkbenchError, match="Without a twin: p68"):
        with_mole.finished()
    assert with_mole.without_pairs().finished().mirror is None
    assert with_mole.paired(68, 68).finished().mirror[68] == 68
    assert "Without a twin: 15, 16" in draft.paired(0, 1).problem


def test_guessed_pairs_are_the_published_ones_on_a_turned_face(draft):
    scheme = draft.finished()
    turned = drafted(scheme, Similarity(2 + 1j, 300 + 200j)(draft.places)).without_pairs()
    assert turned.with_guessed_pairs().finished() == scheme


def test_a_point_far_from_the_middle_is_not_guessed_to_be_its_own_twin(draft):
    guessed = draft.with_point(np.array([60.0, 60.0])).with_guessed_pairs()
    assert guessed.points[68].twin is None


def test_swapped_eyes_are_refused_for_faces_only(draft):
    outline = replace(draft.outline, anchors=draft.outline.anchors[::-1])
    swapped = replace(draft, outline=outline)
    assert "on the left of the photo" in swapped.problem
    assert swapped.of_kind(face=False).problem is None


@pytest.mark.parametrize("name", bundled_schemes())
def test_bundled_schemes_have_a_lifelike_sketch(name):
    scheme = load_scheme(name)
    sketch = sketch_of(scheme)
    assert sketch.is_lifelike
    assert scheme.anchors_of(sketch.points) == pytest.approx(np.array([[-50, 0], [50, 0]]), abs=1)


def test_a_sketch_is_pieced_together_from_incomplete_faces():
    shape = np.random.default_rng(0).random((6, 2))
    first, second = shape.copy(), Similarity(3j, 7)(shape)
    first[4:] = second[0] = np.nan
    sketch = sketch_of(Scheme("mine", Scheme.numbered(6)), [first, second])
    assert sketch.is_lifelike
    assert sketch.points == pytest.approx(shape)


@pytest.mark.parametrize("name", bundled_schemes())
def test_without_examples_a_sketch_still_keeps_the_points_apart(name):
    sketch = sketch_of(replace(load_scheme(name), name="mine"))
    assert not sketch.is_lifelike
    assert len(np.unique(sketch.points.round(6), axis=0)) == len(sketch.points)
