"""Raters' files that name their specimens by IDs alone."""

import numpy as np
import pytest

import workbench
from workbench.analysis import centroid_sizes, compare_raters
from workbench.core.errors import WorkbenchError
from workbench.core.shape.geometry import to_complex, to_pairs

RNG = np.random.default_rng(0)
WINGS = RNG.uniform(0, 100, (8, 2)) + RNG.normal(0, 3, (6, 8, 2))
AGAIN = WINGS + RNG.normal(0, 1, WINGS.shape)


@pytest.fixture
def compared(tmp_path):
    def read(name, shapes, fields):
        records = (
            "LM=8\n" + "".join(f"{x} {y}\n" for x, y in shape) + f"{own}\n"
            for shape, own in zip(shapes, fields, strict=True)
        )
        (tmp_path / name).write_text("".join(records))
        return workbench.read_labels(tmp_path / name, shapes_only=True)

    def compared(first, second, fields=tuple(f"ID=w{n}" for n in range(6)), more=""):
        theirs = read("b.tps", second, [each + more for each in fields])
        return compare_raters({"a": read("a.tps", first, fields), "b": theirs})

    return compared


@pytest.mark.parametrize("factor", [1j, -1, 3 * np.exp(0.2j), 1])
@pytest.mark.parametrize("side", [1, -1])
def test_ratings_in_other_axes_are_superimposed(compared, factor, side):
    same, shifted = compared(WINGS, AGAIN), compared(WINGS, AGAIN + 90)
    other = compared(WINGS, to_pairs(to_complex(AGAIN * [1, side]) * factor + 500 + 500j))
    assert centroid_sizes(other.consensus.points) == pytest.approx(centroid_sizes(WINGS), rel=1e-3)
    assert other.consensus.points == pytest.approx(same.consensus.points, abs=1)
    assert other.scatter == pytest.approx(shifted.scatter)
    assert other.scatter.mean() < same.scatter.mean()
    assert other.anova.repeatability == pytest.approx(same.anova.repeatability)
    assert ["Superimposed" in " ".join(each.remarks) for each in (same, other)] == [False, True]


def test_a_scale_follows_its_rating_into_the_other_axes(compared):
    result = compared(WINGS, 4 * WINGS, more="\nSCALE=0.5")
    assert result.consensus.scaled_points == pytest.approx(2 * WINGS)


@pytest.mark.parametrize("field", ["ID=fly{}", "IMAGE=fly{}.jpg"])
def test_a_name_that_two_specimens_share_is_refused(compared, field):
    with pytest.raises(WorkbenchError, match=r"fly0\S* names several"):
        compared(WINGS, AGAIN, [field.format(n // 2) for n in range(6)])


def test_objects_that_lie_apart_on_an_absent_photo_are_paired_by_place(compared):
    places = np.array([[[0, 0]], [[300, 0]]] * 3)
    swapped = (AGAIN + places)[[1, 0, 3, 2, 5, 4]]
    result = compared(WINGS + places, swapped, [f"IMAGE=fly{n // 2}.jpg" for n in range(6)])
    assert result.anova.repeatability == pytest.approx(compared(WINGS, AGAIN).anova.repeatability)
