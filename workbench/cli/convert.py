"""`workbench convert`: labels from one format to another."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from workbench.cli.common import (
    Faults,
    ForceOption,
    SchemeOption,
    SheetOption,
    note,
    read_input,
    scheme_named,
    wrong_call,
)
from workbench.core.errors import WorkbenchError
from workbench.io import formats
from workbench.io.formats import FORMATS, Convention
from workbench.io.formats.base import DEFAULT_CROP_SIDE
from workbench.io.formats.conventions import SWITCHES
from workbench.io.formats.pictures.frames import every_nth_frame, without_bare_frames
from workbench.io.formats.recognition import named_format
from workbench.io.output import Output
from workbench.io.text import counted

_READ = ", ".join(name for name, format in FORMATS.items() if format.read)
_WRITTEN = ", ".join(name for name, format in FORMATS.items() if format.plan)


def convert(
    source: Annotated[
        Path, Argument(metavar="IN", exists=True, help="A label file, or a folder with some.")
    ],
    target: Annotated[
        Path, Argument(metavar="OUT", help="A file; a folder for formats with a file an image.")
    ],
    source_format: Annotated[
        str | None, Option("--from", metavar="FORMAT", help=f"One of {_READ}.")
    ] = None,
    target_format: Annotated[
        str | None, Option("--to", metavar="FORMAT", help=f"One of {_WRITTEN}.")
    ] = None,
    scheme: SchemeOption = None,
    approved_only: Annotated[
        bool, Option("--approved-only", help="Write only the approved faces.")
    ] = False,
    every: Annotated[
        int, Option(metavar="N", min=1, help="Of a clip, write only every Nth frame.")
    ] = 1,
    read_as: Annotated[
        str,
        Option(
            metavar="WORD,WORD",
            help=f"Where IN departs from its format's usual coordinates: {', '.join(SWITCHES)}.",
        ),
    ] = "",
    write_as: Annotated[str, Option(metavar="WORD,WORD", help="The same for OUT.")] = "",
    images: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            exists=True,
            file_okay=False,
            help="Where the photos are, if not where IN says.",
        ),
    ] = None,
    copy_photos: Annotated[
        bool, Option(help="Put copies of the photos beside label files written to a new folder.")
    ] = True,
    crop_size: Annotated[
        int, Option(metavar="PIXELS", help="The side of each picture of --to crops.")
    ] = DEFAULT_CROP_SIDE,
    sheet: SheetOption = None,
    force: ForceOption = False,
) -> None:
    """Convert labels from one format to another, or cut aligned crops."""
    written = formats.output_format(target, target_format)
    read = named_format(source_format) if source_format else formats.format_of(source)
    reading, writing = _switched(read.convention, read_as), _switched(written.convention, write_as)
    inputs = [*formats.source_files(source, read), *filter(None, [sheet])]
    if written.per_image and not os.path.isfile(target):  # noqa: PTH113
        Output(target).check_places([])
    else:
        Output(target.parent, force, inputs).check_places([target])
    wanted, faults = scheme_named(scheme), Faults()
    # Where y points up on both sides, the photos' heights cancel out.
    shapes_only = reading.y_up and writing.y_up
    given = read_input(
        source,
        faults,
        sheet,
        format=read,
        scheme=wanted,
        convention=reading if read_as else None,
        photo_folder=images,
        shapes_only=shapes_only,
    )
    if faults.messages and not given.face_count:
        hint = " Name the photos' folder with --images, or keep the numbers with --read-as y-down."
        raise WorkbenchError(f"{source}: no face could be read.{hint * reading.y_up}")
    labels = every_nth_frame(given, every)
    if approved_only:
        labels = formats.approved_faces(labels)
        if not labels.images:
            raise WorkbenchError(f"{source}: no face is approved")
    notes = formats.write_labels(
        labels,
        target,
        written,
        replace=force,
        convention=writing,
        copy_photos=copy_photos,
        crop_side=crop_size,
        keep=inputs,
        source=(source, given),
        faults=faults.messages,
        shapes_only=shapes_only,
        on_error=faults,
    )
    for sentence in notes:
        note(sentence)
    faces = counted(labels.face_count, "face")
    typer.echo(
        f"Read {faces} in {counted(len(without_bare_frames(labels).images), 'image')} "
        f"({read.name}, scheme "
        f"{labels.scheme.name}); wrote {target} ({written.name})."
    )
    faults.exit_if_any()


def _switched(usual: Convention, words: str) -> Convention:
    for word in words.lower().replace(",", " ").split():
        if word not in SWITCHES:
            wrong_call(f"{word!r} is no convention; choose from {', '.join(SWITCHES)}")
        usual = usual.switched(word)
    return usual
