"""Time `workbench convert` between the native table and a project, and take its peak memory.

    python -m benchmarks.convert [--faces N N]

Each face has 68 random points with their uncertainty, anchors and a confidence, as `workbench fit`
writes them, and a photo of its own. The photos are tiny files, so that hashing them costs little.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.io.formats import write_labels
from workbench.io.schemes import load_scheme

COMMAND = [sys.executable, "-c", "from workbench.cli.main import main; main()", "convert"]
STEPS = [("first.csv", "project.lmproj"), ("project.lmproj", "second.csv")]


def build(folder: Path, count: int) -> None:
    random, images = np.random.default_rng(0), []
    for number in range(count):
        photo = folder / str(number // 1000) / f"{number}.pgm"
        photo.parent.mkdir(exist_ok=True)
        photo.write_bytes(b"P5 4 1 255 " + number.to_bytes(4))
        face = replace(
            Face.of(random.uniform(0, 1000, (68, 2)), Source.MODEL, Status.FITTED),
            anchors=random.uniform(0, 1000, (2, 2)),
            confidence=random.uniform(),
            uncertainty=random.uniform(0, 4, 68),
        )
        images.append(LabelledImage(photo, (face,)))
    write_labels(LabelSet(load_scheme("ibug68"), tuple(images)), folder / STEPS[0][0])


def measure(source: Path, target: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU and peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen([*COMMAND, source, target], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"converting {source.name} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--faces", type=int, nargs="+", default=[10_000, 100_000], metavar="N")
    print("| faces | from | to | seconds | CPU seconds | peak MB |\n" + "| --- " * 6 + "|")
    for count in parser.parse_args().faces:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            # Apart from this process, whose peak memory the commands would inherit.
            builder = multiprocessing.Process(target=build, args=(folder, count))
            builder.start()
            builder.join()
            for source, target in STEPS:
                wall, cpu, peak = measure(folder / source, folder / target)
                kinds = " | ".join(Path(file).suffix for file in (source, target))
                print(f"| {count:,} | {kinds} | {wall:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
