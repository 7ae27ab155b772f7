"""Measuring the project's model against its labels, and looking for mistakes in them."""

from collections.abc import Sequence

import numpy as np

from workbench.controller.background.analysis import BackgroundAnalysis
from workbench.core.errors import WorkbenchError
from workbench.evaluation.jobs import EvaluationResult, run_evaluation, run_review
from workbench.evaluation.mistakes.finder import Finding, Review
from workbench.evaluation.runner import Run, Trial


class Evaluating(BackgroundAnalysis[EvaluationResult]):
    def start(self, methods: Sequence[str], automatic: bool) -> None:
        models = self._session.models
        if models.model is None:
            raise WorkbenchError(models.problem or "This project has no model yet.")
        trials = [Trial(method, automatic, settings=models.settings) for method in methods]
        self._ask(run_evaluation, models.current, trials, models.responses)

    def open_face(self, run: Run, row: int) -> bool:
        """Go to a face, with the run's method, and select the point that it did worst on."""
        if not self.go_to(run.truth.faces[row]):
            return False
        if run.trial.method in self._session.models.methods:
            self._session.models.set_method(run.trial.method)
        worst = [int(np.nanargmax(run.distances[row]))] if run.found[row] else []
        self._session.cursor.select(worst)
        return True


class Reviewing(BackgroundAnalysis[Review]):
    def start(self) -> None:
        models = self._session.models
        self._ask(run_review, models.current if models.model else None)

    def open_finding(self, finding: Finding) -> bool:
        """Go to the face, and select the points in doubt."""
        if is_there := self.go_to(finding.face):
            self._session.cursor.select(finding.reasons[0].points if finding.likely else ())
        return is_there
