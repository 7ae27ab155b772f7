import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator
from scipy.spatial import procrustes
from scipy.stats import f_oneway
from sklearn.decomposition import PCA

import workbench
from workbench.analysis import (
    Specimens,
    analyse_shapes,
    bending_energies,
    compare_raters,
    measure_table,
    repeatability,
)
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Moment, Source, Status
from workbench.core.measure import Measure
from workbench.core.scale import Scale, with_scale
from workbench.core.shape.geometry import to_complex, to_pairs
from workbench.core.shape.warp import ThinPlate
from workbench.io.clips.names import frame_path
from workbench.io.schemes import scheme_from_dict

RING = to_pairs(np.exp(2j * np.pi * np.arange(9) / 9) * (1 + np.arange(9) / 9)) * 50


def labelled(shapes, **scheme):
    faces = (Face.of(each, Source.IMPORT, Status.EDITED) for each in shapes)
    images = (LabelledImage(Path(f"/s{n}.jpg"), (face,)) for n, face in enumerate(faces))
    values = {"name": "ring", "points": len(shapes[0]), "face": False, **scheme}
    return LabelSet(scheme_from_dict(values), tuple(images))


def rings(count=20, seed=0):
    return RING + np.random.default_rng(seed).normal(0, 2, (count, 9, 2))


def analysed(shapes, *options, **scheme):
    return analyse_shapes(Specimens.of(labelled(shapes, **scheme)), *options)


def test_place_size_and_turn_do_not_count():
    shapes, rng = rings(), np.random.default_rng(1)
    factors = rng.uniform(0.2, 5, (20, 1)) * np.exp(2j * np.pi * rng.random((20, 1)))
    one, other = analysed(shapes), analysed(to_pairs(to_complex(shapes) * factors + 300))
    assert other.percents == pytest.approx(one.percents)
    assert other.distances == pytest.approx(one.distances)
    assert other.sizes == pytest.approx(one.sizes * np.abs(factors[:, 0]))


@pytest.mark.parametrize("count", [6, 40])
def test_components_and_distances_are_those_of_scikit_learn_and_scipy(count):
    result = analysed(shapes := rings(count))
    theirs = PCA(4).fit(flat := result.aligned.reshape(count, -1))
    assert result.percents[:4] == pytest.approx(100 * theirs.explained_variance_ratio_)
    assert np.abs(result.scores[:, :4]) == pytest.approx(np.abs(theirs.transform(flat)))
    disparities = [procrustes(result.mean, each)[2] for each in shapes]
    assert result.distances == pytest.approx(np.sqrt(disparities), rel=1e-3)


def test_the_spline_is_scipys():
    wanted, places = rings(1)[0], np.random.default_rng(2).uniform(-80, 80, (30, 2))
    theirs = RBFInterpolator(RING, wanted, kernel="thin_plate_spline")(places)
    assert ThinPlate(RING, places).weights(0) @ wanted == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("slide", ["bending", "procrustes"])
def test_sliding_takes_out_the_spacing_along_a_curve(slide):
    turns = np.linspace(0, np.pi, 11) + np.random.default_rng(3).normal(0, 0.03, (20, 11))
    turns[:, [0, -1]] = 0, np.pi
    arcs, curve = to_pairs(100 * np.exp(1j * turns)), {"arc": list(range(11))}
    still, slid = (
        analysed(arcs, how, contours=curve, sliding=list(range(1, 10))) for how in (None, slide)
    )
    assert bending_energies(slid.aligned).mean() < 0.1 * bending_energies(still.aligned).mean()


def test_gaps_are_estimated_or_left_out_and_mirror_images_are_named():
    shapes = rings()
    shapes[3, 4] = np.nan
    estimated, omitted = analysed(shapes), analysed(shapes, None, "omit")
    assert estimated.aligned[3] == pytest.approx(analysed(rings()).aligned[3], abs=0.03)
    assert "1 missing point estimated" in estimated.remarks[1]
    assert len(omitted.specimens) == 19
    assert "s3.jpg" in omitted.remarks[1]
    shapes[7, :, 0] *= -1
    assert np.flatnonzero(analysed(shapes).mirrored).tolist() == [7]


@pytest.mark.parametrize(
    ("shapes", "cause"), [(rings(2), "at least 3"), ([RING, RING * 2, RING + 5], "identical")]
)
def test_what_cannot_be_analysed_says_why(shapes, cause):
    with pytest.raises(WorkbenchError, match=cause):
        analysed(shapes)


def test_measures_have_the_unit_of_the_scale_and_are_empty_at_a_gap():
    corners = np.array([[0, 0], [4, 0], [4, 3], [0, 3.0]])
    labels = labelled([corners, np.where([[0], [0], [0], [1]], np.nan, corners)])
    measures = {
        "span": Measure("distance", ((0,), (1, 2))),
        "bend": Measure("angle", ((0,), (1,), (2,))),
        "margin": Measure("length", ((0,), (1,), (2,))),
        "cell": Measure("area", ((0,), (1,), (2,), (3,))),
        "aspect": Measure("ratio", terms=("cell", "margin")),
    }
    specimens = Specimens.of(labels.with_faces(lambda face: with_scale(face, Scale(2, "mm"))))
    whole, lacking = np.array(list(measure_table(specimens, measures).values())).T
    assert whole == pytest.approx([10, 2 * np.hypot(4, 1.5), 90, 14, 48, 48 / 14])
    assert np.isnan(lacking).tolist() == [True, False, False, False, True, True]


