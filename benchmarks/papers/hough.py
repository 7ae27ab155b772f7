"""Local Hough voting on BioID: that paper's figures 4, 5, 7 and 8."""

from collections.abc import Callable

import numpy as np
from matplotlib.ticker import PercentFormatter

from benchmarks.papers.claims import claim_row
from benchmarks.papers.runs import ANCHOR_TRIALS, HOUGH_RIVALS, ByPreset, Runs
from benchmarks.support.bench import Bench
from benchmarks.support.plots import ERROR_LABEL, panels
from benchmarks.support.tables import figure, found_share, mean_error, print_table
from workbench.core.arrays import Floats
from workbench.evaluation.gallery import series_colour
from workbench.evaluation.metrics import known_mean, rms_error, share_within
from workbench.evaluation.report.plots import draw_curves
from workbench.evaluation.runner import Run, Trial
from workbench.evaluation.summary import me17_errors

RADII = np.array([5, 7.5, 10])  # pixels
GOOD_RMS = 5  # pixels


def report(bench: Bench, presets: ByPreset) -> None:
    print_table(
        "bioid: Hough voting against CLM and ASM",
        (
            {
                "Preset": preset,
                "Method": f"`{method}`",
                "Error, % of eye distance": mean_error(run.errors),
                "RMS error, px": mean_error(rms_errors(run)),
                f"RMS within {GOOD_RMS} px": f"{np.mean(rms_errors(run) <= GOOD_RMS):.1%}",
                "me17, % of eye distance": mean_error(me17_errors(run)),
            }
            for preset, runs in presets.items()
            for method, run in rivals(runs).items()
        ),
    )
    print_table(
        "bioid: share of the points of `hough` within a radius",
        (
            {"Preset": preset, "Anchors": anchors, "Faces found": found_share(runs[trial].errors)}
            | {f"{r:g} px": f"{s:.1%}" for r, s in zip(RADII, shares(runs[trial]), strict=True)}
            | {"Error of those found": figure(float(known_mean(runs[trial].errors)))}
            for preset, runs in presets.items()
            for anchors, trial in ANCHOR_TRIALS.items()
        ),
        "All points of a face that was not found count as outside every radius.",
    )
    print_table(
        "bioid: the paper's claims",
        (row for preset, runs in presets.items() for row in claim_rows(preset, runs)),
    )
    plot_curves(bench, presets, rms_errors, 8, "RMS error, pixels", "rms")
    plot_curves(bench, presets, me17_errors, 10, "me17, % of eye distance", "me17")
    plot_points(bench, presets)
    plot_anchors(bench, presets)


def rivals(runs: Runs) -> dict[str, Run]:
    return {method: runs[Trial(method)] for method in HOUGH_RIVALS}


def rms_errors(run: Run) -> Floats:
    return rms_error(run.points, run.truth.points)


def shares(run: Run) -> Floats:
    return share_within(run.distances, RADII)


def claim_rows(preset: str, runs: Runs) -> list[dict[str, object]]:
    rows = []
    for title, measure in (("RMS error", rms_errors), ("me17", me17_errors)):
        means = {name: float(known_mean(measure(run))) for name, run in rivals(runs).items()}
        rows.append(claim_row(preset, title, means, HOUGH_RIVALS[0], HOUGH_RIVALS[1:]))
    beyond = {anchors: 1 - shares(runs[trial])[0] for anchors, trial in ANCHOR_TRIALS.items()}
    title = f"Points beyond {RADII[0]:g} px"
    return [*rows, claim_row(preset, title, beyond, "automatic", ["1 px off"])]


def titles(presets: ByPreset) -> list[str]:
    return [f"bioid, {preset} preset" for preset in presets]


def plot_curves(
    bench: Bench,
    presets: ByPreset,
    measure: Callable[[Run], Floats],
    limit: float,
    label: str,
    name: str,
) -> None:
    picture, row = panels(titles(presets))
    for axes, runs in zip(row, presets.values(), strict=True):
        draw_curves(axes, {m: measure(run) for m, run in rivals(runs).items()}, limit, label)
    bench.save(picture, f"papers-bioid-{name}")


def plot_points(bench: Bench, presets: ByPreset) -> None:
    picture, row = panels(titles(presets), share_y=True)
    for axes, runs in zip(row, presets.values(), strict=True):
        for index, (method, run) in enumerate(rivals(runs).items()):
            errors = known_mean(run.point_errors, axis=0)
            places = np.arange(len(errors))
            axes.bar(
                places + 0.28 * (index - 1), errors, 0.28, color=series_colour(index), label=method
            )
        axes.set_xticks(places, places, fontsize="small")
        axes.set_xlabel("Point")
        axes.grid(False, axis="x")
    row[0].set_ylabel(ERROR_LABEL)
    row[0].legend(frameon=False, loc="upper left")
    bench.save(picture, "papers-bioid-points")


def plot_anchors(bench: Bench, presets: ByPreset) -> None:
    picture, row = panels(titles(presets), share_y=True)
    for axes, runs in zip(row, presets.values(), strict=True):
        for index, (anchors, trial) in enumerate(ANCHOR_TRIALS.items()):
            axes.plot(RADII, shares(runs[trial]), "o-", color=series_colour(index), label=anchors)
        axes.set(xticks=RADII, xlabel="Radius, pixels")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    row[0].set_ylabel("Points within the radius")
    row[0].legend(frameon=False, loc="lower right", title="Anchors")
    bench.save(picture, "papers-bioid-anchors")
