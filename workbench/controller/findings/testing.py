"""The test of a question about the project's shapes, run again whenever they change."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.analysis import Anova, ShapeAnalysis, procrustes_anova
from workbench.controller.background.worker import Worker
from workbench.core.errors import WorkbenchError


class LiveTest(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.worker = Worker()
        self.anova: Anova | None = None  # always of the analysis and formula that were last given
        self.problem = ""
        self._asked: tuple[ShapeAnalysis | None, str] = (None, "")

    @property
    def running(self) -> bool:
        return all(self._asked) and not (self.anova or self.problem)

    def ask(self, analysis: ShapeAnalysis | None, formula: str) -> None:
        """Without either, it only ends the test that is running."""
        if (analysis, formula) == self._asked:
            return
        self._asked, self.anova, self.problem = (asked := (analysis, formula)), None, ""

        def go_on(share: float) -> None:
            if self._asked is not asked:
                raise WorkbenchError("another test has taken its place")

        if analysis and formula:
            run = partial(procrustes_anova, analysis, formula, progress=go_on)
            self.worker.submit(run, partial(self._take, asked))
        self.changed.emit()

    def _take(self, asked: object, result: Anova | WorkbenchError) -> None:
        if asked is self._asked:
            if isinstance(result, Anova):
                self.anova = result
            else:
                self.problem = str(result)
            self.changed.emit()
