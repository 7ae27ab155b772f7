"""How many planted labelling mistakes `workbench check` puts at the top of its list."""

import numpy as np

from benchmarks.planting import FAR_OFF, plant_mistakes
from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.datasets import SETS, face_count
from benchmarks.support.tables import Goal, figure, print_table
from workbench.core.labels import LabelSet
from workbench.evaluation.mistakes.diagnosis import Kind
from workbench.evaluation.mistakes.finder import find_mistakes
from workbench.evaluation.truth import numbered_faces
from workbench.io.models.files import bundled_model_for

SPOILT, TOP = 0.05, 0.10
GOALS = {"300w": Goal(least=90, unit="%")}


def main() -> None:
    parser = parser_for(__doc__, SETS)
    parser.add_argument("--draws", type=int, default=5, metavar="N", help="of the mistakes")
    parser.add_argument("--split", choices=("test", "train"), default="test", help="train, to tune")
    bench = Bench(parser)
    calls = [
        (data.name, getattr(data, bench.options.split), with_model, bench.options.draws)
        for data in bench.sets
        for with_model in ((True, False) if data.test.scheme.face else (False,))
    ]
    print_table(
        "Finding mistakes",
        bench.each(measure, calls),
        f"In each draw {SPOILT:.0%} of the faces get one mistake, the kinds in turn: sides swapped "
        "on the whole face or on one contour and its twin; two to four neighbours on a contour "
        f"reversed; one point moved by {FAR_OFF[0]:.0%} to {FAR_OFF[1]:.0%} of the anchor "
        "distance; another photo's labels. The other faces count as correct, though some are not. "
        "The bundled frl189 was trained on all London faces.",
    )


def measure(name: str, labels: LabelSet, with_model: bool, draws: int) -> dict[str, object]:
    model = bundled_model_for(labels.scheme) if with_model else None
    places = [place for place, _ in numbered_faces(labels)]
    on_top: dict[Kind, list[bool]] = {}
    named, alarms = [], []
    for draw in range(draws):
        spoilt, planted = plant_mistakes(labels, SPOILT, np.random.default_rng(draw))
        kinds = {places[row]: kind for row, kind in planted.items()}
        for rank, finding in enumerate(find_mistakes(spoilt, model).findings, 1):
            if kind := kinds.get(finding.face):
                on_top.setdefault(kind, []).append(rank <= TOP * len(places))
                named.append(finding.likely and finding.reasons[0].kind is kind)
            else:
                alarms.append(finding.likely)
    everyone = [hit for hits in on_top.values() for hit in hits]
    return {
        "Set": name,
        "Faces": face_count(labels),
        "Model": model.name if model else "none",
        f"In the top {TOP:.0%}": figure(100 * np.mean(everyone), GOALS.get(name), 1, "%"),
        **{
            kind.capitalize(): f"{sum(on_top.get(kind, ()))} of {len(on_top.get(kind, ()))}"
            for kind in Kind
        },
        "Called likely, by the right name": f"{np.mean(named):.0%}",
        "Others called likely": f"{np.mean(alarms):.1%}",
    }


if __name__ == "__main__":
    main()
