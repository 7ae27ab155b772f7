"""An analysis as files for R, with a script that repeats it in geomorph."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from workbench.analysis.anova.table import Anova
from workbench.analysis.anova.variables import SIZE, Variable
from workbench.analysis.procrustes import Sliders
from workbench.analysis.reports.tables import Columns, write_table
from workbench.analysis.shapes import ShapeAnalysis
from workbench.core.errors import WorkbenchError
from workbench.io.text import write_text

R_FILES = ("shapes.tps", "sliders.csv", "sheet.csv", "analysis.R")
_TAKEN = (
    *("record", "specimen", "tested", "coords", "data", SIZE),
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break"),
)


def write_for_r(analysis: ShapeAnalysis, anova: Anova | None, folder: Path) -> Path:
    """Writes `R_FILES`, and returns the path of the script."""
    shapes, sliders, sheet, script = (folder / name for name in R_FILES)
    specimens = analysis.specimens
    columns = {n: cells for n in specimens.column_names if any(cells := specimens.column(n))}
    variables = [each for each in (anova.variables if anova else ()) if each.name.column != SIZE]
    given: Columns = {**columns, **{str(each.name): each.values for each in variables}}
    names = _names_in_r(given)
    first: Columns = {"record": range(1, len(specimens) + 1), "specimen": specimens.titles}
    tested = {"tested": np.where(anova.tested, "yes", "no").tolist()} if anova else {}
    write_table(sheet, {**first, **tested, **{names[name]: given[name] for name in given}})
    write_table(sliders, _sliders(analysis))
    write_text(shapes, _records(analysis))
    write_text(script, (f"{line}\n" for line in _script(analysis, anova, names)))
    return script


def _names_in_r(columns: Iterable[str]) -> dict[str, str]:
    """Of letters, digits and `_` alone, so that no text of a user's is ever run."""
    names: dict[str, str] = {}
    for column in columns:
        plain = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode().lower()
        name = re.sub(r"\W+", "_", plain).strip("_")
        name = name if name[:1].isalpha() else f"x{name}"
        while name in _TAKEN or name in names.values():
            name += "_"
        names[column] = name
    return names


def _sliders(analysis: ShapeAnalysis) -> Columns:
    """Counted from 1, as R does."""
    try:
        sliders = Sliders.of(analysis.specimens.scheme)
    except WorkbenchError:
        return {"before": [], "slide": [], "after": []}
    before, after = sliders.neighbours.T + 1
    return {"before": before, "slide": sliders.points + 1, "after": after}


def _records(analysis: ShapeAnalysis) -> Iterator[str]:
    """With y up, and no coordinate below 0, which geomorph may take for a missing point."""
    specimens = analysis.specimens
    points = analysis.points * [1, 1 if specimens.y_is_up else -1]
    points -= np.minimum(np.floor(points.min(axis=(0, 1))), 0)
    for number, (shape, scale) in enumerate(zip(points, specimens.scales, strict=True), 1):
        pairs = "%.12g %.12g\n" * len(shape) % tuple(shape.ravel().tolist())
        yield f"LM={len(shape)}\n{pairs}ID={number}\nSCALE={scale.per_pixel:.12g}\n"


def _script(analysis: ShapeAnalysis, anova: Anova | None, names: dict[str, str]) -> Iterator[str]:
    yield "# Repeats a shape analysis of Landmark Workbench. Run it in the folder where it lies."
    yield "library(geomorph)\n"
    yield "# The sheet has a row for each record, in order. Missing points are estimated already."
    yield 'landmarks <- readland.tps("shapes.tps", specID = "ID")'
    yield (
        'sheet <- read.csv("sheet.csv", colClasses = "character", na.strings = "",'
        ' encoding = "UTF-8")'
    )
    sliding = ""
    if analysis.slide:
        yield 'sliders <- as.matrix(read.csv("sliders.csv"))'
        sliding = f"curves = sliders, ProcD = {str(analysis.slide == 'procrustes').upper()}, "
    yield f"\ngpa <- gpagen(landmarks, {sliding}print.progress = FALSE)"
    yield "pca <- gm.prcomp(gpa$coords)\nsummary(pca)\nplot(pca)"
    if not anova:
        return
    names = {**names, SIZE: SIZE}
    yield '\ntested <- sheet$tested == "yes"\nspecimens <- geomorph.data.frame('
    given = (f"{names[str(each.name)]} = {_in_r(each, names)}" for each in anova.variables)
    yield ",\n".join(f"  {line}" for line in ("coords = gpa$coords[, , tested]", *given))
    testable = (effect.term for effect in anova.effects if effect.basis.size)
    terms = " + ".join(":".join(names[str(name)] for name in term) for term in testable)
    yield f")\nfit <- procD.lm(\n  coords ~ {terms},"
    yield f'  data = specimens, iter = {anova.permutations}, SS.type = "I", print.progress = FALSE'
    yield ")\nsummary(fit)"


def _in_r(variable: Variable, names: dict[str, str]) -> str:
    if variable.name.column == SIZE:
        return "log(gpa$Csize[tested])"
    kind = "as.numeric" if variable.is_numeric else "factor"
    return f"{kind}(sheet${names[str(variable.name)]}[tested])"
