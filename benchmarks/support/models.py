"""The model that stands for the product on each set."""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks.contestants.ours import Ours, model_file
from benchmarks.support.bench import Bench
from benchmarks.support.cache import Training
from benchmarks.support.datasets import BUNDLED_SET
from workbench.io.models.files import DEFAULT_MODEL

MODEL_NOTE = f"The model is {DEFAULT_MODEL} on {BUNDLED_SET}, and elsewhere one of that set alone."


def add_model_option(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help="a name or file, in place of each set's own model")


def models_for(bench: Bench) -> list[str | Path]:
    """For `load_model`, one for each set; those that are absent are trained first."""
    if bench.options.model:
        return [bench.options.model] * len(bench.sets)
    own = {data.name: Training(Ours(), data.train) for data in bench.sets}
    own.pop(BUNDLED_SET, None)
    bench.train(own.values())
    return [
        model_file(own[data.name]) if data.name in own else DEFAULT_MODEL for data in bench.sets
    ]


def model_note(bench: Bench) -> str:
    return f"The model is {bench.options.model}." if bench.options.model else MODEL_NOTE
