"""`workbench convert`: labels from one format to another."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from workbench.cli.common import (
    Faults,
    SchemeOption,
    check_output,
    note_changed_photos,
    require_writable,
    scheme_named,
    warn,
    wrong_call,
)
from workbench.core.errors import WorkbenchError
from workbench.io import formats
from workbench.io.errors import OutputExistsError
from workbench.io.formats import FORMATS, Convention
from workbench.io.formats.base import DEFAULT_CROP_SIDE
from workbench.io.formats.recognition import named_format
from workbench.io.text import counted

_SWITCHES: dict[str, dict[str, Any]] = {
    "from-0": {"origin": 0.0},
    "from-1": {"origin": 1.0},
    "from-corner": {"origin": 0.5},
    "y-up": {"y_up": True},
    "y-down": {"y_up": False},
    "xy": {"y_first": False},
    "yx": {"y_first": True},
    "unrotated": {"unrotated": True},
}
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
    read_as: Annotated[
        str,
        Option(
            metavar="WORD,WORD",
            help=f"Where IN departs from its format's usual coordinates: {', '.join(_SWITCHES)}.",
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
    force: Annotated[bool, Option("--force", help="Replace existing label files.")] = False,
) -> None:
    """Convert labels from one format to another, or cut aligned crops."""
    written = formats.output_format(target, target_format)
    read = named_format(source_format) if source_format else formats.format_of(source)
    reading, writing = _switched(read.convention, read_as), _switched(written.convention, write_as)
    require_writable(target)
    if target.is_file() or not written.per_image:
        check_output(target, force, source)
    wanted, faults = scheme_named(scheme), Faults()
    labels = formats.read_labels(
        source, read, wanted, convention=reading, photo_folder=images, on_error=faults
    )
    note_changed_photos(labels)
    if faults.count and next(labels.faces(), None) is None:
        raise WorkbenchError(f"{source}: no face could be read")
    if approved_only:
        labels = formats.approved_faces(labels)
        if not labels.images:
            raise WorkbenchError(f"{source}: no face is approved")
    try:
        notes = formats.write_labels(
            labels,
            target,
            written,
            replace=force,
            convention=writing,
            copy_photos=copy_photos,
            crop_side=crop_size,
            on_error=faults,
        )
    except OutputExistsError as error:
        wrong_call(f"{error}; add --force to replace")
    for note in notes:
        warn(f"Note: {note}")
    faces = counted(sum(len(image.faces) for image in labels.images), "face")
    typer.echo(
        f"Read {faces} in {counted(len(labels.images), 'image')} ({read.name}, scheme "
        f"{labels.scheme.name}); wrote {target} ({written.name})."
    )
    faults.exit_if_any()


def _switched(usual: Convention, words: str) -> Convention:
    for word in words.lower().replace(",", " ").split():
        if word not in _SWITCHES:
            wrong_call(f"{word!r} is no convention; choose from {', '.join(_SWITCHES)}")
        usual = replace(usual, **_SWITCHES[word])
    return usual
