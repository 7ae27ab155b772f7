"""Whole jobs for another process. Models go by name, which is less to send than their arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from workbench.core.labels import LabelSet
from workbench.core.model import Model
from workbench.evaluation.gallery import GalleryItem, worst_faces
from workbench.evaluation.mistakes.finder import Review, find_mistakes
from workbench.evaluation.runner import Evaluation, Progress, Trial, evaluate
from workbench.evaluation.summary import Section, Summary, sections_of
from workbench.io.models.files import bundled_model_for, load_model


@dataclass(frozen=True, eq=False)
class EvaluationResult:
    """An evaluation with all that is needed to show it."""

    evaluation: Evaluation
    sections: list[Section]
    galleries: dict[Summary, list[GalleryItem]]

    @property
    def views(self) -> list[tuple[Section, Summary]]:
        return [(section, summary) for section in self.sections for summary in section.summaries]


def _project_model(name: str, labels: LabelSet) -> Model:
    """Its points and its file may have been renamed since it was trained."""
    model = load_model(name)
    return replace(model, scheme=labels.scheme, info=replace(model.info, name=Path(name).stem))


def run_evaluation(
    model: str,
    labels: LabelSet,
    trials: Sequence[Trial],
    responses: Path | None = None,
    *,
    progress: Progress,
) -> EvaluationResult:
    with threadpool_limits(1, "blas"):
        evaluation = evaluate(
            _project_model(model, labels), labels, trials, progress, responses=responses
        )
    progress("Summing up", 1)
    sections = sections_of(evaluation)
    galleries = {each: worst_faces(each) for section in sections for each in section.summaries}
    return EvaluationResult(evaluation, sections, galleries)


def run_review(model: str | None, labels: LabelSet, progress: Progress) -> Review:
    if model is None:
        reference = bundled_model_for(labels.scheme) if labels.scheme.face else None
    else:
        reference = _project_model(model, labels)
    with threadpool_limits(1, "blas"):
        return find_mistakes(labels, reference, progress)
