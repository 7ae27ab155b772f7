"""How the current face is being looked at: the drawing options and the step of its trace."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.core.cache import Cache
from workbench.core.fitting.detection import finder_of
from workbench.core.fitting.fit import Step
from workbench.core.fitting.object_search import object_finder_step
from workbench.core.fitting.pipeline import plain_step
from workbench.core.fitting.search import finder_step
from workbench.core.networks.object_finder import ObjectFinder
from workbench.core.stages.hough.learned import WideLevel
from workbench.ui.drawing.heat import COLOUR_MAPS
from workbench.ui.names import Workspace
from workbench.ui.preferences import preferences
from workbench.ui.workspaces import Workspaces

MAP_NAMES = ("voting", "response", "fused")
# To ask a step itself would make its maps, and run a second opinion.
STAGES_WITH = {
    "voting": ("hough", "regression", "base"),
    "response": ("hough", "clm"),
    "fused": ("hough",),
    "warped": ("aam",),
    "cost": ("asm",),
}


@dataclass(frozen=True)
class Options:
    theme: str = "system"
    overlay: str = "fused"  # one of MAP_NAMES, or "" for none
    all_points: bool = True  # their maps, even while some are selected
    opacity: float = 0.7
    log: bool = False
    colours: str = COLOUR_MAPS[0]
    points: bool = True
    contours: bool = True
    smooth: bool = True
    names: bool = False
    uncertainty: bool = True
    pose: bool = False
    loupe: bool = True
    refit: bool = True  # the other points follow a moved one
    fit_beside_truth: bool = False


# A start with these left as they were would look like a fault.
_NOT_REMEMBERED = ("points", "refit", "fit_beside_truth")


class ViewState(QObject):
    options_changed = Signal()
    step_changed = Signal()
    changed = Signal()  # anything that a picture of the trace depends on

    def __init__(self, session: Session, workspaces: Workspaces) -> None:
        super().__init__()
        self._session, self._workspaces = session, workspaces
        self.options = _remembered_options()
        self._step: int | None = None  # None: the labels themselves
        self._searched = Cache[object, tuple[Step, ...]]()
        session.cursor.face_changed.connect(self.show_result)
        workspaces.changed.connect(self.show_result)
        session.models.changed.connect(self._leave_other_method)
        for signal in (
            self.options_changed,
            self.step_changed,
            workspaces.changed,
            session.live.fit_changed,
            session.photos.changed,
            session.cursor.selection_changed,
            session.cursor.labels_changed,
            session.models.changed,
        ):
            signal.connect(self.changed)
        self._method = session.models.method

    def set(self, **changes: Any) -> None:
        """Change fields of `options`."""
        if (options := replace(self.options, **changes)) != self.options:
            self.options = options
            self.options_changed.emit()

    def remember(self) -> None:
        stored = preferences()
        for name, value in asdict(self.options).items():
            if name not in _NOT_REMEMBERED:
                stored.setValue(f"view/{name}", value)

    @property
    def overlay(self) -> str:
        """The name of the maps that lie on the photo, or ""."""
        return "" if self._workspaces.current is Workspace.ANALYSE else self.options.overlay

    @property
    def trace(self) -> tuple[Step, ...]:
        """The fit's, after the finder's step; that is there for a photo without a face too."""
        fit, search = self._session.live.fit, self._finder_steps()
        return (*search[:1], *fit.trace) if fit and fit.trace else search

    def _finder_steps(self) -> tuple[Step, ...]:
        photo, model = self._session.photos.current, self._session.models.model
        if photo is None or model is None or (finder := finder_of(model).finder) is None:
            return ()
        settings = self._session.models.settings

        def steps() -> tuple[Step, ...]:
            if isinstance(finder, ObjectFinder):
                step = object_finder_step(model, finder, photo, settings)
            else:
                step = finder_step(finder, photo, model.scheme.size)
            return step, plain_step("result", step.points)

        return self._searched.obtain((photo, model, settings.any_turn, settings.mirrored), steps)

    @property
    def position(self) -> int:
        """In the trace; -1 if there is none."""
        last = len(self.trace) - 1
        return last if self._step is None else min(self._step, last)

    @property
    def step(self) -> Step | None:
        """The step that is shown in place of the labels."""
        return self.trace[self.position] if self.position < len(self.trace) - 1 else None

    def go_to_step(self, position: int) -> None:
        step = max(position, 0) if position < len(self.trace) - 1 else None
        if step is not None:
            self._workspaces.enter(Workspace.EXPLAIN)
        if step != self._step:
            self._step = step
            self.step_changed.emit()

    def show_result(self) -> None:
        self.go_to_step(len(self.trace))

    def step_with(self, map_name: str) -> Step | None:
        """The last step so far that has such maps, or else the first that will.

        Beside the result it is the network's, whose maps are wide enough to show why.
        """
        trace, stages = self.trace, STAGES_WITH.get(map_name, ())
        so_far, later = trace[: self.position + 1], trace[self.position + 1 :]
        steps = [step for step in (*so_far[::-1], *later) if step.stage in stages]
        if (fitter := self._session.models.fitter) and self.step is None:
            first = fitter.model.pipelines[fitter.method].stages[0]
            if isinstance(first.stage, WideLevel):
                steps.sort(key=lambda step: step.title != first.title)
        return next(iter(steps), None)

    @property
    def is_loading(self) -> bool:
        """The photo is on its way, as against missing or damaged."""
        session, image = self._session, self._session.cursor.image
        return image is not None and not (session.photos.current or session.monitor.problem(image))

    def why_empty(self, lack: str) -> str:
        """For a panel with nothing to show; `lack` is what the method may be without."""
        if self._session.live.fit:
            return f"This method has no {lack}"
        return "No fit" if self._session.models.model else "No model for these points yet"

    @property
    def shown_points(self) -> Floats | None:
        """Where the canvas has the current face's points; a missing one at the model's guess."""
        face, fit = self._session.live.face, self._session.live.fit
        if face is None or (self.step and self.step.stage == "finder"):
            return None
        if self.step:
            return np.where(
                face.pinned[:, None] & ~face.missing[:, None], face.points, self.step.points
            )
        return np.where(face.missing[:, None], fit.points, face.points) if fit else face.points

    @property
    def inspected_point(self) -> int:
        """The last one selected, or else the most central."""
        point, model = self._session.cursor.point, self._session.models.model
        if point is not None or model is None:
            return point or 0
        mean = model.shape.mean
        return int(np.linalg.norm(mean - mean.mean(axis=0), axis=1).argmin())

    @property
    def truth(self) -> Floats | None:
        """The current face's points, if it is approved or no model placed any."""
        face = self._session.live.face
        return face.points if face and face.is_truth else None

    def show_truth(self, point: int | None = None) -> None:
        """Draw the fit beside the true points, with the maps of one point or of all."""
        self._session.cursor.select([] if point is None else [point])
        self.set(
            fit_beside_truth=True, overlay=self.options.overlay or "fused", all_points=point is None
        )

    def _leave_other_method(self) -> None:
        if self._method != self._session.models.method:
            self._method = self._session.models.method
            self.show_result()


def _remembered_options() -> Options:
    stored = preferences()
    values: dict[str, Any] = {
        name: stored.value(f"view/{name}", default, type(default))
        for name, default in asdict(Options()).items()
    }
    if values["colours"] not in COLOUR_MAPS:
        del values["colours"]
    return Options(**values)


def mean_trust(step: Step) -> float:
    """Over the points that the stage fits; those that it leaves alone would say nothing."""
    if step.is_second_opinion or step.stage not in ("aam", "asm", "align"):
        return float(step.trust.mean())
    owners = (maps.indices for maps in step.maps.values() if maps.indices is not None)
    return float(step.trust[next(owners, step.arrays.get("indices", slice(None)))].mean())
