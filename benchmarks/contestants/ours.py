"""This product, trained as `workbench train` trains it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import workbench
from benchmarks.support.cache import Fitter, Training
from benchmarks.support.datasets import BUNDLED_SET, DataSet
from workbench.core.labels import LabelSet
from workbench.core.model import Model
from workbench.core.networks.trunk import Trunk
from workbench.io.files import bundled_folder
from workbench.io.models.files import DEFAULT_MODEL, load_model, save_model
from workbench.io.models.trunk import fetch_trunk, read_trunk, trunk_at_hand

MODEL = "model.npz"
SOURCE = ("core/**/*.py", "training/**/*.py", "io/models/*.py")


@dataclass(frozen=True)
class Ours:
    preset: str = "default"
    with_base: bool = False  # the default base; otherwise as with `--base none --trunk none`

    @property
    def name(self) -> str:
        preset = "" if self.preset == "default" else f"-{self.preset}"
        return f"ours{preset}{'-base' * self.with_base}"

    def spec(self, labels: LabelSet) -> str:
        package = Path(workbench.__file__).parent
        files = [file for pattern in SOURCE for file in sorted(package.glob(pattern))]
        if self.with_base:
            files.append(bundled_folder("resources") / "models" / f"{DEFAULT_MODEL}.npz")
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()

    def train(self, labels: LabelSet, folder: Path) -> None:
        # Here, so that the peers' processes do not count SciPy and scikit-learn as their memory.
        from workbench.training.trainer import TrainingOptions, train_model

        base = "default" if self.with_base else None
        options = TrainingOptions(self.name, self.preset, base, trunk=None)
        save_model(train_model(labels, options, None), folder / MODEL)

    def fitter(self, labels: LabelSet, folder: Path) -> Fitter:
        return fitter_of(load_model(folder / MODEL))


def the_trunk() -> Trunk:
    return read_trunk(Path(trunk_at_hand() or fetch_trunk()))


def fitter_of(model: Model) -> Fitter:
    return lambda image, anchors: model.fit(image, anchors).points


def model_file(training: Training) -> Path:
    return training.folder / MODEL


def has_base(data: DataSet) -> bool:
    """Whether the default base adds faces that the set does not have."""
    return data.train.scheme.face and data.name != BUNDLED_SET
