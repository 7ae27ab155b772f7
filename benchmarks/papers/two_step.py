"""The two-step fit on IMM: that paper's table 1."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from benchmarks.papers.claims import claim_row
from benchmarks.papers.runs import TWO_STEP_RIVALS, ByPreset, Runs
from benchmarks.support.bench import Bench
from benchmarks.support.plots import panels
from benchmarks.support.tables import mean_error, print_table
from workbench.core.arrays import Floats
from workbench.evaluation.gallery import series_colour
from workbench.evaluation.metrics import failure_rate, known_mean, pixel_error, share_within
from workbench.evaluation.report.plots import INK
from workbench.evaluation.runner import Trial

PAPER_THRESHOLD = 3  # pixels
THRESHOLDS = (PAPER_THRESHOLD, 5, 10)


def report(bench: Bench, presets: ByPreset) -> None:
    print_table(
        "imm: two-step against AAM and progressive AAM",
        (
            {
                "Preset": preset,
                "Method": f"`{method}`",
                "Error, % of eye distance": mean_error(runs[Trial(method)].errors),
                "Point to point, px": mean_error(pixels),
            }
            | {f"Failures at {px} px": f"{failure_rate(pixels, px):.1%}" for px in THRESHOLDS}
            for preset, runs in presets.items()
            for method, pixels in pixel_errors(runs).items()
        ),
    )
    print_table(
        "imm: the paper's claims",
        (row for preset, runs in presets.items() for row in claim_rows(preset, runs)),
    )
    plot_failures(bench, presets)


def pixel_errors(runs: Runs) -> dict[str, Floats]:
    rivals = (runs[Trial(method)] for method in TWO_STEP_RIVALS)
    return {run.trial.method: pixel_error(run.points, run.truth.points) for run in rivals}


def claim_rows(preset: str, runs: Runs) -> list[dict[str, object]]:
    errors = pixel_errors(runs)
    means = {method: float(known_mean(own)) for method, own in errors.items()}
    rates = {method: failure_rate(own, PAPER_THRESHOLD) for method, own in errors.items()}
    return [
        claim_row(preset, "Point to point", means, TWO_STEP_RIVALS[0], TWO_STEP_RIVALS[1:]),
        claim_row(
            preset, f"Failures at {PAPER_THRESHOLD} px", rates, "progressive-aam", ["two-step"]
        ),
    ]


def plot_failures(bench: Bench, presets: ByPreset) -> None:
    picture, row = panels([f"imm, {preset} preset" for preset in presets], share_y=True)
    thresholds = np.linspace(0, 20, 400)
    for axes, runs in zip(row, presets.values(), strict=True):
        for index, (method, errors) in enumerate(pixel_errors(runs).items()):
            rates = 1 - share_within(errors, thresholds)
            axes.plot(thresholds, rates, color=series_colour(index), linewidth=2, label=method)
        axes.axvline(PAPER_THRESHOLD, color=INK, linestyle=":", label="the paper's threshold")
        axes.set(xlim=(0, 20), ylim=(0, 1.02), xlabel="Threshold on point-to-point error, pixels")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    row[0].set_ylabel("Failure rate")
    row[0].legend(frameon=False, loc="upper right")
    bench.save(picture, "papers-imm-failures")
