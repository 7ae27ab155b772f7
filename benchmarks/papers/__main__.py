"""Both papers' comparisons under both presets, and what fusion and each stage are worth.

Each model is trained on its set alone. Anchors are true unless a table says otherwise.
"""

from collections.abc import Mapping
from itertools import product

import numpy as np

from benchmarks.contestants.ours import Ours, model_file
from benchmarks.papers import hough, two_step
from benchmarks.papers.runs import COMBINED, FUSION_TRIALS, TRIALS, Runs, run_trials
from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.cache import Training
from benchmarks.support.tables import ERROR_NOTE, Goal, mean_error, print_table
from workbench.evaluation.metrics import known_mean, relative_error
from workbench.evaluation.runner import Run, Trial

PRESETS = ("default", "paper")
GOALS = {("imm", "hough"): Goal(5.5), ("bioid", "hough"): Goal(2.9), ("imm", "two-step"): Goal(6.9)}
REPORTS = {"bioid": hough.report, "imm": two_step.report}
FUSION_TITLES = {
    "ridge": "Ridge (equation 13)",
    "product": "Product (equation 9)",
    "none": "Response map alone",
}


def main() -> None:
    bench = Bench(parser_for(__doc__, tuple(TRIALS)))
    cases = list(product(bench.sets, PRESETS))
    trainings = [Training(Ours(preset), data.train) for data, preset in cases]
    bench.train(trainings)
    calls = [
        (data.name, model_file(training), data.test)
        for (data, _), training in zip(cases, trainings, strict=True)
    ]
    keys = [(data.name, preset) for data, preset in cases]
    results = dict(zip(keys, bench.each(run_trials, calls), strict=True))
    print_goals(results)
    for name in bench.options.sets:
        REPORTS[name](bench, {preset: results[name, preset] for preset in PRESETS})
    print_fusions(results)
    print_table(
        "What each stage adds to `combined`",
        (
            {"Set": name, "Preset": preset} | row
            for (name, preset), runs in results.items()
            for row in stage_rows(runs[COMBINED])
        ),
    )


def print_goals(results: Mapping[tuple[str, str], Runs]) -> None:
    print_table(
        "The papers' methods, default preset",
        (
            {
                "Set": name,
                "Method": f"`{method}`",
                "Error": mean_error(results[name, "default"][Trial(method)].errors, goal),
            }
            for (name, method), goal in GOALS.items()
            if (name, "default") in results
        ),
        ERROR_NOTE,
    )


def print_fusions(results: Mapping[tuple[str, str], Runs]) -> None:
    print_table(
        "Error of `hough` with each fusion",
        (
            {"Set": name, "Preset": preset}
            | {
                FUSION_TITLES[f]: mean_error(runs[trial].errors)
                for f, trial in FUSION_TRIALS.items()
            }
            for (name, preset), runs in results.items()
        ),
    )


def stage_rows(run: Run) -> list[dict[str, object]]:
    rows, before = [], np.nan
    for title, points in run.stages.items():
        errors = relative_error(points, run.truth.points, run.truth.anchors)
        after = float(known_mean(errors))
        change = "" if np.isnan(before) else f"{after - before:+.2f}"
        rows.append({"Stage": title, "Error after it": mean_error(errors), "Change": change})
        before = after
    return rows[:-1]  # the result repeats the last stage


if __name__ == "__main__":
    main()
