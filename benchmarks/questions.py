"""The specimen sheet and the Procrustes ANOVA: their time on a large study, and false alarms."""

import os
import time
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl

import workbench
from benchmarks.findings import MANY, settle
from benchmarks.support.bench import parser_for
from benchmarks.support.datasets import DataSet
from benchmarks.support.tables import Goal, figure, print_table
from workbench.analysis import Specimens, analyse_shapes, procrustes_anova
from workbench.cli.main import main as command
from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.sheets.joining import join_sheet
from workbench.ui.app import start
from workbench.ui.findings.anova_panel import AnovaPanel
from workbench.ui.findings.columns import join
from workbench.ui.findings.sheet_panel import SheetPanel
from workbench.ui.names import Dock

FORMULA, TRIALS = "size + sex * site", 1000


def timed(what: str, action) -> tuple[str, str]:
    started = time.process_time()
    action()
    return what, figure(time.process_time() - started, unit=" s")


def show(window, title: Dock) -> None:
    window.show_dock(title)
    for _ in range(2):  # A panel is made, and then filled.
        settle(window)


def large_study(labels: LabelSet, folder: Path):
    rng, faces = np.random.default_rng(0), [face for _, face in labels.faces()]
    noisy = (replace(f, points=f.points + rng.normal(0, 0.5, (68, 2))) for f in faces * 4)
    images = [LabelledImage(folder / f"{n}.jpg", (face,)) for n, face in enumerate(noisy)][:MANY]
    many, project = LabelSet(labels.scheme, tuple(images)), folder / "a.lmproj"
    workbench.write_labels(many, project)
    book, sheet = openpyxl.Workbook(), folder / "sheet.xlsx"
    book.active.append(["image", "sex", "site"])
    for number in range(MANY):
        book.active.append([f"{number}.jpg", "fm"[number % 2], "abcde"[number % 5]])
    book.save(sheet)
    yield timed(f"Python: a workbook joined to {MANY:,} faces", lambda: join_sheet(many, sheet))
    analysis = analyse_shapes(Specimens.of(join_sheet(many, sheet)))
    yield timed(f"Python: `{FORMULA}`", lambda: procrustes_anova(analysis, FORMULA))

    def analyse() -> None:
        with suppress(SystemExit), redirect_stdout(StringIO()):
            given = [str(project), "--sheet", str(sheet), "-o", str(folder / "out")]
            command(["analyse", *given, "--test", FORMULA])
        assert (folder / "out" / "anova.csv").exists()

    yield timed("`analyse --sheet --test`, with its report", analyse)
    settle(window := start([project]))
    yield timed("The window: joined", lambda: (join(window, sheet), settle(window)))
    yield timed("The list filtered", lambda: window.session.listing.set_cell(("sex", "f")))
    yield timed("The Sheet tab shown", lambda: show(window, Dock.SHEET))
    model = window.findChild(SheetPanel).model
    assert len(model.rows) == MANY
    yield timed("A cell edited", lambda: (model.setData(model.index(0, 1), "m"), settle(window)))
    show(window, Dock.TEST)
    (panel := window.findChild(AnovaPanel)).form.text.setText(FORMULA)
    yield timed("The test run", lambda: (panel.form.text.returnPressed.emit(), settle(window)))
    assert panel.test.anova
    window.close()


def false_alarms(labels: LabelSet):
    """Groups are dealt out by lot among real shapes, so they differ only by chance."""
    rng, analysis, alarms = np.random.default_rng(0), analyse_shapes(Specimens.of(labels)), 0
    specimens = analysis.specimens
    for _ in range(TRIALS):
        lots = zip(specimens.faces, rng.permutation(len(specimens)), strict=True)
        faces = tuple(replace(face, extras={"lot": "ab"[lot % 2]}) for face, lot in lots)
        dealt = replace(analysis, specimens=replace(specimens, faces=faces))
        alarms += procrustes_anova(dealt, "size + lot", 99).rows[1].p <= 0.05
    share = figure(100 * alarms / TRIALS, Goal(7, 3, "%"), 1)
    yield f"Random groups of fly wings with p ≤ 0.05, of {TRIALS:,}", share


def main() -> None:
    data = parser_for(__doc__, ()).parse_args().data
    with TemporaryDirectory() as name:
        os.environ["WORKBENCH_HOME"] = name
        rows = [
            *large_study(DataSet.read(data / "300w").train, Path(name).resolve()),
            *false_alarms(DataSet.read(data / "flywings").train),
        ]
    table = ({"What": what, "Result": result} for what, result in rows)
    print_table("Questions", table, "Times are of the processor.")


if __name__ == "__main__":
    main()
