"""Rebuild the places of frl189's points on the standard head, from London's training faces."""

from argparse import ArgumentParser
from pathlib import Path

import workbench
from benchmarks.support.datasets import DataSet
from workbench.io.files import bundled_folder
from workbench.training.head_places import placed_on_head

NOTE = """\
# Each point's (x, y, z) on the standard head, in cm, from `python -m benchmarks.bundle.heads`.
# After the Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0).
"""


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--base", default="open68", help="a model of the 68 points")
    options = parser.parse_args()
    labels = DataSet.read(options.data / "london").train
    places = placed_on_head(labels, workbench.load_model(options.base), labels.face_count).head
    cells = [f"{list(place)}," for place in places]
    rows = "".join(f"  {' '.join(cells[at : at + 4])}\n" for at in range(0, len(cells), 4))
    path = bundled_folder("resources") / "heads" / "frl189.toml"
    path.write_text(f"{NOTE}head = [\n{rows}]\n", "utf-8")


if __name__ == "__main__":
    main()
