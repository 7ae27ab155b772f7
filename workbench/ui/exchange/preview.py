"""The labels of a file on their photos, one photo at a time."""

from functools import lru_cache

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from workbench.controller.images.photos import read_photo
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.clips.names import file_of
from workbench.ui.canvas.photo_view import PhotoView
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.widgets import Readout, button, column, row


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._images: list[LabelledImage] = []
        self._scheme = Scheme("", ())
        self._place = 0
        self._read = lru_cache(maxsize=1)(read_photo)
        self._faces: tuple[Face, ...] = ()
        self.view = PhotoView()
        self.view.layers.append(self._paint_faces)
        self.caption = Readout()
        self._back = button("Previous", lambda: self._show(self._place - 1))
        self._forward = button("Next", lambda: self._show(self._place + 1))
        below = row(self._back, self._forward, self.caption, grow=self.caption)
        self.setLayout(column(self.view, below))

    def show_labels(self, labels: LabelSet | None) -> None:
        """Stays on the same photo, at the same zoom, so that a switch's effect can be seen."""
        shown = self._images[self._place].path if self._images else None
        self._images = [image for image in labels.images if image.faces] if labels else []
        self._scheme = labels.scheme if labels else self._scheme
        paths = [image.path for image in self._images]
        if shown in paths:
            self._show(paths.index(shown))
        else:
            self._show(
                next((place for place, path in enumerate(paths) if file_of(path).is_file()), 0)
            )

    def _show(self, place: int) -> None:
        self._place = place
        self._back.setEnabled(place > 0)
        self._forward.setEnabled(place < len(self._images) - 1)
        photo, caption, self._faces = None, "", ()
        self.view.placeholder = "There are no points to show."
        if self._images:
            image = self._images[place]
            caption = f"{place + 1:,} of {len(self._images):,}: {image.path.name}"
            try:
                photo, self._faces = self._read(image.path), image.faces
            except WorkbenchError as error:
                self.view.placeholder = str(error)
        self.caption.show_text(caption)
        self.view.set_photo(photo)
        self.view.update()

    def _paint_faces(self, painter: QPainter, viewport: Viewport) -> None:
        for face in self._faces:
            points = viewport.to_view(face.points)
            marks.draw_contours(painter, points, self._scheme, marks.pen(marks.MODEL))
            marks.draw_dots(painter, points, marks.MODEL)
            if face.missing.all():
                marks.draw_truth(painter, viewport.to_view(face.anchors_in(self._scheme)), 3)
