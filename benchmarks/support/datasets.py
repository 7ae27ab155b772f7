"""The labelled sets: in the data folder, each has train.csv, test.csv and scheme.toml."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.formats import read_labels

SETS = ("300w", "imm", "bioid", "london", "flywings")
BUNDLED_SET = "300w"  # what the default model was trained on


@dataclass(frozen=True)
class DataSet:
    name: str
    train: LabelSet
    test: LabelSet

    @staticmethod
    def read(folder: Path) -> "DataSet":
        scheme = folder / "scheme.toml"
        train, test = (
            read_labels(folder / name, "csv", scheme) for name in ("train.csv", "test.csv")
        )
        return DataSet(folder.name, train, test)


def face_count(labels: LabelSet) -> int:
    return sum(len(image.faces) for image in labels.images)


def thinned(labels: LabelSet, count: int | None) -> LabelSet:
    """At most `count` photos, evenly spread: neighbours in a table are often one person."""
    if count is None or count >= len(labels.images):
        return labels
    places = np.arange(count) * len(labels.images) // count
    return replace(labels, images=tuple(labels.images[place] for place in places))


def drawn(labels: LabelSet, count: int, seed: int) -> LabelSet:
    """One face each of `count` people, at random."""
    people = defaultdict(list)
    for path, face in labels.faces():
        people[face.subject or path].append(LabelledImage(path, (face,)))
    random = np.random.default_rng([count, seed])
    photos = list(people.values())
    chosen = (photos[person] for person in random.choice(len(photos), count, replace=False))
    return replace(labels, images=tuple(own[random.integers(len(own))] for own in chosen))
