"""The shape analysis of the project, kept up with its edits while it is looked at."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.analysis import ShapeAnalysis, Specimens, analyse_shapes
from workbench.analysis.procrustes import Sliding
from workbench.analysis.shapes import Missing
from workbench.controller.background.worker import Worker
from workbench.controller.findings.population import Population
from workbench.controller.images.thumbnails import LazyPictures
from workbench.core.arrays import Floats, Image
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet
from workbench.core.pyramid import Pyramid
from workbench.evaluation.cutouts import cut_face
from workbench.evaluation.truth import FaceRef
from workbench.io.images import read_image
from workbench.stimuli import Order, Pictures, Recipe
from workbench.stimuli.output import usable

PORTRAIT_SIDE, AVERAGE_SIDE = 180, 320
AVERAGED = 24


@dataclass(frozen=True)
class ShapeOptions:
    slide: Sliding | None = None
    missing: Missing = "estimate"
    checked_only: bool = False


@dataclass(frozen=True, eq=False)
class Average:
    pixels: Image
    points: Floats


class LiveShapes(QObject):
    changed = Signal()  # `analysis` and `problem`
    pictured = Signal()  # `average`, or a portrait

    def __init__(self, population: Population) -> None:
        super().__init__()
        self.population = population
        self._is_stale = True
        population.changed.connect(self._outdate)
        self.options = ShapeOptions()
        self.analysis: ShapeAnalysis | None = None
        self.problem = ""
        self.average: Average | None = None  # of some of the faces, to be warped
        self._averaged: object = None
        self.worker, self._averager, self._portraits = Worker(), Worker(), LazyPictures(200)
        self.workers = (self.worker, self._averager, self._portraits.worker)
        self._portraits.ready.connect(self.pictured)

    def choose(self, **options: object) -> None:
        self.options = replace(self.options, **options)  # type: ignore[arg-type]
        self._outdate()
        self.analyse()

    def analyse(self) -> None:
        """Unless nothing has changed since the last time."""
        if self._is_stale:
            self._is_stale, labels = False, self.population.labels()
            self.worker.submit(partial(_analysed, labels, self.options), self._take)

    def _outdate(self) -> None:
        self._is_stale = True

    def portrait(self, specimens: Specimens, row: int) -> Image | None:
        """None until it is `pictured`, and without a photo."""
        place, face = specimens.places[row], specimens.faces[row]
        self._portraits.worker.drop_waiting()
        return self._portraits.picture(place, partial(_portrait, place, face.points))

    def _take(self, result: ShapeAnalysis | WorkbenchError) -> None:
        if isinstance(result, WorkbenchError):
            self.analysis, self.problem = None, str(result)
        else:
            self.analysis, self.problem = result, ""
            specimens = result.specimens
            some = specimens.only(range(0, len(specimens), -(-len(specimens) // AVERAGED)))
            if (some.places, some.scheme) != self._averaged:
                self._averaged, self.average = (some.places, some.scheme), None
                self._averager.submit(partial(_average, some), partial(self._keep, self._averaged))
        self.changed.emit()

    def _keep(self, of: object, average: Average | WorkbenchError) -> None:
        if of == self._averaged and isinstance(average, Average):
            self.average = average
            self.pictured.emit()


def _analysed(labels: LabelSet, options: ShapeOptions) -> ShapeAnalysis:
    specimens = Specimens.of(labels)
    if options.checked_only:
        specimens = specimens.only(np.flatnonzero(~specimens.unchecked))
    return analyse_shapes(specimens, options.slide, options.missing)


def _portrait(place: FaceRef, points: Floats) -> Image:
    return cut_face(Pyramid(read_image(place.path)), points, PORTRAIT_SIDE).pixels


def _average(specimens: Specimens) -> Average:
    order = Order("average", {"average": usable(specimens, [])})
    pictures = Pictures(order, Recipe("procrustes", margin=5), most_side=AVERAGE_SIDE)
    return Average(pictures.pixels(pictures[0]), pictures[0].shape)
