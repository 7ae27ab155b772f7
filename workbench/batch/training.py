"""One training run, as another process does it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet, Source
from workbench.core.model import Model
from workbench.io.models.files import load_model
from workbench.io.models.trunk import obtain_trunk


@dataclass(frozen=True, eq=False)
class TrainingResult:
    model: Model
    error_before: float | None  # of the model that was in use; see `held_out_error`
    left_out: tuple[str, ...] = ()  # why faces could not be used, a sentence each
    dropped_base: bool = False  # it recognised none of the faces
    unmoved: float = 0.0  # the share of the points that were approved where a model had put them
    lacks: str = ""  # for want of the trunk


def run_training(
    labels: LabelSet,
    base: str | None,
    in_use: str | None,
    trunk: str | None,
    progress: Callable[[str, float], None],
) -> TrainingResult:
    """`base` and `in_use` are names or paths of models; `trunk` is as for `obtain_trunk`."""
    from workbench.training.trainer import TrainingOptions, train_model

    faults: list[WorkbenchError] = []
    lacks: list[str] = []
    name, parent = f"{labels.scheme.name}-{labels.face_count}", load_model(base) if base else None
    options = TrainingOptions(name, base=parent, trunk=partial(obtain_trunk, trunk, lacks.append))
    if not base:
        progress("Reading the trunk" if trunk else "Fetching the trunk", 0)
    model = train_model(labels, options, progress, faults.append)
    progress("Comparing with the model before", 1)
    before = held_out_error(load_model(in_use), labels) if in_use else None
    sources = np.concatenate([face.sources[~face.missing] for _, face in labels.faces()])
    unmoved = float(np.mean(sources == Source.MODEL))
    dropped_base = bool(base) and not model.info.base
    return TrainingResult(
        model, before, tuple(map(str, faults)), dropped_base, unmoved, " ".join(lacks)
    )


def held_out_error(model: Model, labels: LabelSet) -> float | None:
    """The mean error on these faces, to set beside that of a model cross-validated on them.

    A face that the model was trained on would flatter it, and counts with the model's own
    cross-validated error instead. None if no face tells.
    """
    from workbench.evaluation.runner import evaluate

    (run,) = evaluate(replace(model, scheme=labels.scheme), labels, stages=False).runs
    validated = model.info.cross_validated_error
    errors = np.where(run.truth.trained, np.nan if validated is None else validated, run.errors)
    return None if np.isnan(errors).all() else float(np.nanmean(errors))
