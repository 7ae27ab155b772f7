"""Every fit that the experiments need, each made once."""

from collections.abc import Mapping
from pathlib import Path

from workbench.core.labels import LabelSet
from workbench.core.settings import FUSIONS, FitSettings
from workbench.evaluation.runner import Run, Trial, evaluate
from workbench.io.models.files import load_model

Runs = Mapping[Trial, Run]
ByPreset = Mapping[str, Runs]

HOUGH_RIVALS = ("hough", "clm", "asm")
TWO_STEP_RIVALS = ("two-step", "aam", "progressive-aam")
ANCHOR_TRIALS = {
    "true": Trial("hough"),
    "automatic": Trial("hough", automatic=True),
    **{f"{pixels} px off": Trial("hough", displacement=pixels) for pixels in (1, 2, 3)},
}
FUSION_TRIALS = {
    fusion: Trial(
        "hough", settings=None if fusion == FitSettings().fusion else FitSettings(fusion=fusion)
    )
    for fusion in FUSIONS
}
COMBINED = Trial("combined")
TRIALS = {
    "bioid": (*map(Trial, HOUGH_RIVALS), *ANCHOR_TRIALS.values(), *FUSION_TRIALS.values()),
    "imm": (*map(Trial, TWO_STEP_RIVALS), *FUSION_TRIALS.values()),
}


def run_trials(name: str, model_file: Path, labels: LabelSet) -> Runs:
    model = load_model(model_file)
    plain = evaluate(model, labels, list(dict.fromkeys(TRIALS[name])), stages=False)
    traced = evaluate(model, labels, [COMBINED])
    return {run.trial: run for run in (*plain.runs, *traced.runs)}
