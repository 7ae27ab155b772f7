"""The exports that the Shapes and Test panels share."""

from workbench.analysis import Anova, ShapeAnalysis
from workbench.ui.dialogs import ask_folder
from workbench.ui.exporting import export
from workbench.ui.window import Window


def save_report(
    window: Window, analysis: ShapeAnalysis, anova: Anova | None, columns: list[str], times: float
) -> None:
    from workbench.analysis.reports.shapes import ShapeReport  # matplotlib is slow to import

    report = ShapeReport(analysis, anova, columns, times or None)
    if folder := ask_folder(window, "A folder for the report, its tables and its figures"):
        window.say(f"Wrote {export(window, folder, 'Writing…', lambda _: report.write(folder))}")


def export_for_r(window: Window, analysis: ShapeAnalysis, anova: Anova | None) -> None:
    from workbench.analysis.reports.for_r import write_for_r

    if folder := ask_folder(window, "A folder for the script and its files"):
        script = export(window, folder, "Writing…", lambda _: write_for_r(analysis, anova, folder))
        window.say(f"Wrote {script}. Run it in R, in that folder.")
