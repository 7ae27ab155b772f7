"""An evaluation in words, the same in the terminal, the report and the window."""

from collections import Counter

import numpy as np

from workbench.evaluation.metrics import Statistic
from workbench.evaluation.mistakes.finder import Review
from workbench.evaluation.runner import PEAKS, Evaluation
from workbench.evaluation.summary import Metric, Section, Summary
from workbench.io.text import counted

READING_GUIDE = (
    "Errors are over the $faces found, with 95% bootstrap intervals. "
    "$Faces not found count in the failures and in the area under the curve."
)


def headline(evaluation: Evaluation) -> str:
    automatic = any(run.trial.automatic for run in evaluation.runs)
    return (
        f"{evaluation.model_name} on "
        f"{counted(len(evaluation.truth.faces), evaluation.truth.scheme.noun)}, "
        f"with {'automatic' if automatic else 'true'} anchors"
        + (f" and the response maps in {evaluation.responses.name}" if evaluation.responses else "")
    )


def view_title(section: Section, summary: Summary) -> str:
    run, which = summary.run, "training" if section.trained else "unseen"
    return run.truth.scheme.worded(f"{run.trial.method}, {which} $faces")


def value_text(measure: Metric, statistic: Statistic) -> str:
    return "–" if np.isnan(statistic.value) else f"{statistic.value:,.{measure.decimals}f}"


def interval_text(measure: Metric, statistic: Statistic) -> str:
    if np.isnan(statistic.low):
        return ""
    return f"{statistic.low:.{measure.decimals}f}–{statistic.high:.{measure.decimals}f}"


def remarks(evaluation: Evaluation) -> list[str]:
    """What a reader must know before trusting the figures."""
    truth, lines = evaluation.truth, []
    if evaluation.responses:
        lines.append(f"Under “{PEAKS}” each point is at its map's highest place, with no vote.")
        if not any(run.trial.automatic for run in evaluation.runs):
            lines.append(
                "Only the voted result is told the true anchors. Automatic anchors come from the "
                "maps, and compare like with like."
            )
    if truth.trained.any():
        lines.append(
            f"The model was trained on {int(truth.trained.sum()):,} of these $faces. "
            "Training $faces flatter a model, so they are reported apart."
        )
    for reason, count in Counter(reason for _, reason in truth.left_out).items():
        lines.append(f"{counted(count, truth.scheme.noun)} left out: {reason}.")
    if evaluation.unreadable:
        images = counted(len(evaluation.unreadable), "image")
        maps = ", or the response maps," if evaluation.responses else ""
        lines.append(f"{images}{maps} could not be read. Their $faces count as not found.")
    return [truth.scheme.worded(line) for line in lines]


def review_headline(review: Review) -> str:
    helped = f" with the model {review.model_name}" if review.model_name else ""
    text = (
        f"{counted(review.likely_count, 'likely mistake')} among "
        f"{counted(len(review.findings), review.noun)}, checked{helped or ' against each other'}."
    )
    if review.unchecked:
        text += f" Left out, as only fitted or with too few points: {review.unchecked:,}."
    if review.unreadable:
        images = counted(len(review.unreadable), "image")
        text += f" {images} could not be read, so only the shapes were checked there."
    return text
