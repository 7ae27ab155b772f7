"""Kill a process that is editing a project, at random moments, and look at what is left.

    python -m benchmarks.durability [KILLS]

After each kill the project must open, and hold exactly the edits that the process had acknowledged,
or those and the whole of the next one.
"""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.controller.project.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, Source, Status
from workbench.io.project.records import ImageFile, ImageLabels, Setup
from workbench.io.project.store import ProjectStore
from workbench.io.schemes import load_scheme

IMAGES = 40
SCHEME = load_scheme("ibug68")


@dataclass
class Tally:
    kills: int = 0
    inside_a_transaction: int = 0
    acknowledged: int = 0
    failures: int = 0


def labels_of(edit: int) -> ImageLabels:
    face = Face.of(np.full((SCHEME.size, 2), float(edit)), Source.PERSON, Status.EDITED)
    return ImageLabels((face,) * (1 + edit % 3))


def images_of(edit: int) -> list[int]:
    """Mostly one, as a drag changes; now and then many, as Fit all does."""
    rng = random.Random(edit)
    return rng.sample(range(1, IMAGES + 1), rng.choice([1, 1, 1, 25]))


def state_after(last: int) -> dict[int, int]:
    state: dict[int, int] = {}
    for edit in range(last, 0, -1):
        state = dict.fromkeys(images_of(edit), edit) | state
        if len(state) == IMAGES:
            break
    return dict.fromkeys(range(1, IMAGES + 1), 0) | state


def stored_state(path: Path) -> dict[int, int]:
    """The number of each image's last edit, or -1 where its labels are those of no edit."""
    state = {}
    with closing(ProjectStore.open(path)) as store:
        for image in store.entries():
            faces = store.labels(image).faces
            edit = int(faces[0].points[0, 0]) if faces else -1
            is_whole = len(faces) == 1 + edit % 3 and all((f.points == edit).all() for f in faces)
            state[image] = edit if is_whole else -1
    return state


def edit_for_ever(path: Path, first: int) -> None:
    document = Document(ProjectStore.open(path))
    for edit in range(first, sys.maxsize):
        document.edit("Edit", dict.fromkeys(images_of(edit), labels_of(edit)))
        if document.save_problem:
            sys.exit(document.save_problem)
        print(edit, flush=True)


def run(folder: Path, kills: int, seed: int = 0) -> Tally:
    path, rng, tally, last = folder / "victim.lmproj", random.Random(seed), Tally(), 0
    records = [(i, ImageFile(str(folder / f"{i}.jpg")), labels_of(0)) for i in range(1, IMAGES + 1)]
    ProjectStore.create(path, Setup(SCHEME), records)
    for _ in range(kills):
        command = [sys.executable, "-m", "benchmarks.durability", "edit", str(path), str(last + 1)]
        root = Path(__file__).resolve().parent.parent
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as writer:
            lines = [writer.stdout.readline()]
            time.sleep(rng.uniform(0, 0.15))
            writer.kill()
            lines += writer.stdout.readlines()
        acknowledged = max(int(line) for line in lines if line.endswith("\n"))
        tally.kills += 1
        tally.acknowledged += acknowledged - last
        tally.inside_a_transaction += Path(f"{path}-journal").exists()
        try:
            state = stored_state(path)
        except WorkbenchError:
            tally.failures += 1
            break
        tally.failures += state not in (state_after(acknowledged), state_after(acknowledged + 1))
        last = max(state.values())
    return tally


def main() -> None:
    if sys.argv[1:2] == ["edit"]:
        edit_for_ever(Path(sys.argv[2]), int(sys.argv[3]))
    with tempfile.TemporaryDirectory() as folder:
        tally = run(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 200)
    print(f"kills                        {tally.kills}")
    print(f"  inside a transaction       {tally.inside_a_transaction}")
    print(f"edits acknowledged           {tally.acknowledged}")
    print(f"projects damaged or behind   {tally.failures}")
    sys.exit(bool(tally.failures))


if __name__ == "__main__":
    main()
