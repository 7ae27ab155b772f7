"""Rebuild the bundled models and the synthetic sample faces from a data folder.

`ibug68` and `open68` need their networks' weights, in the folder where they were trained.
`frl189` builds on `open68`.
"""

import resource
import sys
import time
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from benchmarks.bundle.leaves import write_leaf_study, write_sample_leaves
from benchmarks.bundle.networks.weights import read_networks
from benchmarks.bundle.synthetic import write_synthetic_faces
from benchmarks.support.datasets import DataSet
from workbench.core.labels import LabelSet
from workbench.io.files import bundled_folder
from workbench.io.formats import read_labels
from workbench.io.models.files import load_model, save_model
from workbench.io.schemes import load_scheme
from workbench.training.trainer import TrainingOptions, train_model

IBUG68 = TrainingOptions(
    name="ibug68",
    terms="For research only. The owners of the 300-W data hold that models trained on it inherit "
    "this, so commercial use is not allowed.",
    credits="Trained on 300-W: iBUG's labels (Sagonas, Tzimiropoulos, Zafeiriou and Pantic) on "
    "photos from AFW, Helen and LFPW. Its networks start from those of open68. They also saw "
    "300W-LP (Zhu and others), backgrounds from ImageNet, and photos of MTFL, CFP, UTKFace and "
    "Pointing'04 that were model-labelled with the help of DINOv2 (Meta, Apache 2.0).",
)
OPEN68 = TrainingOptions(
    name="open68",
    terms="CC BY 4.0: any use, with credit.",
    credits="Trained on photos of FairFace (Kärkkäinen and Joo 2021, CC BY 4.0), the Face Research "
    "Lab London Set (DeBruine and Jones 2017, CC BY 4.0) and Pointing'04 (Gourier, Hall and "
    "Crowley 2004), model-labelled by MediaPipe (Apache 2.0).",
)
FRL189 = TrainingOptions(
    name="frl189",
    terms="CC BY 4.0: any use, with credit.",
    credits="Trained on the Face Research Lab London Set (DeBruine and Jones 2017, "
    "doi 10.6084/m9.figshare.5047666.v5).",
)
PARTS = ("leaves", "open68", "frl189", "ibug68", "synthetic")


def all_of_london(folder: Path) -> LabelSet:
    london = DataSet.read(folder / "london")
    return replace(london.train, images=london.train.images + london.test.images)


def build_model(labels: LabelSet, options: TrainingOptions, folder: Path) -> None:
    started, path, said = time.perf_counter(), folder / f"{options.name}.npz", set()

    def progress(what: str, share: float) -> None:
        if what not in said:
            said.add(what)
            print(f"{time.perf_counter() - started:6.0f} s  {what}", file=sys.stderr)

    used = time.process_time()
    model = train_model(labels, options, progress)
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
    for plain, name in ((OPEN68, "open"), (IBUG68, "300w")):
        if plain.name in options.only:
            labels = read_labels(options.data / name / "train.csv", scheme=load_scheme("ibug68"))
            networks = read_networks(options.weights, plain.name)
            build_model(labels, replace(plain, networks=networks), models)
    if "frl189" in options.only:
        build_model(all_of_london(options.data), replace(FRL189, base=load_model("open68")), models)


if __name__ == "__main__":
    main()
