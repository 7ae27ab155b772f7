"""The controller's parts, put together. They last as long as the window, whatever it opens."""

from threadpoolctl import threadpool_limits

from workbench.controller.cursor import Cursor
from workbench.controller.document import Document
from workbench.controller.face_commands import FaceCommands
from workbench.controller.finder import Finder
from workbench.controller.fit_all import FitAll
from workbench.controller.gestures import Gestures
from workbench.controller.intake import Intake
from workbench.controller.links import Links
from workbench.controller.listing import Listing
from workbench.controller.live import LiveFit
from workbench.controller.models import Models
from workbench.controller.photos import Photos
from workbench.controller.points import PointCommands
from workbench.controller.projects import Projects, default_setup
from workbench.controller.thumbnails import Thumbnails
from workbench.io.project.store import ProjectStore


class Session:
    """Starts with no project: call `intake.open`, `intake.open_samples` or `projects.new`."""

    def __init__(self) -> None:
        # A fit's matrices are so small that more threads slow it down.
        threadpool_limits(1, "blas")
        self.document = document = Document(ProjectStore.in_memory(default_setup()))
        self.cursor = cursor = Cursor(document)
        self.models = models = Models(document)
        self.listing = Listing(document, cursor)
        self.links = Links(document)
        self.photos = photos = Photos(document, cursor, self.listing, self.links)
        self.thumbnails = Thumbnails(document, self.links)
        self.live = live = LiveFit(document, cursor, photos, models)
        self.finder = Finder(document, cursor, photos, models, live)
        self.gestures = Gestures(document, cursor, photos, live)
        self.points = PointCommands(document, cursor, live)
        self.faces = FaceCommands(document, cursor, self.listing, photos, live)
        self.fit_all = FitAll(document, cursor, models, live, self.links)
        self.projects = Projects(document, cursor, self.fit_all)
        self.intake = Intake(document, self.projects, self.links)
        parts = (self.links, photos, self.finder, live, self.thumbnails, self.intake)
        self._workers = [part.worker for part in parts]
        self._is_closed = False
        self.fit_all.finished.connect(self.listing.arrange)

    def wait(self) -> None:
        """Block until the background threads have nothing left to do; not for Fit all."""
        while any(worker.busy for worker in self._workers):
            for worker in self._workers:
                worker.finish()

    def close(self) -> None:
        """Raises UnsavedEditsError, and stays open, if edits would be lost."""
        if self._is_closed:
            return
        self.projects.prepare_to_leave()
        self.links.stop()
        for worker in self._workers:
            worker.close()
        self.projects.close()
        self._is_closed = True
