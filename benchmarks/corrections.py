"""A simulated user pins the worst point to its true place, again and again."""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.models import add_model_option, model_note, models_for
from benchmarks.support.plots import ERROR_LABEL, panels
from benchmarks.support.tables import ERROR_NOTE, Goal, figure, mean_error, print_table
from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet
from workbench.core.model import Model
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import lengths
from workbench.evaluation.gallery import series_colour
from workbench.evaluation.metrics import known_mean, relative_error, span
from workbench.io.images import read_image
from workbench.io.models.files import load_model

Pins = dict[int, tuple[float, float]]

CORRECTIONS = 10
SHOWN = (0, 1, 3, 5, 10)
JUDGED_AT = 5
SETS = ("300w", "imm", "london")
NEVER_WORSE = Goal(1)
# The standard deviation of a click in x and in y, as a share of the anchor distance.
SLIPS = {"exact clicks": 0.0, "imprecise clicks": 0.015}


def main() -> None:
    parser = parser_for(__doc__, SETS)
    add_model_option(parser)
    bench = Bench(parser)
    calls = zip(models_for(bench), (data.test for data in bench.sets), strict=True)
    errors = dict(zip(bench.options.sets, bench.each(correct_set, calls), strict=True))
    print_table(
        "Error after each correction",
        (row for name, own in errors.items() for row in error_rows(name, own)),
        f"{ERROR_NOTE} An imprecise click has a standard deviation of "
        f"{SLIPS['imprecise clicks']:.1%} of that distance in x and in y. {model_note(bench)}",
    )
    print_table(
        "Error with refit over error without",
        (row for name, own in errors.items() for row in ratio_rows(name, own)),
    )
    plot(bench, errors)


def corrected(
    start: Floats, true: Floats, clicks: Floats, refit: Callable[[Pins], Floats] | None
) -> Floats:
    """(CORRECTIONS + 1, n, 2): the points after each correction. No point is pinned twice."""
    history, pins = [start], {}
    for _ in range(CORRECTIONS):
        distances = lengths(history[-1] - true)
        distances[list(pins)] = -1
        worst = int(np.nanargmax(distances))
        pins[worst] = tuple(clicks[worst])
        moved = history[-1].copy()
        moved[worst] = clicks[worst]
        history.append(refit(dict(pins)) if refit else moved)
    return np.array(history)


def correct_face(model: Model, photo: Pyramid, true: Floats, slips: Floats) -> Floats:
    """(kinds of click, without and with refit, CORRECTIONS + 1) errors."""
    anchors = model.scheme.anchors_of(true)

    def refit(pins: Pins) -> Floats:
        return model.fit(photo, anchors, pins).points

    try:
        start = refit({})
    except WorkbenchError:
        return np.full((len(SLIPS), 2, CORRECTIONS + 1), np.nan)
    histories = [
        [corrected(start, true, true + size * span(anchors) * slips, way) for way in (None, refit)]
        for size in SLIPS.values()
    ]
    return relative_error(np.array(histories), true, anchors)


def correct_set(model: str | Path, labels: LabelSet) -> Floats:
    """As `correct_face`, with the faces along a last axis."""
    loaded, random = load_model(model), np.random.default_rng(0)
    errors = []
    for path, face in labels.faces():
        slips = random.standard_normal(face.points.shape)
        errors.append(correct_face(loaded, Pyramid(read_image(path)), face.points, slips))
    return np.stack(errors, axis=-1)


def error_rows(name: str, errors: Floats) -> list[dict[str, object]]:
    return [
        {"Set": name, "User": clicks, "Refit": "yes" if refit else "no"}
        | {str(count): mean_error(errors[kind, refit, count]) for count in SHOWN}
        for (kind, clicks), refit in product(enumerate(SLIPS), (0, 1))
    ]


def ratio_rows(name: str, errors: Floats) -> list[dict[str, object]]:
    rows = []
    for (clicks, slip), (without, refitted) in zip(
        SLIPS.items(), known_mean(errors, axis=-1), strict=True
    ):
        ratios = refitted / without
        rows.append(
            {
                "Set": name,
                "User": clicks,
                f"After {JUDGED_AT}": figure(ratios[JUDGED_AT]),
                "At the worst count": figure(ratios[1:].max(), None if slip else NEVER_WORSE, 3),
            }
        )
    return rows


def plot(bench: Bench, errors: dict[str, Floats]) -> None:
    picture, row = panels(list(errors))
    for axes, own in zip(row, errors.values(), strict=True):
        means = known_mean(own, axis=-1)
        for refit, (kind, clicks) in product((0, 1), enumerate(SLIPS)):
            label = f"{'With refit' if refit else 'Only that point moves'}, {clicks}"
            style = "--" if kind else "-"
            axes.plot(means[kind, refit], style, color=series_colour(1 - refit), label=label)
        axes.set(xlabel="Corrections", xlim=(0, CORRECTIONS), ylim=(0, None))
    row[0].set_ylabel(ERROR_LABEL)
    row[0].legend(frameon=False, loc="lower left", fontsize="small")
    bench.save(picture, "corrections")


if __name__ == "__main__":
    main()
