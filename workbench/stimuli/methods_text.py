"""How an order's pictures were made, and of what: for a methods section."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from workbench import __version__
from workbench.core.labels import LabelledImage
from workbench.io.clips.names import file_of, frame_number
from workbench.io.formats.photos import relative_name
from workbench.io.text import counted
from workbench.stimuli.making import Order
from workbench.stimuli.recipe import Recipe


def methods_text(
    order: Order, recipe: Recipe, remarks: list[str], made: Sequence[LabelledImage], path: Path
) -> str:
    unused = {"align": "texture", "symmetrise": "texture"}.get(order.kind, "")
    unused += " steps start end gif" * (order.kind != "morph") + " amount" * (
        order.kind != "transform"
    )
    unused += " changes" * (order.kind not in ("morph", "transform")) + " feather ground" * (
        not recipe.mask
    )
    amounts = ", ".join(f"{amount:g}" for amount in recipe.amounts)
    words = {"size": "as the photos", "fill": "each photo's background", "ground": "transparent"}
    lines = [
        f"Landmark Workbench {__version__}: {order.kind}",
        f"scheme: {order.specimens.scheme.name}",
    ]
    for name, value in (asdict(recipe) | {"amount": amounts}).items():
        if name not in unused.split() and value != ():
            lines.append(f"{name}: {words[name] if value is None else value}")
    lines += ["Warps are thin-plate splines, and colours are blended in sRGB.", "", *remarks]
    # In these kinds, each face of the first set has pictures of its own.
    pictures = iter(() if order.kind in ("average", "morph") else made)
    each = len(recipe.amounts) if order.kind == "transform" else 1
    for name, specimens in order.sets.items():
        lines += ["", f"{name}: {counted(len(specimens), specimens.noun)}"]
        for place, is_fit in zip(specimens.places, specimens.unchecked, strict=True):
            line, frame = relative_name(file_of(place.path), path), frame_number(place.path)
            line += f", frame {frame}" * (frame is not None)
            line += f", no. {place.number + 1}" * bool(place.number)
            own = ", ".join(picture.path.name for picture in islice(pictures, each))
            line += f" -> {own}" * bool(own)
            lines.append(f"  {line}{' (unchecked fit)' * int(is_fit)}")
    return "\n".join(lines) + "\n"
