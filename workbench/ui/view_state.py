"""How the current face is being looked at: the drawing options and the step of its trace."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.core.cache import Cache
from workbench.core.fitting.fit import Fit, Role, Step
from workbench.core.fitting.pipeline import plain_step
from workbench.explanation.stages import step_with
from workbench.io.detection import finder_step
from workbench.ui.drawing.heat import COLOUR_MAPS
from workbench.ui.names import Workspace
from workbench.ui.preferences import preferences
from workbench.ui.workspaces import Workspaces


@dataclass(frozen=True)
class Subject:
    """What a view of Explain shows."""

    name: str  # of the maps
    is_rival: bool = False  # they are the second fit's


@dataclass(frozen=True)
class Options:
    theme: str = "system"
    overlay: str = ""  # the name of the maps that lie on the photo in Correct
    enlarged: str = ""  # the name of the maps whose view fills Explain
    all_points: bool = False  # their maps, even while some are selected
    opacity: float = 0.85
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
_NOT_REMEMBERED = ("enlarged", "points", "refit", "fit_beside_truth")


class ViewState(QObject):
    options_changed = Signal()
    step_changed = Signal()
    hovered_changed = Signal()
    changed = Signal()  # anything that a picture of the trace depends on

    def __init__(self, session: Session, workspaces: Workspaces) -> None:
        super().__init__()
        self._session, self._workspaces = session, workspaces
        self.options = _remembered_options()
        self.hovered: Floats | None = None  # the image point under the cursor
        self._step: int | None = None  # None: the labels themselves
        self._searched = Cache[object, tuple[Step, ...]]()
        self._telling = Cache[object, list[Step | None]](10)  # a list, since None means absent
        self._is_truth = Cache[object, bool]()  # every view asks, at every move of a drag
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

    def hover(self, point: Floats | None) -> None:
        self.hovered = point
        self.hovered_changed.emit()

    @property
    def is_explaining(self) -> bool:
        return self._workspaces.current is Workspace.EXPLAIN

    @property
    def is_comparing(self) -> bool:
        return self.is_explaining and self._session.live.rival is not None

    @property
    def overlay(self) -> str:
        """The name of the maps that lie on the canvas while it stands alone, or ""."""
        return self.options.overlay if self._workspaces.current is Workspace.CORRECT else ""

    def fit_of(self, is_rival: bool) -> Fit | None:
        return self._session.live.comparison if is_rival else self._session.live.fit

    @property
    def trace(self) -> tuple[Step, ...]:
        """The fit's, after the finder's step; that is there for a photo without a face too."""
        fit, search = self._session.live.fit, self._finder_steps()
        return (*search[:1], *fit.trace) if fit and fit.trace else search

    def _finder_steps(self) -> tuple[Step, ...]:
        photo, model = self._session.photos.current, self._session.models.model
        if photo is None or model is None or self._session.models.responses:
            return ()
        settings = self._session.models.settings

        def steps() -> tuple[Step, ...]:
            step = finder_step(model, photo, settings)
            return (step, plain_step("result", step.points)) if step else ()

        return self._searched.obtain((photo, model, settings.any_turn, settings.mirrored), steps)

    @property
    def position(self) -> int:
        """In the trace; -1 if there is none."""
        last = len(self.trace) - 1
        return last if self._step is None else min(self._step, last)

    @property
    def step(self) -> Step | None:
        """The step that is shown in place of the labels."""
        is_in_trace = self._step is not None and self._step < len(self.trace) - 1
        return self.trace[self.position] if is_in_trace else None

    def go_to_step(self, position: int) -> None:
        step = max(position, 0) if position < len(self.trace) - 1 else None
        if step is not None:
            self._workspaces.enter(Workspace.EXPLAIN)
        if step != self._step:
            self._step = step
            self.step_changed.emit()

    def show_result(self) -> None:
        self.go_to_step(len(self.trace))

    def step_with(self, subject: Subject) -> Step | None:
        """The current step if it has such maps, or else the one that tells most about them."""
        fit, step = self.fit_of(subject.is_rival), self.step
        trace = fit.trace if fit and fit.trace else ()
        if step and subject.is_rival:
            place = (step.title, step.iteration)
            step = next((each for each in trace if (each.title, each.iteration) == place), None)
        if step and subject.name in step.map_names:
            return step
        return self._telling.obtain((fit, subject.name), lambda: [step_with(trace, subject.name)])[
            0
        ]

    @property
    def is_loading(self) -> bool:
        """The photo is on its way, as against missing or damaged."""
        session, image = self._session, self._session.cursor.image
        return image is not None and not (session.photos.current or session.monitor.problem(image))

    @property
    def why_empty(self) -> str:
        """For a panel that has no fit to show."""
        return "No fit." if self._session.models.model else "No model for these points yet."

    @property
    def shown_points(self) -> Floats | None:
        """Where the canvas has the current face's points; a missing one at the model's guess."""
        face, fit = self._session.live.face, self._session.live.fit
        if face is None or (self.step and self.step.role is Role.FINDER):
            return None
        if self.step:
            return np.where(
                face.pinned[:, None] & ~face.missing[:, None], face.points, self.step.points
            )
        return np.where(face.missing[:, None], fit.points, face.points) if fit else face.points

    @property
    def truth(self) -> Floats | None:
        """The current face's points, if it is approved or no model placed any."""
        face = self._session.live.face
        is_truth = face and self._is_truth.obtain(face, lambda: face.is_truth)
        return face.points if face and is_truth else None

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
