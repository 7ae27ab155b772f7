"""`workbench align`, `average`, `morph`, `transform` and `symmetrise`, which share options."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from PIL.ImageColor import getrgb
from typer import Argument, Option

from workbench.cli.common import (
    CheckedOption,
    Faults,
    FolderOption,
    ForceOption,
    LabelsArgument,
    SchemeOption,
    SheetOption,
    label_files_in,
    note,
    progress_bar,
    read_for_analysis,
    with_sheet,
    wrong_call,
)
from workbench.core.scheme import Scheme
from workbench.io.pictures import Colour
from workbench.io.text import blamed, counted, listed

if TYPE_CHECKING:
    from workbench.analysis import Specimens

FromArgument = Annotated[
    Path, Argument(metavar="FROM", exists=True, help="Labels, to be averaged.")
]
ToArgument = Annotated[Path, Argument(metavar="TO", exists=True, help="Labels, to be averaged.")]
TextureOption = Annotated[bool, Option("--texture", help="Blends keep their fine texture.")]
BetweenOption = Annotated[
    str,
    Option(metavar="COLUMN=A,B", help="Average only group A of FROM, and only group B of TO."),
]
OnlyOption = Annotated[str, Option(metavar="shape|colour", help="Change only this.")]


@dataclass
class Call:
    """The options that all these commands have."""

    output: FolderOption
    by: Annotated[
        str,
        Option(metavar="HOW", help="anchors, procrustes, size (true size), or two points: A,B."),
    ] = "anchors"
    size: Annotated[str, Option(metavar="W|WxH", help="Default: as fine as the photos.")] = ""
    margin: Annotated[float, Option(metavar="%", help="Around the points.")] = 10.0
    anchors_at: Annotated[
        str, Option(metavar="X,Y,X,Y", help="Their places, in % of the width and height.")
    ] = ""
    fill: Annotated[
        str, Option(metavar="COLOUR", help="Past a photo's edge. Default: its background.")
    ] = ""
    mask: Annotated[str, Option(metavar="WHAT", help="outline, hull, oval, or contours: A,B.")] = ""
    feather: Annotated[float, Option(metavar="%", help="The mask's soft edge.")] = 2.0
    ground: Annotated[str, Option(metavar="COLOUR|none", help="Around the mask.")] = "#808080"
    grey: Annotated[bool, Option("--grey", help="Without colour.")] = False
    match: Annotated[bool, Option("--match", help="One mean and contrast for all.")] = False
    to: Annotated[str | None, Option(metavar="FORMAT", help="Also write the points so.")] = None
    scheme: SchemeOption = None
    checked_only: CheckedOption = False
    sheet: SheetOption = None
    force: ForceOption = False

    def __post_init__(self) -> None:
        self._faults, self._inputs = Faults(), list[Path]()

    def read(self, path: Path) -> "Specimens":
        from workbench.analysis import Specimens

        labels = read_for_analysis(path, self._faults, self.scheme, self.checked_only, False)
        labels = with_sheet(labels, self.sheet, is_first=not self._inputs)
        self._inputs += label_files_in(path, self.sheet)
        with blamed(path):
            return Specimens.of(labels)

    def read_ends(self, first: Path, last: Path, between: str) -> dict[str, "Specimens"]:
        ends = {f"from {first.name}": self.read(first), f"to {last.name}": self.read(last)}
        if not between:
            return ends
        column, _, values = between.partition("=")
        if len(_words(values)) != 2:
            wrong_call("--between takes a column and two of its values, such as sex=female,male")
        chosen = {}
        for (name, specimens), path, value in zip(
            ends.items(), (first, last), _words(values), strict=True
        ):
            groups = _groups(specimens, column.strip(), path)
            alike = [each for each in groups if each.casefold() == value.casefold()]
            if not alike:
                wrong_call(
                    f"{path} has no {value!r} under {column!r}; it has {listed([*groups], 20)}"
                )
            chosen[f"{name}, {column}={value}"] = specimens.joined([groups[each] for each in alike])
        return chosen

    def make(self, kind: str, sets: dict[str, "Specimens"], **own: Any) -> None:
        from workbench.stimuli import Order, Recipe, write_pictures

        order, by, sides = Order(kind, sets), _words(self.by), _numbers(self.size, "--size")
        if len(sides) > 2 or not all(side.is_integer() for side in sides):
            wrong_call("--size is a width in pixels, or a width and a height such as 600x800")
        recipe = Recipe(
            align="points" if len(by) > 1 else self.by.strip().lower(),
            points=tuple(_point(name, order.specimens.scheme) for name in by if len(by) > 1),
            size=(int(sides[0]), int(sides[-1])) if sides else None,
            margin=self.margin,
            places=_numbers(self.anchors_at, "--anchors-at"),
            fill=_colour(self.fill),
            mask=_words(self.mask),
            feather=self.feather,
            ground=_colour(self.ground),
            grey=self.grey,
            match=self.match,
        )
        with progress_bar() as progress:
            how = (self.output, self.to, self.force, self._inputs, progress)
            written = write_pictures(order, replace(recipe, **own), *how, self._faults.messages)
        for fault in written.faults:
            self._faults(fault)
        census, *remarks = written.remarks
        for remark in remarks:
            note(remark)
        typer.echo(f"Wrote {counted(written.count, 'picture')} to {self.output}. {census}")
        self._faults.exit_if_any()


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(",") if word.strip())


def _groups(specimens: "Specimens", typed: str, path: Path) -> dict[str, "Specimens"]:
    column = typed.lower().removeprefix("extra:")
    if column not in specimens.column_names or not (groups := specimens.groups(column)):
        filled = [name for name in specimens.column_names if any(specimens.column(name))]
        wrong_call(f"{path} has no values under {typed!r}; it has {listed(filled, 20)}")
    return groups


def _numbers(text: str, option: str) -> tuple[float, ...]:
    try:
        return tuple(float(word) for word in re.split(r"[\s,;xX×%]+", text) if word)
    except ValueError:
        wrong_call(f"{option} takes numbers, not {text!r}")


def _point(name: str, scheme: Scheme) -> int:
    if name not in scheme.names and not (name.isdecimal() and int(name) < scheme.size):
        wrong_call(f"{name!r} is no point of {scheme.name}")
    return scheme.names.index(name) if name in scheme.names else int(name)


def _colour(text: str) -> Colour | None:
    try:
        return None if text.lower() in ("", "none", "transparent") else getrgb(text)[:3]
    except ValueError:
        wrong_call(f"{text!r} is no colour; give a name, or one such as '#808080'")


def _with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Its first parameter, a Call, becomes that class's fields on the command line."""
    shared = inspect.signature(Call).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        command(Call(**{name: given.pop(name) for name in shared}), **given)

    every = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in every}
    return run


