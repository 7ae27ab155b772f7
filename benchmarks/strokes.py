"""A simulated user draws one stroke along the true jaw of each of indoor's faces."""

from time import process_time

import numpy as np
from scipy.ndimage import gaussian_filter1d

from benchmarks.support.bench import parser_for
from benchmarks.support.datasets import thinned
from benchmarks.support.tables import ERROR_NOTE, Goal, figure, print_table
from workbench.batch import faces
from workbench.batch.fitter import Fitter
from workbench.core.arrays import Floats
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import arc_lengths, lengths, resampled, smooth_curve
from workbench.core.shape.stroke import onto_stroke
from workbench.io.formats import read_labels
from workbench.io.images import read_image
from workbench.io.models.files import DEFAULT_MODEL, load_model

JAW = list(range(17))
# In eye distances: the wobble's standard deviation in x and in y, and the run past each end.
HANDS = {
    "One stroke": (0.01, 0.0),
    "One stroke, past both ends": (0.01, 0.3),
    "One stroke, twice the wobble": (0.02, 0.0),
}
GOALS = {"One stroke": Goal(1.5)}
EVENTS = 100  # mouse positions to an eye distance
WOBBLE_EVENTS = 10  # the Gaussian width over which the hand's errors are alike


def drawn(
    jaw: Floats, span: float, wobble: float, past: float, random: np.random.Generator
) -> Floats:
    """In either direction."""
    line = smooth_curve(jaw, closed=False)
    outward = line[[0, -1]] - line[[1, -2]]
    ends = line[[0, -1]] + past * span * outward / lengths(outward)[:, None]
    line = np.vstack([ends[0], line, ends[1]])
    line = resampled(line, round(EVENTS * arc_lengths(line)[-1] / span))
    errors = gaussian_filter1d(random.standard_normal(line.shape), WOBBLE_EVENTS, 0, mode="wrap")
    return (line + wobble * span * errors / errors.std())[:: random.choice([1, -1])]


def scores(points: Floats, true: Floats, span: float) -> Floats:
    """The jaw's distance from the polyline through the true jaw, its error, and the others'."""
    outline, errors = resampled(true[JAW], 4000), lengths(points - true)
    apart = lengths(points[JAW, None] - outline).min(axis=1)
    return 100 / span * np.array([apart.mean(), errors[JAW].mean(), np.delete(errors, JAW).mean()])


def main() -> None:
    options = parser_for(__doc__, ()).parse_args()
    folder, fitter = options.data / "indoor", Fitter(load_model(DEFAULT_MODEL))
    labels = thinned(read_labels(folder / "test.csv", "csv", folder / "scheme.toml"), options.limit)
    scheme, random = fitter.model.scheme, np.random.default_rng(0)
    results, whole, times = {"The fit": [], **{hand: [] for hand in HANDS}}, [], []
    for path, true in labels.faces():
        photo, anchors = Pyramid(read_image(path)), scheme.anchors_of(true.points)
        span, face = float(lengths(anchors[1] - anchors[0])), faces.blank_face(scheme, anchors)
        face = faces.with_fit(face, fitter.fit(photo, face))
        results["The fit"].append(scores(face.points, true.points, span))
        for hand, (wobble, past) in HANDS.items():
            stroke, started = drawn(true.points[JAW], span, wobble, past, random), process_time()
            places = onto_stroke(stroke, face.points, scheme.contours.values())
            times.append(process_time() - started)
            whole.append(sorted(places) == JAW)
            new = np.array([*places.values()]).reshape(-1, 2)
            moved = faces.placed(face, list(places), new, scheme)
            moved = faces.with_fit(moved, fitter.fit(photo, moved))
            results[hand].append(scores(moved.points, true.points, span))
    wholes = dict(zip(HANDS, np.reshape(whole, (-1, len(HANDS))).mean(axis=0), strict=True))
    rows = (
        {
            "": name,
            "Jaw from the true outline": figure(np.mean(own, axis=0)[0], GOALS.get(name)),
            "Worst face": figure(np.max(own, axis=0)[0]),
            "Jaw's error": figure(np.mean(own, axis=0)[1]),
            "Other points' error": figure(np.mean(own, axis=0)[2]),
            "Took just the 17": f"{wholes[name]:.0%}" if name in wholes else "",
        }
        for name, own in results.items()
    )
    note = f"A stroke is matched in {1000 * np.median(times):.0f} ms of CPU time."
    print_table(f"One stroke on {labels.face_count} faces of indoor", rows, f"{ERROR_NOTE} {note}")


if __name__ == "__main__":
    main()
