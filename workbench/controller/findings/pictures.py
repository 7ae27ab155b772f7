"""A quick, small preview of an order's pictures, and making them in another process."""

import math
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.controller.background.analysis import BackgroundAnalysis
from workbench.controller.background.job import Job
from workbench.controller.background.worker import Worker
from workbench.core.arrays import Image
from workbench.core.cache import Cache
from workbench.core.errors import WorkbenchError
from workbench.io.pictures import Reduced
from workbench.stimuli import Order, Pictures, Recipe, write_pictures
from workbench.stimuli.making import read_reduced
from workbench.stimuli.output import Written

PREVIEW_SIDE = 340
PREVIEW_FACES = 4  # lend an average their colours
CACHED_BYTES = 100_000_000


class PicturePreview(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.worker = Worker()
        self.pixels: Image | None = None
        self.count, self.caption, self.problem = 0, "", ""
        self._photos = Cache[tuple[Path, int], Reduced](
            CACHED_BYTES, lambda each: each.pixels.nbytes
        )

    def show(self, order: Order, recipe: Recipe, number: int) -> None:
        self.worker.submit(partial(self._made, order, recipe, number), self._take)

    def _read(self, path: Path, scale: float) -> Reduced:
        """In steps of an octave, so that a slider seldom has a photo read again."""
        octave = min(math.ceil(math.log2(scale) - 0.25), 0)
        return self._photos.obtain((path, octave), lambda: read_reduced(path, 2.0**octave))

    def _made(self, order: Order, recipe: Recipe, number: int) -> tuple[Image, int, str]:
        pictures = Pictures(order, recipe, self._read, PREVIEW_SIDE, PREVIEW_FACES)
        number = min(number, len(pictures) - 1)
        picture, ends = pictures[number], (pictures[0], pictures[len(pictures) - 1])
        size = "{} × {} px".format(*pictures.full_size)
        caption = f"{picture.name}.png · {number + 1:,} of {len(pictures):,} · {size}"
        return pictures.pixels(picture, pictures.tone(ends)), len(pictures), caption

    def _take(self, result: tuple[Image, int, str] | WorkbenchError) -> None:
        if isinstance(result, WorkbenchError):
            self.pixels, self.problem = None, str(result)
        else:
            (self.pixels, self.count, self.caption), self.problem = result, ""
        self.changed.emit()


class PictureMaking(BackgroundAnalysis[Written]):
    def start(
        self, order: Order, recipe: Recipe, folder: Path, format: str | None, replace: bool
    ) -> None:
        document = self._session.document
        keep = [document.storage.store.path, *document.ids_by_path()]
        self._take(None)
        self._run(Job(write_pictures, order, recipe, folder, format, replace, keep), self._take)
        self.progressed.emit("Starting", 0.0)
