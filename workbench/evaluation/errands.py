"""Whole jobs for another process. Models go by name, which is less to send than their arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from workbench.core.labels import LabelSet
from workbench.evaluation.gallery import Exhibit, worst_faces
from workbench.evaluation.mistakes.finder import Review, find_mistakes
from workbench.evaluation.model_choice import bundled_model_for
from workbench.evaluation.runner import Evaluation, Progress, Trial, evaluate
from workbench.evaluation.summary import Section, Summary, sections_of
from workbench.io.models import load_model


@dataclass(frozen=True, eq=False)
class Study:
    """An evaluation with all that is needed to show it."""

    evaluation: Evaluation
    sections: list[Section]
    galleries: dict[Summary, list[Exhibit]]

    @property
    def views(self) -> list[tuple[Section, Summary]]:
        return [(section, summary) for section in self.sections for summary in section.summaries]


def make_study(model: str, labels: LabelSet, trials: Sequence[Trial], progress: Progress) -> Study:
    with threadpool_limits(1, "blas"):
        evaluation = evaluate(load_model(model), labels, trials, progress)
    progress("Summing up", 1)
    sections = sections_of(evaluation)
    galleries = {each: worst_faces(each) for section in sections for each in section.summaries}
    return Study(evaluation, sections, galleries)


def save_study(study: Study, folder: Path, progress: Progress) -> Path:
    from workbench.evaluation.report import write_report

    progress("Writing the report", 0)
    return write_report(study.evaluation, study.sections, folder)


def make_review(model: str | None, labels: LabelSet, progress: Progress) -> Review:
    if model is None:
        witness = bundled_model_for(labels.scheme) if labels.scheme.face else None
    else:
        witness = load_model(model)
    with threadpool_limits(1, "blas"):
        return find_mistakes(labels, witness, progress)
