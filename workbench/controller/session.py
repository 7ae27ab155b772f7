"""The controller's parts, put together. They last as long as the window, whatever it opens."""

from threadpoolctl import threadpool_limits

from workbench.controller.background.fit_all import FitAll
from workbench.controller.editing.cursor import Cursor
from workbench.controller.editing.face_commands import FaceCommands
from workbench.controller.editing.gestures import Gestures
from workbench.controller.editing.live import LiveFit
from workbench.controller.editing.points import PointCommands
from workbench.controller.editing.pose import LivePose
from workbench.controller.images.face_search import FaceSearch
from workbench.controller.images.listing import Listing
from workbench.controller.images.monitor import PhotoMonitor
from workbench.controller.images.photos import Photos
from workbench.controller.images.thumbnails import Thumbnails
from workbench.controller.project.document import Document
from workbench.controller.project.models import Models
from workbench.controller.project.opener import Opener
from workbench.controller.project.projects import Projects, default_setup
from workbench.io.project.store import ProjectStore


class Session:
    """Starts with no project: call `opener.open`, `opener.open_samples` or `projects.new`."""

    def __init__(self) -> None:
        # A fit's matrices are so small that more threads slow it down.
        threadpool_limits(1, "blas")
        self.document = document = Document(ProjectStore.in_memory(default_setup()))
        self.cursor = cursor = Cursor(document)
        self.models = models = Models(document)
        self.listing = Listing(document, cursor)
        self.monitor = PhotoMonitor(document)
        self.photos = photos = Photos(document, cursor, self.listing, self.monitor)
        self.thumbnails = Thumbnails(document, self.monitor)
        self.live = live = LiveFit(document, cursor, photos, models)
        self.pose = LivePose(document, live)
        self.search = FaceSearch(document, cursor, photos, models, live)
        self.gestures = Gestures(document, cursor, live)
        self.points = PointCommands(document, cursor, live, models)
        self.faces = FaceCommands(document, cursor, self.listing, photos, live)
        self.fit_all = FitAll(document, cursor, models, live, self.monitor)
        self.projects = Projects(document, cursor, self.fit_all)
        self.opener = Opener(document, self.projects, self.monitor)
        parts = (self.monitor, photos, self.search, live, self.thumbnails, self.opener)
        self.workers = [part.worker for part in parts]  # later parts add theirs
        self._is_closed = False
        self.fit_all.finished.connect(self.listing.arrange)

    def wait(self) -> None:
        """Block until the background threads have nothing left to do; not for Fit all."""
        while any(worker.busy for worker in self.workers):
            for worker in self.workers:
                worker.finish()

    def close(self) -> None:
        """Raises UnsavedEditsError, and stays open, if edits would be lost."""
        if self._is_closed:
            return
        self.projects.prepare_to_leave()
        self.monitor.stop()
        for worker in self.workers:
            worker.close()
        self.projects.close()
        self._is_closed = True
