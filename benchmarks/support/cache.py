"""Trained models, kept on disk with what their training cost, so that none is made twice."""

import fcntl
import hashlib
import json
import multiprocessing
import resource
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol

import cv2

from workbench.core.arrays import Floats, Image
from workbench.core.labels import LabelSet

OUT = Path(__file__).resolve().parent.parent / "out"
RECORD = "record.json"

Fitter = Callable[[Image, Floats], Floats]  # a photo and its anchors to the points


class Contestant(Protocol):
    @property
    def name(self) -> str: ...

    def spec(self, labels: LabelSet) -> str:
        """All that decides the model besides the faces. When it changes, training is redone."""

    def train(self, labels: LabelSet, folder: Path) -> None: ...

    def fitter(self, labels: LabelSet, folder: Path) -> Fitter: ...


@dataclass(frozen=True)
class Record:
    spec: str
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int
    model_bytes: int


@dataclass(frozen=True)
class Training:
    """One contestant on one choice of faces."""

    contestant: Contestant
    labels: LabelSet
    root: Path = OUT / "models"

    @property
    def folder(self) -> Path:
        digest = hashlib.sha256()
        count = 0
        for path, face in self.labels.faces():
            digest.update(path.name.encode() + face.points.tobytes())
            count += 1
        name = f"{self.labels.scheme.name}-{count}-{digest.hexdigest()[:8]}"
        return self.root / self.contestant.name / name

    @property
    def record(self) -> Record:
        return Record(**json.loads((self.folder / RECORD).read_text()))

    @property
    def title(self) -> str:
        return f"{self.contestant.name} on {self.folder.name}"

    @property
    def is_done(self) -> bool:
        return (self.folder / RECORD).exists()

    @property
    def is_current(self) -> bool:
        return self.is_done and self.record.spec == self.contestant.spec(self.labels)

    def fitter(self) -> Fitter:
        return self.contestant.fitter(self.labels, self.folder)


def train_all(trainings: Iterable[Training], jobs: int = 1) -> None:
    """Each in a fresh process, which inherits this one's peak memory: call it early."""
    due = list({training.folder: training for training in trainings}.values())
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, context, max_tasks_per_child=1) as pool:
        for training, record in zip(due, pool.map(_train_alone, due), strict=True):
            print(f"trained {training.title} in {record.cpu_seconds:.0f} s", file=sys.stderr)


def _train_alone(training: Training) -> Record:
    """If another command is at the same training, wait for it and take its model."""
    training.folder.parent.mkdir(parents=True, exist_ok=True)
    with training.folder.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"waiting for another command to train {training.title}", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if training.is_current:
                return training.record
        return _train(training)


def _train(training: Training) -> Record:
    cv2.setNumThreads(1)
    folder = training.folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    spec = training.contestant.spec(training.labels)
    cpu_before, wall_before = _cpu_seconds(), time.perf_counter()
    training.contestant.train(training.labels, folder)
    record = Record(
        spec,
        _cpu_seconds() - cpu_before,
        time.perf_counter() - wall_before,
        max(usage.ru_maxrss for usage in _usages()) * (1 if sys.platform == "darwin" else 1024),
        sum(file.stat().st_size for file in folder.iterdir()),
    )
    (folder / RECORD).write_text(json.dumps(asdict(record), indent=2))
    return record


def _usages() -> list[resource.struct_rusage]:
    return [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


def _cpu_seconds() -> float:
    return sum(usage.ru_utime + usage.ru_stime for usage in _usages())
