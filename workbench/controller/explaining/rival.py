"""A second model, method and settings, fitted beside the project's own. It changes no label."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.batch.compatibility import reference, suits
from workbench.controller.project.document import Changed
from workbench.controller.session import Session
from workbench.core.errors import WorkbenchError
from workbench.core.model import Model
from workbench.core.settings import FitSettings
from workbench.io.models.files import load_model


class Rival(QObject):
    """It is read and set as `Models` is, so that the same controls serve both."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._live = session, session.live
        self.current = ""  # the model, as a project names one
        self._scheme = session.document.scheme.without_measures
        session.document.when(Changed.PROJECT, self.stop)
        session.models.changed.connect(self._follow_project)

    @property
    def model(self) -> Model | None:
        return self._live.rival.model if self._live.rival else None

    @property
    def method(self) -> str:
        return self._live.rival.method if self._live.rival else ""

    @property
    def settings(self) -> FitSettings:
        return self._live.rival.settings if self._live.rival else FitSettings()

    def start(self) -> None:
        """As the project's own fit, but by the model's next method, or else on its own maps."""
        models = self._session.models
        if own := models.fitter:
            methods, self.current = own.model.methods, models.current or ""
            following = methods[(methods.index(own.method) + 1) % len(methods)]
            method = own.method if own.responses else following
            self._live.compare_with(replace(own, method=method, responses=None))
            self.changed.emit()

    def stop(self) -> None:
        if self._live.rival:
            self._live.compare_with(None)
            self.changed.emit()

    def use(self, name_or_path: str | Path) -> None:
        model = load_model(name := reference(name_or_path))
        if not suits(self._session.document.setup, name, model.scheme):
            raise WorkbenchError(
                f"{name} places other points than this project's, so the two cannot be compared."
            )
        self.current = name
        self._change(
            model=model, method=self.method if self.method in model.methods else model.methods[0]
        )

    def set_method(self, method: str) -> None:
        self._change(method=method)

    def set_settings(self, settings: FitSettings) -> None:
        self._change(settings=settings)

    def _change(self, **changes: Any) -> None:
        if self._live.rival:
            self._live.compare_with(replace(self._live.rival, **changes))
            self.changed.emit()

    def _follow_project(self) -> None:
        before, self._scheme = self._scheme, self._session.document.scheme.without_measures
        if before != self._scheme or self._session.models.model is None:
            self.stop()
