"""Looking for mistakes in the project's labels."""

from workbench.controller.inquiry import Inquiry
from workbench.evaluation.errands import make_review
from workbench.evaluation.mistakes.finder import Finding, Review


class Reviewing(Inquiry):
    @property
    def review(self) -> Review | None:
        return self._answer if isinstance(self._answer, Review) else None

    def start(self) -> None:
        models = self._session.models
        self._ask(make_review, models.current if models.model else None)

    def open_finding(self, finding: Finding) -> bool:
        """Go to the face, and select the points in doubt."""
        if is_there := self.go_to(finding.face):
            self._session.cursor.select(finding.reasons[0].points if finding.likely else ())
        return is_there
