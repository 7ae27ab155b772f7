"""Puts what was found about a face into words."""

from dataclasses import dataclass

import numpy as np

from workbench.core.labels import Face, Source
from workbench.core.scheme import Scheme
from workbench.evaluation.mistakes.diagnosis import Diagnosis, Kind

MOSTLY = 0.5
DOUBTFUL = 0.3  # the confidence below which a fit is a likely mistake


@dataclass(frozen=True)
class Reason:
    kind: Kind
    score: float  # 1 where a mistake becomes likely
    text: str
    points: tuple[int, ...] = ()  # those to look at; none if it is the whole face


def reflection_reason(scheme: Scheme, score: float) -> Reason:
    if scheme.mirror is None:
        return Reason(Kind.SWAPPED, score, "the shape is a mirror image of the others")
    return Reason(Kind.SWAPPED, score, f"left and right are swapped on the whole {scheme.noun}")


def shape_reason(diagnosis: Diagnosis, scheme: Scheme, score: float, pixels: float) -> Reason:
    """`pixels` is how far the change would move the first of its points."""
    indices = tuple(int(index) for index in diagnosis.indices)
    names, exchange = [scheme.names[index] for index in indices], diagnosis.exchange
    if exchange is None:
        text = f"point {names[0]} is {pixels:.{0 if pixels >= 10 else 1}f} px from its likely place"
        return Reason(Kind.FAR, score, text, indices)
    if exchange.contours:
        where = " and ".join(exchange.contours)
    else:
        where = f"points {', '.join(names[:-1])} and {names[-1]}"
    if exchange.kind is Kind.SWAPPED:
        text = f"left and right are swapped on {where}"
    elif exchange.contours:
        text = f"the points of {where} are out of order"
    else:
        shared = [name for name, line in scheme.contours.items() if set(indices) <= set(line)]
        text = f"{where} are out of order" + (f" on {shared[0]}" if shared else "")
    return Reason(exchange.kind, score, text, indices)


def photo_reason(score: float, outside: float) -> Reason:
    fault = "lie mostly off the photo" if outside > MOSTLY else "do not match what the photo shows"
    return Reason(Kind.OTHER_PHOTO, score, f"the labels {fault}: they may belong to another")


def doubt_reason(face: Face) -> list[Reason]:
    """A second fit would repeat a model's mistake, so the first one's own doubt has to tell."""
    unmoved = tuple(np.flatnonzero((face.sources == Source.MODEL) & ~face.missing).tolist())
    if face.confidence is None or len(unmoved) <= MOSTLY * (~face.missing).sum():
        return []
    text = (
        f"the model was {face.confidence:.0%} sure, and {len(unmoved)} points lie where it put them"
    )
    return [Reason(Kind.DOUBTED, (1 - face.confidence) / (1 - DOUBTFUL), text, unmoved)]
