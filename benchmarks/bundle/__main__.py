"""Rebuild the bundled models and the synthetic sample faces from a data folder.

The folder holds 300w/train.csv, london/{train,test}.csv and scenes/train. `ibug68` needs the
weights that `benchmarks.bundle.networks.response` and `.finder` have saved.
"""

import resource
import sys
import time
from argparse import ArgumentParser
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.bundle.learned import with_networks
from benchmarks.bundle.leaves import write_leaf_study, write_sample_leaves
from benchmarks.bundle.networks.crops import read_scenes
from benchmarks.bundle.synthetic import write_synthetic_faces
from benchmarks.support.datasets import DataSet
from workbench.core.labels import LabelSet
from workbench.io.files import bundled_folder
from workbench.io.models.files import save_model
from workbench.training.trainer import TrainingOptions, train_model

IBUG68 = TrainingOptions(
    name="ibug68",
    terms="For research only. The owners of the 300-W data hold that models trained on it inherit "
    "this, so commercial use is not allowed.",
    credits="Trained on 300-W: iBUG's labels (Sagonas, Tzimiropoulos, Zafeiriou and Pantic) on "
    "photos from AFW, Helen and LFPW. Its response network starts from timm's resnet18.a1_in1k "
    "(Wightman, Apache 2.0), and its backgrounds are from ImageNet.",
)
FRL189 = TrainingOptions(
    name="frl189",
    terms="CC BY 4.0: any use, with credit.",
    credits="Trained on the Face Research Lab London Set alone (DeBruine and Jones 2017, "
    "doi 10.6084/m9.figshare.5047666.v5).",
)
PARTS = ("leaves", "ibug68", "frl189", "synthetic")


def all_of_london(folder: Path) -> LabelSet:
    london = DataSet.read(folder / "london")
    return replace(london.train, images=london.train.images + london.test.images)


def build_model(labels: LabelSet, options: TrainingOptions, folder: Path, finish=None) -> None:
    started, path, said = time.perf_counter(), folder / f"{options.name}.npz", set()

    def progress(what: str, share: float) -> None:
        if what not in said:
            said.add(what)
            print(f"{time.perf_counter() - started:6.0f} s  {what}", file=sys.stderr)

    used = time.process_time()
    model = train_model(labels, options, progress)
    model = finish(model) if finish else model
    save_model(model, path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{options.name}: {model.info.face_count} faces, cross-validated error "
        f"{model.info.cross_validated_error:.2f}, {path.stat().st_size / 1e6:.1f} MB, "
        f"{time.perf_counter() - started:.0f} s ({time.process_time() - used:.0f} s of CPU), "
        f"peak memory {peak:.1f} GB"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--weights", type=Path, default=Path(), help="the networks' folder")
    options = parser.parse_args()
    models = bundled_folder("resources") / "models"
    if "synthetic" in options.only:
        folder = bundled_folder("sample_data") / "synthetic"
        write_synthetic_faces(all_of_london(options.data), folder)
    if "leaves" in options.only:
        write_sample_leaves(bundled_folder("sample_data") / "leaves")
        write_leaf_study(bundled_folder("sample_data") / "sun-and-shade")
    if "frl189" in options.only:
        build_model(all_of_london(options.data), FRL189, models)
    if "ibug68" in options.only:
        labels, scenes = DataSet.read(options.data / "300w").train, read_scenes(options.data)
        finish = partial(with_networks, labels=labels, scenes=scenes, folder=options.weights)
        build_model(labels, IBUG68, models, finish)


if __name__ == "__main__":
    main()
