"""Measuring the project's model against its approved and imported faces."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal

from workbench.controller.inquiry import Inquiry
from workbench.controller.jobs import Job
from workbench.core.errors import WorkbenchError
from workbench.evaluation.errands import Study, make_study, save_study
from workbench.evaluation.runner import Run, Trial


class Evaluating(Inquiry):
    saved = Signal(object)  # the path of the report's page

    @property
    def study(self) -> Study | None:
        return self._answer if isinstance(self._answer, Study) else None

    def start(self, methods: Sequence[str], automatic: bool) -> None:
        models = self._session.models
        if models.model is None:
            raise WorkbenchError(models.problem or "This project has no model yet.")
        trials = [Trial(method, automatic, settings=models.settings) for method in methods]
        self._ask(make_study, models.current, trials)

    def save_report(self, folder: Path) -> None:
        self._run(Job(save_study, self.study, folder), self.saved.emit)

    def open_face(self, run: Run, row: int) -> bool:
        """Go to a face, with the run's method, and select the point that it did worst on."""
        if not self.go_to(run.truth.faces[row]):
            return False
        self._session.models.set_method(run.trial.method)
        worst = [int(np.nanargmax(run.distances[row]))] if run.found[row] else []
        self._session.cursor.select(worst)
        return True
