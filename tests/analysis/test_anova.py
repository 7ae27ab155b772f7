import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from workbench.analysis import Specimens, analyse_shapes, procrustes_anova
from workbench.analysis.anova.formula import terms_of, title_of
from workbench.analysis.anova.table import effect_size
from workbench.analysis.groups import Allometry, groups_of
from workbench.analysis.reports.for_r import write_for_r
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.formats import read_labels

COUNT = 24
BASE = np.array([[0, 0], [40, -5], [60, 20], [30, 40], [-5, 25.0]])
SEX, SITE = list("ffm" * 8), list("a" * 7 + "b" * 9 + "c" * 8)


def study(by_model=(), seed=0, **columns):
    random, images = np.random.default_rng(seed), []
    for row in range(COUNT):
        points = BASE + random.normal(size=BASE.shape)
        points[2, 0] += 4 * (SEX[row] == "m")
        source = Source.MODEL if row in by_model else Source.PERSON
        face = Face.of(points * random.uniform(1, 2), source, Status.APPROVED)
        given = {"sex": SEX, "site": SITE, **columns}
        extras = {name: cells[row] for name, cells in given.items() if cells[row]}
        face = replace(face, subject=extras.pop("subject", ""), extras=extras)
        images.append(LabelledImage(Path(f"/s{row}.jpg"), (face,)))
    scheme = Scheme("five", Scheme.numbered(5), contours={"curve_1": (1, 2, 3)})
    return analyse_shapes(Specimens.of(LabelSet(scheme, tuple(images))))


def said(formula, **how):
    return " ".join(procrustes_anova(study(**how), formula, 19).remarks)


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("size + a * b", "size, a, b, a:b"),
        ("Shape ~ B*A + Size", "b, a, size, b:a"),
        ("a*b*size", "a, b, size, a:b, a:size, b:size, a:b:size"),
        ("a / b", "a, a:b"),
        ("size * (a + b) - size:b", "size, a, b, size:a"),
        ("a + b + b:a + a", "a, b, a:b"),
        ("log(mass (g)) + factor(`a`):wing side", "log(mass (g)), factor(a):wing side"),
    ],
)
def test_terms_come_as_in_r(formula, terms):
    columns = ["size", "a", "b", "mass (g)", "wing side"]
    assert ", ".join(map(title_of, terms_of(formula, columns))) == terms


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("", "needs a column's name"),
        ("sex +", "at its end"),
        ("(sex", "closing bracket"),
        ("sex) + site", "needs a sign"),
        ("sax", "did you mean sex"),
        ("status", "does not differ"),
        ("sex - sex", "leaves no term"),
        ("log(site)", "numbers above 0"),
        ("name", "too few"),
        ("mass", "but also 'heavy'"),
        ("count", "decimals or thousands"),
        ("(" * 240 + "sex" + ")" * 240, "limit"),
    ],
)
def test_a_test_that_cannot_be_run_says_why(formula, cause):
    numbers = [str(n) for n in range(1, COUNT)]
    names = [f"n{n}" for n in range(COUNT)]
    with pytest.raises(WorkbenchError, match=cause):
        said(formula, name=names, mass=["heavy", *numbers], count=["1,200", *numbers])


def test_sums_of_squares_and_p_are_those_of_plain_least_squares():
    analysis = study()
    shapes, sex = analysis.aligned.reshape(COUNT, -1), np.array(SEX)[:, None] == "m"
    site = np.array(SITE)[:, None] == ["b", "c"]
    blocks = [np.ones((COUNT, 1)), np.log(analysis.sizes)[:, None], sex, site, sex * site]

    def residuals(of, terms):
        design = np.hstack(blocks[: terms + 1])
        return of - design @ np.linalg.lstsq(design, of)[0]

    def ratio(of, term):
        before, after, left = (np.sum(residuals(of, n) ** 2) for n in (term, term + 1, 4))
        return (before - after) / blocks[term + 1].shape[1] / (left / (COUNT - 7))

    *rows, left, total = procrustes_anova(analysis, "size + sex * site", 99).rows
    assert [row.df for row in (*rows, left, total)] == [1, 1, 2, 2, 17, 23]
    assert sum(row.ss for row in (*rows, left)) == pytest.approx(total.ss)
    assert left.ss == pytest.approx(np.sum(residuals(shapes, 4) ** 2))
    for term, row in enumerate(rows):
        rest, random = residuals(shapes, term), np.random.default_rng(0)
        orders = (np.argsort(random.permutation(COUNT)) for _ in range(99))
        ratios = [ratio(shapes, term), *(ratio(shapes - rest + rest[at], term) for at in orders)]
        assert row.f == pytest.approx(ratios[0])
        assert row.p == np.mean(np.array(ratios) >= ratios[0])
    assert rows[1].p == 0.01


