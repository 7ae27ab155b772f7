"""`workbench train`: a model from labelled faces."""

from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from workbench.cli.common import (
    AnyTurnOption,
    Faults,
    LabelsArgument,
    MirroredOption,
    SchemeOption,
    SheetOption,
    checked_output,
    model_named,
    note,
    progress_bar,
    read_input,
    scheme_named,
    warn,
    wrong_call,
)
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet
from workbench.core.model import Model
from workbench.core.networks.trunk import Trunk
from workbench.core.words import plural
from workbench.evaluation.truth import HOW_TO_APPROVE
from workbench.io.files import make_folder
from workbench.io.models.files import save_model
from workbench.io.models.trunk import FETCHING, obtain_trunk, trunk_at_hand
from workbench.io.text import counted


class PresetName(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


def train(
    labels: LabelsArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL.npz", help="The model file.")],
    scheme: SchemeOption = None,
    preset: Annotated[
        PresetName, Option(case_sensitive=False, help="paper: the papers' published settings.")
    ] = PresetName.DEFAULT,
    base: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE|none",
            help="The model to build on. Default: ibug68 for faces, none with --preset paper.",
        ),
    ] = None,
    trunk: Annotated[
        str | None,
        Option(
            metavar="DIR|none", help="The pretrained trunk. Default: fetched once from the hub."
        ),
    ] = None,
    any_turn: AnyTurnOption = False,
    mirrored: MirroredOption = False,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
    terms: Annotated[str, Option(help="Terms of use to store in the model.")] = "",
    credits: Annotated[str, Option(help="Credits to store in the model.")] = "",
    sheet: SheetOption = None,
    force: Annotated[bool, Option("--force", help="Replace the model file if it exists.")] = False,
) -> None:
    """Train a model on approved and imported faces."""
    from workbench.training.trainer import TrainingOptions, train_model

    if output.suffix.lower() != ".npz":
        wrong_call(f"{output}: a model file's name ends in .npz")
    faults = Faults()
    result = checked_output([output], force, faults, [labels, Path(base or labels)])
    given = read_input(labels, faults, sheet, scheme=scheme_named(scheme))
    faces = _trusted(given, labels)
    options = TrainingOptions(
        output.stem,
        preset.value,
        "default",
        seed,
        terms,
        credits,
        partial(_trunk, trunk),
        any_turn,
        mirrored,
    )
    if base is not None:
        options = replace(options, base=None if base.lower() == "none" else model_named(base))
    with progress_bar() as progress:
        model = train_model(faces, options, progress, faults)
    with result.writing():
        make_folder(output.parent)
        save_model(model, output)
    if (parent := options.base_for(faces.scheme)) and not model.info.base:
        warn(f"{parent.name} recognised no faces here, so the model does not build on it.")
    typer.echo(_summary(model, output))
    faults.exit_if_any()


def _trunk(named: str | None) -> Trunk | None:
    if (source := named or trunk_at_hand()) is None:
        note(f"{FETCHING} --trunk reads it from a folder, or does without.")
    try:
        return obtain_trunk(source, note)
    except WorkbenchError as error:
        wrong_call(str(error))


def _trusted(labels: LabelSet, source: Path) -> LabelSet:
    """Without the fits that nobody has approved: a model would learn its own mistakes from them."""
    trusted = labels.only(lambda face: face.is_truth)
    kept, given = trusted.face_count, labels.face_count
    if not kept:
        raise WorkbenchError(
            f"{source}: holds no approved or imported {labels.scheme.noun} to train on. "
            f"{HOW_TO_APPROVE}"
        )
    if kept < given:
        warn(
            f"Training on {kept} of {counted(given, labels.scheme.noun)}; the others are "
            f"not approved or imported."
        )
    return trusted


def _summary(model: Model, output: Path) -> str:
    info = model.info
    built_on = f", built on {info.base}" if info.base else ""
    lines = [f"Wrote {output}: {info.face_count} training {plural(model.scheme.noun)}{built_on}."]
    if (error := info.cross_validated_error) is not None:
        lines.append(f"Cross-validated error: {error:.2f}% of the anchor distance.")
    if info.terms:
        lines.append(f"Terms: {info.terms}")
    return "\n".join(lines)
