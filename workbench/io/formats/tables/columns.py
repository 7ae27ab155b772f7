"""Which columns of a table hold the points, however a program has titled them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from workbench.io.formats import values

_UNIT = re.compile(r"\ufeff|\s*[(\[](px|pixels?)[)\]]", re.IGNORECASE)
_JOINT = re.compile(r"[\s_\-.:()\[\]]+")
# Pairs of x and y that are no landmarks: our anchors, boxes, and the head's pose and gaze.
_NO_POINT = re.compile(
    r"(left|right)anchor|(face|b|bounding)?(box|rect).*|min|max|gaze.*|pose.*|p?[rt]|offset|resolution|scale"
)


@dataclass(frozen=True)
class PointColumns:
    names: tuple[str, ...]
    places: list[int]  # of x0, y0, x1, …
    depths: list[int]  # of z0, z1, …, where most points have one


@lru_cache(maxsize=4096)
def column_key(title: str) -> str:
    key = _JOINT.sub("", _UNIT.sub("", title).casefold())
    return re.sub(r"^([xyz])0+(?=\d)", r"\1", key)


def has_points(titles: Sequence[str]) -> bool:
    keys = set(map(column_key, titles))
    return bool({"x0", "x1", "leftanchorx"} & keys or {"image", "status"} <= keys or _pairs(titles))


def point_columns(titles: Sequence[str]) -> PointColumns:
    """Those titled x0, y0, x1, … if there are any, and else all that pair up by name."""
    numbered = _numbered(titles)
    if numbered.names:
        return numbered
    pairs = _pairs(titles)
    for title in sorted(set(titles) - {titles[place] for pair in pairs.values() for place in pair}):
        lone = re.fullmatch(r"(?i)(.+)[_. ][xy]", title)
        if lone and not _NO_POINT.fullmatch(column_key(lone[1])):
            raise ValueError(f"the column {title} has no twin for the other axis")
    depths = _depths(_axis_places(titles, "z"), list(map(column_key, pairs)))
    series = [re.fullmatch(r"(\D*)(\d{1,4})", name) for name in pairs]
    numbers = {int(match[2]): match[0] for match in series if match}
    first, count = min(numbers, default=0), values.point_count(len(pairs))
    is_series = len({match and match[1] for match in series}) == 1 and first <= 1
    if is_series and sorted(numbers) == list(range(first, first + count)):  # such as lm1, lm2, …
        pairs = {str(number - first): pairs[numbers[number]] for number in sorted(numbers)}
    return PointColumns(tuple(pairs), [place for pair in pairs.values() for place in pair], depths)


def paired_names(titles: Sequence[str]) -> set[str]:
    return set(map(column_key, _pairs(titles)))


def _depths(places: Mapping[str, int], points: Collection[str]) -> list[int]:
    """`places` are those of the columns of z, by their points."""
    found = [places[point] for point in points if point in places]
    return found if 2 * len(found) > len(points) else []


def _numbered(titles: Sequence[str]) -> PointColumns:
    axes = {place: column_key(title) for place, title in enumerate(titles)}
    axes = {place: key for place, key in axes.items() if re.fullmatch(r"[xyz]\d+", key)}
    initials = {
        title.strip()[:1] for title in titles if re.fullmatch(r"[xz]\d+", column_key(title))
    }
    if {"x", "X", "Z"} <= initials:  # OpenFace's capitals are millimetres in 3-D
        axes = {place: key for place, key in axes.items() if titles[place].strip()[0].islower()}
    z_places = {key[1:]: place for place, key in axes.items() if key[0] == "z"}
    axes = {place: key for place, key in axes.items() if key[0] != "z"}
    for key, count in Counter(axes.values()).items():
        if count > 1:
            raise ValueError(f"two columns are named {key}")
    places = {key: place for place, key in axes.items()}
    first = 0 if {"x0", "y0"} & places.keys() else 1
    count = values.point_count((len(places) + 1) // 2)
    wanted = [f"{axis}{index}" for index in range(first, first + count) for axis in "xy"]
    for key in wanted:
        if key not in places:
            raise ValueError(f"the column {key} is missing")
    depths = _depths(z_places, [key[1:] for key in wanted[::2]])
    return PointColumns(tuple(map(str, range(count))), [places[key] for key in wanted], depths)


def _pairs(titles: Sequence[str]) -> dict[str, tuple[int, int]]:
    """By each point's name, in the order of the columns, the places of its x and y."""
    y_places, pairs, taken = _axis_places(titles, "y"), {}, set[int]()
    for place, title in enumerate(titles):
        for name, axis in _readings(title):
            key = column_key(name)
            twin = y_places.get(key, place) if axis == "x" else place
            if twin != place and not {place, twin} & taken and not _NO_POINT.fullmatch(key):
                pairs[name] = place, twin
                taken |= {place, twin}
    return pairs


def _axis_places(titles: Sequence[str], wanted: str) -> dict[str, int]:
    return {
        column_key(name): place
        for place, title in enumerate(titles)
        for name, axis in _readings(title)
        if axis == wanted
    }


def _readings(title: str) -> Iterator[tuple[str, str]]:
    """Each way to take an x, y or z out of a title: the name that is left, and the axis."""
    title = _UNIT.sub("", title[:200]).strip()
    for found in re.finditer(r"(?i)^[xyz]|[xyz]$|(?<![^\W_])[xyz](?![^\W_])", title):
        before, after = title[: found.start()], title[found.end() :]
        if name := "_".join(filter(None, (part.strip(" _-.:()[]") for part in (before, after)))):
            yield name, found[0].lower()
