"""Ranking the project's faces by how far the stages disagree on them."""

from workbench.controller.background.analysis import BackgroundAnalysis
from workbench.core.errors import WorkbenchError
from workbench.explanation.disagreement import Survey, survey


class Surveying(BackgroundAnalysis[Survey]):
    def start(self) -> None:
        models = self._session.models
        if models.fitter is None:
            raise WorkbenchError(models.problem or "This project has no model yet.")
        self._ask(survey, models.fitter)
