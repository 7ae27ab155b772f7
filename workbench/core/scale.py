"""A photo's scale. A face carries it among its extras, as TPS files and tables do."""

import math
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
_SPELLINGS = {"um": "µm", "μm": "µm", "micron": "µm", "inch": "in", "": UNSTATED}


@dataclass(frozen=True)
class Scale:
    per_pixel: float
    unit: str

    @staticmethod
    def of(face: Face) -> "Scale | None":
        try:
            per_pixel = float(face.extras["scale"])
        except (KeyError, ValueError):
            return None
        unit = unit_named(face.extras.get("unit", ""))
        return Scale(per_pixel, unit) if 0 < per_pixel < math.inf else None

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