@_with_shared_options
def align(call: Call, labels: LabelsArgument) -> None:
    """Make an aligned picture of every face."""
    call.make("align", {labels.name: call.read(labels)})


@_with_shared_options
def average(
    call: Call,
    labels: LabelsArgument,
    each: Annotated[str, Option(metavar="COLUMN", help="One picture for each of its values.")] = "",
    texture: TextureOption = False,
) -> None:
    """Average the faces' shapes and colours."""
    specimens = call.read(labels)
    sets = _groups(specimens, each, labels) if each else {"average": specimens}
    if blank := len(specimens) - sum(map(len, sets.values())):
        note(f"left out, with nothing under {each!r}: {blank:,}")
    call.make("average", sets, texture=texture)


@_with_shared_options
def morph(
    call: Call,
    first: FromArgument,
    last: ToArgument,
    steps: Annotated[int, Option(metavar="N", help="With both ends.")] = 11,
    start: Annotated[float, Option(metavar="%", help="The first step; may be below 0.")] = 0.0,
    end: Annotated[float, Option(metavar="%", help="The last step; may be above 100.")] = 100.0,
    between: BetweenOption = "",
    only: OnlyOption = "both",
    texture: TextureOption = False,
    gif: Annotated[bool, Option("--gif", help="Also as an animation, there and back.")] = False,
) -> None:
    """Morph from the average of some faces to that of others."""
    sets = call.read_ends(first, last, between)
    how = {"steps": steps, "start": start, "end": end, "texture": texture, "gif": gif}
    call.make("morph", sets, changes=only.lower().replace("color", "colour"), **how)


@_with_shared_options
def transform(
    call: Call,
    labels: LabelsArgument,
    first: FromArgument,
    last: ToArgument,
    amount: Annotated[
        list[str] | None,
        Option(metavar="%", help="Of the difference; may be negative, and repeated. Default: 50."),
    ] = None,
    between: BetweenOption = "",
    only: OnlyOption = "both",
    texture: TextureOption = False,
) -> None:
    """Move every face along the difference between two averages."""
    from workbench.stimuli.recipe import Recipe, typed_amounts

    amounts = typed_amounts(" ".join(amount)) if amount else Recipe.amount
    sets = {labels.name: call.read(labels)} | call.read_ends(first, last, between)
    changes = only.lower().replace("color", "colour")
    call.make("transform", sets, amount=amounts, changes=changes, texture=texture)


@_with_shared_options
def symmetrise(call: Call, labels: LabelsArgument) -> None:
    """Average every face with its own mirror image."""
    call.make("symmetrise", {labels.name: call.read(labels)})