@pytest.mark.parametrize(
    ("cell", "size"),
    [
        ("0.125 mm", 0.125),
        ("0,125mm/px", 0.125),
        ("8 px/mm", 0.125),
        ("203.2 dpi", 0.125),
        ("big", 1),
        ("2 px", 1),
    ],
)
def test_a_stored_scale_with_its_unit_counts_and_one_that_is_none_is_named(cell, size):
    labels = labelled([[[0, 0], [1, 1]]]).with_faces(lambda f: replace(f, extras={"scale": cell}))
    specimens = Specimens.of(labels)
    assert specimens.scales[0].into("mm") == Scale(pytest.approx(size), "px" if size == 1 else "mm")
    assert ["s0.jpg" in each for each in specimens.scale_remarks()] == [True] * (size == 1)


def test_a_tracks_number_belongs_to_its_clip_and_its_name_to_a_person():
    face = Face.of(RING, Source.IMPORT, Status.EDITED)
    faces = tuple(replace(face, moment=Moment(0, 0, track)) for track in ("0", "Ann"))
    clips = ("a.mp4", "b.mp4", "other/a.mp4")
    images = (LabelledImage(frame_path(Path(c), n), faces) for c in clips for n in range(2))
    groups = Specimens.of(replace(labelled([RING]), images=tuple(images))).groups("track")
    sizes = {name: len(each) for name, each in groups.items()}
    assert sizes == {"a 0": 2, "b 0": 2, "a (2) 0": 2, "Ann": 6}


def test_repeatability_follows_from_scipys_analysis_of_variance():
    rng = np.random.default_rng(4)
    values = rng.normal(size=(12, 1)) + rng.normal(size=(12, 3))
    ratio = f_oneway(*values).statistic
    shapes = values.reshape(-1, 1, 1) * np.ones((4, 2))
    ours = repeatability(shapes, np.repeat(np.arange(12), 3))
    assert ours.repeatability == pytest.approx((ratio - 1) / (ratio + 2))
    assert ours.freedoms == (11 * 4, 24 * 4)  # Four points leave a shape four dimensions.
    assert ours.among / ours.within == pytest.approx(ratio)
    assert ours.within * ours.freedoms[1] == pytest.approx(8 * 3 * values.var(axis=1).sum())


def test_raters_are_matched_by_photo_and_their_bias_is_found():
    first, second = labelled(rings()), labelled(rings() + np.array([3, 0]))
    result = compare_raters({"a": first, "b": replace(second, images=second.images[:0:-1])})
    assert result.offsets[1] == pytest.approx(np.broadcast_to([3, 0], (19, 9, 2)))
    assert result.scatter == pytest.approx(3 / np.sqrt(2))
    assert result.consensus.points == pytest.approx(rings()[1:] + np.array([1.5, 0]))
    assert "s0.jpg" in result.remarks[-1]
    apart = [replace(first, images=part) for part in (first.images[:5], first.images[5:])]
    with pytest.raises(WorkbenchError, match="share no photo"):
        compare_raters(dict(zip("ab", apart, strict=True)))


def test_mirrored_specimens_change_neither_repeatability_nor_estimates():
    sittings = [rings() + rings(seed=seed) - RING for seed in (1, 2)]
    sittings[0][0, 4] = np.nan
    sides = np.where(np.arange(20)[:, None, None] < 8, [-1, 1], 1)
    plain, mixed = (
        compare_raters({str(n): labelled(each * side) for n, each in enumerate(sittings)})
        for side in (1, sides)
    )
    assert mixed.anova.repeatability == pytest.approx(plain.anova.repeatability)
    assert "mirror images: s0.jpg" in mixed.remarks[-1]


def test_a_point_that_nobody_placed_is_left_out_of_the_repeatability():
    sittings = np.array([rings() + rings(seed=seed) - RING for seed in (1, 2)])
    without = compare_raters(dict(zip("ab", map(labelled, sittings[:, :, 1:]), strict=True)))
    sittings[:, :, 0] = np.nan
    lacking = compare_raters(dict(zip("ab", map(labelled, sittings), strict=True)))
    assert lacking.anova == without.anova


@pytest.mark.parametrize(
    ("name", "slide"),
    [
        ("plethodon", None),
        ("hummingbirds", None),
        ("hummingbirds, slid by bending energy", "bending"),
        ("hummingbirds, slid by Procrustes distance", "procrustes"),
    ],
)
def test_against_geomorph(real_data, name, slide):
    file = real_data / "shapes" / f"{name.split(',')[0]}.tps"
    theirs = json.loads(file.with_name("geomorph.json").read_text())[name]
    labels = workbench.read_labels(file, scheme=file.with_suffix(".toml") if slide else None)
    ours, aligned = analyse_shapes(Specimens.of(labels), slide), np.array(theirs["aligned"])
    assert ours.percents[:2] == pytest.approx(theirs["percent"][:2], abs=0.02)
    one, other = to_complex(ours.aligned), to_complex(aligned)
    apart = np.abs(one * np.exp(1j * np.angle(np.vdot(one, other))) - other).max()
    assert apart < (5e-4 if slide == "procrustes" else 1e-4)
    if not slide:
        assert ours.sizes == pytest.approx(theirs["centroid_size"], rel=1e-4)
