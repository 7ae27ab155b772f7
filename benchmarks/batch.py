"""How `workbench fit` scales with --jobs, and its memory with the number of photos.

    python -m benchmarks.batch DATA_FOLDER [--photos N]

The photos are links to those of the 300w test set, used over again as needed. Time runs from the
start of the command to its end; memory is the peak of the sum over its processes.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil

from workbench.io.formats import read_labels

COMMAND = (sys.executable, "-c", "from workbench.cli.main import main; main()", "fit")


def linked(photos: list[Path], folder: Path, count: int) -> Path:
    folder.mkdir()
    for number, photo in zip(range(count), cycle(photos)):
        (folder / f"{number}{photo.suffix}").symlink_to(photo)
    return folder


def measure(folder: Path, output: Path, jobs: int) -> tuple[float, float]:
    """Seconds and megabytes."""
    start, peak = time.perf_counter(), 0
    words = [*COMMAND, str(folder), "-o", str(output), "--jobs", str(jobs)]
    with psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as command:
        while command.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [command, *command.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.2)
    if command.returncode:
        sys.exit(f"workbench fit ended with status {command.returncode}")
    return time.perf_counter() - start, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument(
        "--photos", type=int, default=500, help="the large batch has ten times this"
    )
    options = parser.parse_args()
    photos = [image.path for image in read_labels(options.data / "300w" / "test.csv").images]
    few, many = options.photos, 10 * options.photos
    results = {}
    with tempfile.TemporaryDirectory() as name:
        folders = {count: linked(photos, Path(name, str(count)), count) for count in (few, many)}
        for count, jobs in ((few, 1), (few, 2), (many, 2)):
            output = Path(name, f"{count}-{jobs}.csv")
            seconds, megabytes = results[count, jobs] = measure(folders[count], output, jobs)
            print(
                f"{count:,} photos, --jobs {jobs}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True
            )
    print(f"speed of 2 jobs over 1: {results[few, 1][0] / results[few, 2][0]:.2f}")
    print(f"memory of {many:,} photos over {few:,}: {results[many, 2][1] / results[few, 2][1]:.2f}")


if __name__ == "__main__":
    main()
