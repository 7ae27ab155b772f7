"""What `compare` must give for geomorph's wings and salamanders, as tests/cases has them."""

from pathlib import Path

import pytest

import workbench
from workbench.analysis import centroid_sizes, compare_raters
from workbench.core.errors import WorkbenchError

CASES = Path(__file__).parent.parent / "cases"


def compared(case):
    return compare_raters({n: workbench.read_labels(CASES / case / n) for n in ("a.tps", "b.tps")})


def test_wings_that_share_an_id_are_not_paired_by_chance():
    with pytest.raises(WorkbenchError, match="fly0 names several"):
        compared("compare-repeated-ids")


def test_a_consensus_of_turned_and_shifted_shapes_keeps_their_size():
    consensus = compared("compare-other-frames").consensus
    assert centroid_sizes(consensus.points[0]) == pytest.approx(15.23, abs=0.005)
