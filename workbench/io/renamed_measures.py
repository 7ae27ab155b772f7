"""Schemes of format 1 named the bundled eye measures by the image's side, not the person's."""

from collections.abc import Mapping
from typing import Any

NEW_NAMES = {
    f"{image}_eye_{what}": f"subject_{person}_eye_{what}"
    for image, person in (("left", "right"), ("right", "left"))
    for what in ("opening", "width", "ratio")
}
_OPENING = "From the upper lid to the lower: ps-pi (Farkas 1994)."
_WIDTH = "Between the corners of the eye: ex-en (Farkas 1994)."
_RATIO = "Opening over width, which falls in a blink; after Soukupová and Čech 2016."
# As they were released: the note, and the places in ibug68 and in frl189.
_DISTANCES: dict[str, tuple[str, tuple[list[Any], ...]]] = {
    "left_eye_opening": (_OPENING, ([[37, 38], [40, 41]], [20, 29])),
    "left_eye_width": (_WIDTH, ([36, 39], [18, 22])),
    "right_eye_opening": (_OPENING, ([[43, 44], [46, 47]], [25, 32])),
    "right_eye_width": (_WIDTH, ([42, 45], [23, 27])),
}


def with_subjects_sides(scheme: Mapping[str, Any]) -> Mapping[str, Any]:
    """Renames a scheme's copies of them, also within ratios. Users' own keep their names."""
    if not isinstance(measures := scheme.get("measures"), Mapping):
        return scheme
    names = new_names(measures, scheme.get("points"))
    renamed = {names.get(name, name): _with_terms(each, names) for name, each in measures.items()}
    return {**scheme, "measures": renamed}


def new_names(measures: Mapping[str, Any], points: object) -> dict[str, str]:
    """Of the copies among these measures. Both are as a scheme's file has them."""
    copies = {
        name for name in _DISTANCES if _is_copy(measures.get(name), *_DISTANCES[name], points)
    }
    for side in ("left", "right"):
        terms = [f"{side}_eye_opening", f"{side}_eye_width"]
        is_copy = measures.get(f"{side}_eye_ratio") == {"ratio": terms, "note": _RATIO}
        copies |= {f"{side}_eye_ratio"} if is_copy and copies >= set(terms) else set()
    return {name: NEW_NAMES[name] for name in copies if NEW_NAMES[name] not in measures}


def _is_copy(entry: object, note: str, known: tuple[list[Any], ...], points: object) -> bool:
    """Where points were added or removed since, the others have their old numbers as names."""
    names = points if isinstance(points, list) else []
    numbers = {name: number for number, name in enumerate(names) if isinstance(name, str)}

    def renumbered(place: object) -> object:
        return list(map(renumbered, place)) if isinstance(place, list) else numbers.get(str(place))

    return any(
        entry == {"distance": places, "note": note} for places in (*known, *map(renumbered, known))
    )


def _with_terms(entry: object, names: Mapping[str, str]) -> object:
    if not isinstance(entry, Mapping):
        return entry
    return {
        key: [names.get(str(term), term) for term in value]
        if key.lower() == "ratio" and isinstance(value, list)
        else value
        for key, value in entry.items()
    }