def test_the_effect_size_is_the_deviate_after_scipys_box_cox():
    ratios = np.random.default_rng(0).f(8, 200, 1000)
    assert effect_size(ratios) == pytest.approx(stats.zscore(stats.boxcox(ratios)[0])[0], abs=0.01)


def test_numbers_are_quantities_however_they_are_typed():
    plain = [f"{n * 37.5 + 800:g}" for n in range(COUNT)]
    typed = [f"{float(n):,.1f}".replace(",", " ").replace(".", ",") for n in plain]
    one, other = (procrustes_anova(study(mass=m), "mass", 19).rows[0] for m in (plain, typed))
    assert (one.df, one) == (1, other)
    assert "write factor(line)" in said("line", line=list("123" * 8))
    assert procrustes_anova(study(line=list("123" * 8)), "factor(line)", 19).rows[0].df == 2


def test_what_makes_a_result_doubtful_is_named():
    assert said("size + sex * site") == ""
    assert "group of one specimen shows nothing of how that group varies: z (s0.jpg)" in said(
        "site", site=["z", *SITE[1:]]
    )
    assert "their sex is missing: 2 (s0.jpg, s1.jpg)" in said("sex", sex=["", "NA", *SEX[2:]])
    assert "their scale like the others' is missing: 1 (s0" in said("size", scale=["", *"2" * 23])
    assert "F and f" in said("sex", sex=["F", *SEX[1:]])
    assert "only 12 subjects" in said("sex", subject=[str(n // 2) for n in range(COUNT)])
    assert "Your own column is size_column" in said("size", size=SEX)
    merged = [each.replace("c", "b") for each in SITE]
    assert "site is partly confounded with day, and keeps 1 of" in said("day + site", day=merged)
    assert "day is largely confounded with site" in said("site + day", day=["b", *merged[1:]])
    assert said("day / site", day=merged) == ""
    lacking = said("sex * site", sex=[*"f" * 7, *SEX[7:]])
    assert "tested only in part. Combinations without a specimen include m × a" in lacking


def test_a_confounded_term_keeps_its_row_without_a_result():
    anova = procrustes_anova(study(day=[each * 2 for each in SITE]), "sex + site + day", 19)
    assert anova.rows[2][:3] == ("day", 0, 0)
    assert np.isnan(anova.rows[2].p)
    assert anova.remarks[0].startswith("day is confounded with site, so it cannot be tested")


def test_placing_is_named_only_where_it_goes_with_a_term():
    words = said("sex + site", by_model=range(7))
    assert "model is confounded with site" in words
    assert "0 of 7 in a, 9 of 9 in b" in words
    assert "with sex" not in words
    assert said("sex + site", by_model=range(0, COUNT, 2)) == ""
    assert "partly confounded with placed" in said("placed + site", by_model=range(7))


def test_group_means_and_the_regression_on_size():
    analysis = study(sex=["", *SEX[1:]])
    groups = groups_of(analysis, ["sex"])
    assert [(each.name, len(each.rows)) for each in groups] == [("f", 15), ("m", 8), ("", 1)]
    assert groups[1].mean == pytest.approx(analysis.aligned[2::3].mean(axis=0))
    allometry, flat = Allometry.of(analysis), analysis.aligned.reshape(COUNT, -1)
    assert allometry.slope.ravel() == pytest.approx(np.polyfit(np.log(analysis.sizes), flat, 1)[0])
    assert allometry.share == pytest.approx(procrustes_anova(analysis, "size", 19).rows[0].r2)
    slight = analysis.magnified(groups[1].mean[None], 0.1)
    assert analysis.plain_magnification(slight) >= 5 * analysis.plain_magnification(
        groups[1].mean[None]
    )


def test_the_files_for_r_hold_the_analysis_and_no_text_of_the_users(tmp_path):
    odd = 'x"); quit("no'
    analysis = study(**{odd: ["", *(f"-{n},5" for n in range(1, COUNT))], "if": SEX})
    anova = procrustes_anova(analysis, f"size + if * {odd}", 19)
    script = write_for_r(replace(analysis, slide="bending"), anova, tmp_path).read_text()
    assert "coords ~ size + if_ + x_quit_no + if_:x_quit_no," in script
    assert "quit(" not in script
    assert "curves = sliders, ProcD = FALSE" in script
    assert (tmp_path / "sliders.csv").read_text() == "before,slide,after\n2,3,4\n"
    rows = list(csv.DictReader((tmp_path / "sheet.csv").read_text().splitlines()))
    assert [(row["tested"], row["x_quit_no"]) for row in rows[:2]] == [("no", ""), ("yes", "-1.5")]
    again = analyse_shapes(Specimens.of(read_labels(tmp_path / "shapes.tps")))
    assert again.aligned * [1, -1] == pytest.approx(analysis.aligned, abs=1e-8)
    assert again.sizes == pytest.approx(analysis.sizes)
