"""Finds the one change to a face's labels that would best explain what is odd about them."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths
from workbench.evaluation.mistakes.departures import DepartureModel, held_out_models

SUSPECTS = 4  # the oddest points, each tried in the place of others
NEAREST = 3
LONGEST_RUN = 7  # of points that were placed backwards along part of a contour
# Moving a point freely always gains something: an exchange that gains nearly as much is the
# simpler explanation.
EXCHANGE_BONUS = 1.1


class Kind(StrEnum):
    SWAPPED = "left and right swapped"
    ORDER = "points out of order"
    FAR = "a point far off"
    OTHER_PHOTO = "labels of another photo"
    DOUBTED = "a doubtful fit"


@dataclass(frozen=True, eq=False)
class Exchange:
    """Each of `indices` belongs where the point of `sources` beside it lies now."""

    kind: Kind
    indices: Ints
    sources: Ints
    contours: tuple[str, ...] = ()  # those that are wrong as a whole


@dataclass(frozen=True, eq=False)
class Diagnosis:
    strength: float  # standard deviations that the change explains
    indices: Ints
    exchange: Exchange | None  # None: the one point of `indices` is off
    mended: Floats  # (n, 2) the labels after the change, with no point missing


def diagnose(labels: Floats, expected: Floats, shape: Floats, scheme: Scheme) -> list[Diagnosis]:
    """For (k, n, 2) labels and where they were expected, all in the frame of the (n, 2) shape."""
    exchanges = list(_contour_exchanges(scheme))
    found = {}
    for rows, usual in held_out_models(labels - expected, shape):
        for row in rows:
            found[row] = _diagnose_face(labels[row], expected[row], usual, scheme, exchanges)
    return [found[row] for row in range(len(labels))]


def _diagnose_face(
    labels: Floats,
    expected: Floats,
    usual: DepartureModel,
    scheme: Scheme,
    exchanges: list[Exchange],
) -> Diagnosis:
    centred = usual.completed(labels - expected)
    points = centred + usual.mean + expected
    pull = usual.pull(centred)
    strays = usual.strays(pull)
    gains = np.sum(strays * pull, axis=1)
    suspects = np.argsort(-gains)[:SUSPECTS]
    best, gain, merit = None, float(gains.max()), float(gains.max())
    indices: Ints = suspects[:1]
    places = (points - strays)[indices]
    for exchange in (*exchanges, *_local_exchanges(suspects, labels, points - strays, scheme)):
        moves = points[exchange.sources] - points[exchange.indices]
        its_gain = usual.gain(pull, exchange.indices, moves)
        if its_gain * EXCHANGE_BONUS > merit:
            best, gain, merit = exchange, its_gain, its_gain * EXCHANGE_BONUS
            indices, places = exchange.indices, points[exchange.sources]
    # A face that is odd all over, like a turned head, is odd at its oddest point too.
    remaining = max(float(np.sum(centred * pull)) - gain, 0) / centred.size
    points[indices] = places
    return Diagnosis(float(np.sqrt(max(gain, 0) / (0.5 + 0.5 * remaining))), indices, best, points)


def _contour_exchanges(scheme: Scheme) -> Iterator[Exchange]:
    names = {frozenset(contour): name for name, contour in scheme.contours.items()}
    twins = None if scheme.mirror is None else np.array(scheme.mirror)
    for name, contour in scheme.contours.items():
        line = np.array(list(dict.fromkeys(contour)))
        if len(line) < 2:
            continue
        if twins is not None:
            both = np.union1d(line, twins[line])
            twin_name = names.get(frozenset(twins[line].tolist()), name)
            yield Exchange(Kind.SWAPPED, both, twins[both], tuple(dict.fromkeys((name, twin_name))))
        orders = [line[::-1]]
        if contour[0] == contour[-1]:
            orders.append(np.roll(line[::-1], 1))
            orders += [np.roll(line, by) for by in (-1, 1, len(line) // 2)]
        for order in orders:
            yield Exchange(Kind.ORDER, line, order, (name,))


def _local_exchanges(
    suspects: Ints, labels: Floats, likeliest: Floats, scheme: Scheme
) -> Iterator[Exchange]:
    """Pairs and short runs that include one of the oddest points."""
    placed = ~np.isnan(labels[:, 0])
    for index in suspects[placed[suspects]]:
        twin = index if scheme.mirror is None else scheme.mirror[index]
        nearest = np.argsort(lengths(labels - likeliest[index]))[:NEAREST]
        for other in {*nearest, *suspects, twin} - {index}:
            if placed[other]:
                pair = np.sort([index, other])
                yield Exchange(Kind.SWAPPED if other == twin else Kind.ORDER, pair, pair[::-1])
    for contour in scheme.contours.values():
        line = np.array(list(dict.fromkeys(contour)))
        for place in np.flatnonzero(line == suspects[0]):
            for count in range(4, min(LONGEST_RUN + 1, len(line))):  # shorter runs are pairs
                for start in (place, place - count + 1):
                    if 0 <= start <= len(line) - count:
                        run = line[start : start + count]
                        yield Exchange(Kind.ORDER, run, run[::-1])
