"""A photo's scale. A face carries it among its extras, as TPS files and tables do."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from workbench.core.labels import Face

PIXELS = "px"
UNSTATED = "units"  # a TPS file gives a scale, but does not say of what
MILLIMETRES = {"µm": 1e-3, "mm": 1.0, "cm": 10.0, "m": 1e3, "in": 25.4}
# Of a scale from a known distance, such as "pupil_distance = 63", by which it follows the points.
KNOWN_DISTANCE = "scale_from"
SCALE_KEYS = ("scale", "unit", KNOWN_DISTANCE)
_SPELLINGS = {
    **{
        f"{prefix}{metre}": unit
        for prefix, unit in (("micro", "µm"), ("milli", "mm"), ("centi", "cm"), ("", "m"))
        for metre in ("metre", "metres", "meter", "meters")
    },
    **dict.fromkeys(("um", "μm", "micron", "microns"), "µm"),
    **dict.fromkeys(("inch", "inches"), "in"),
    **dict.fromkeys((PIXELS, "pixel", "pixels"), PIXELS),
    "": UNSTATED,
}
_WORD, _PIXEL, _PER = r"[^\W\d_]+", r"(?:px|pixels?)", r"(?:\s*/\s*|\s+per\s+)"
_DOTS_PER_INCH = re.compile(r"[dp]pi$", re.IGNORECASE)
_LENGTH = re.compile(
    r"(?P<number>\+?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)\s*"
    rf"(?:{_PIXEL}{_PER}(?P<per>{_WORD})|(?P<unit>{_WORD})(?:{_PER}{_PIXEL})?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Scale:
    per_pixel: float
    unit: str

    @staticmethod
    def of(face: Face) -> "Scale | None":
        return Scale.read(face.extras.get("scale", ""), face.extras.get("unit", ""))

    @staticmethod
    def read(text: str, unit: str = "") -> "Scale | None":
        """Of `0.125`, `0,125 mm`, `0.125 mm/px`, `8 px/mm` or `300 dpi`; else in `unit`."""
        if not (match := _LENGTH.fullmatch(_DOTS_PER_INCH.sub("px/in", text.strip()))):
            return None
        number, named = float(match["number"].replace(",", ".")), match["unit"] or match["per"]
        if not 0 < number < math.inf or (named and unit_named(named) == PIXELS):
            return None
        return Scale(1 / number if match["per"] else number, unit_named(named or unit))

    def into(self, unit: str) -> "Scale":
        """Unchanged where that cannot be told."""
        if not MILLIMETRES.keys() >= {unit, self.unit}:
            return self
        return Scale(self.per_pixel * MILLIMETRES[self.unit] / MILLIMETRES[unit], unit)

    def enlarged(self, factor: float) -> "Scale":
        """Of a picture that is so many times as large."""
        return Scale(self.per_pixel / factor, self.unit)


def unit_named(text: str) -> str:
    word = text.strip().lower()
    return word if word in MILLIMETRES else _SPELLINGS.get(word, text.strip())


def with_scale(face: Face, scale: Scale | None) -> Face:
    extras = {key: value for key, value in face.extras.items() if key not in SCALE_KEYS}
    if scale:
        extras["scale"] = f"{scale.per_pixel:.9g}"
        extras |= {} if scale.unit == UNSTATED else {"unit": scale.unit}
    return replace(face, extras=extras)


def usual_unit(scales: Iterable[Scale | None]) -> str:
    units = Counter(scale.unit for scale in scales if scale)
    return max(units, key=units.__getitem__, default=PIXELS)
