"""300w's true points as another network's heat maps, with a false peak for every sixth point."""

from collections.abc import Callable
from dataclasses import dataclass
from time import process_time

import numpy as np

from benchmarks.support.bench import parser_for
from benchmarks.support.datasets import thinned
from benchmarks.support.tables import ERROR_NOTE, Goal, figure, print_table
from workbench.core.arrays import Floats
from workbench.core.pyramid import Pyramid
from workbench.core.response_maps import ResponseMaps
from workbench.core.shape.geometry import lengths, to_pairs
from workbench.evaluation.metrics import relative_error
from workbench.io.formats import read_labels
from workbench.io.images import read_image
from workbench.io.models.files import DEFAULT_MODEL, load_model

FALSE_EVERY, FALSE_APART = 6, 0.5  # points, and eye distances
CROP = 1.6  # the maps' side, in the face's longer side
GOAL = Goal(2.0)


@dataclass(frozen=True)
class Network:
    side: int = 64
    width: float = 1.5  # a peak's standard deviation, in cells
    true_height: float = 0.7  # where there is a false peak, whose height is 1
    noise: float = 0.0
    output: Callable[[Floats], Floats] = np.asarray
    goal: Goal | None = GOAL

    def heat(self, cells: Floats) -> Floats:
        x, y = np.exp(-0.5 * ((np.arange(self.side) - cells.T[..., None]) / self.width) ** 2)
        return np.asarray(y[:, :, None] * x[:, None])

    def respond(self, true: Floats, span: float, random: np.random.Generator) -> ResponseMaps:
        cell = CROP * np.ptp(true, axis=0).max() / self.side
        middle = (true.min(axis=0) + true.max(axis=0)) / 2 + random.uniform(-cell, cell, 2)
        corner = middle - cell * self.side / 2
        values, misled = self.heat((true - corner) / cell), true[::FALSE_EVERY]
        false = misled + FALSE_APART * span * to_pairs(
            np.exp(2j * np.pi * random.random(len(misled)))
        )
        values[::FALSE_EVERY] *= self.true_height
        values[::FALSE_EVERY] += self.heat((false - corner) / cell)
        if self.noise:
            values += random.normal(0, self.noise, values.shape)
        return ResponseMaps(self.output(values), np.column_stack([cell * np.eye(2), corner]))


NETWORKS = {
    "Heat, 64×64": Network(),
    "Heat, 128×128": Network(side=128),
    "With noise of 0.04": Network(noise=0.04),
    "Log probabilities": Network(output=lambda heat: np.log(heat + 1e-9)),
    "The false peak five times as high": Network(true_height=0.2),
    "Peaks twice as wide": Network(width=3.0, goal=None),
    "The false peak alone": Network(true_height=0.0, goal=None),
}


def main() -> None:
    options = parser_for(__doc__, ()).parse_args()
    folder, model = options.data / "300w", load_model(DEFAULT_MODEL)
    labels = thinned(read_labels(folder / "test.csv", "csv", folder / "scheme.toml"), options.limit)
    random, times = np.random.default_rng(0), []
    errors = {name: [] for name in NETWORKS}
    for path, face in labels.faces():
        photo, anchors = Pyramid(read_image(path)), model.scheme.anchors_of(face.points)
        for name, network in NETWORKS.items():
            maps = network.respond(face.points, float(lengths(anchors[1] - anchors[0])), random)
            started, voted = process_time(), model.fit(photo, responses=maps).points
            times.append(process_time() - started)
            both = np.array([maps.objects(photo.image.shape)[0].peaks, voted])
            errors[name].append(relative_error(both, face.points, anchors))
    rows = (
        {
            "Maps": name,
            "Plain peaks": figure(np.mean(own, axis=0)[0]),
            "Voted": figure(np.mean(own, axis=0)[1], NETWORKS[name].goal),
            "Voted, worst face": figure(np.max(own, axis=0)[1]),
        }
        for name, own in errors.items()
    )
    note = (
        f"The anchors come from the maps. A fit takes {1000 * np.median(times):.0f} ms of CPU time."
    )
    print_table(f"Outside maps on {labels.face_count} faces of 300w", rows, f"{ERROR_NOTE} {note}")


if __name__ == "__main__":
    main()
