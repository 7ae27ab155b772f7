"""The project's model, method and settings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Signal, SignalInstance

from workbench.batch.compatibility import reference, suits, with_model
from workbench.batch.fitter import Fitter
from workbench.controller.project.document import Changed, Document, DocumentChange
from workbench.controller.project.schemes import labels_for_other_scheme, without_models
from workbench.core.cache import Cache
from workbench.core.errors import WorkbenchError
from workbench.core.model import Model
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.io.files import make_folder, portable_name
from workbench.io.models.files import bundled_models, load_model, save_model
from workbench.io.responses import ResponseFolder


def models_folder(project: Path) -> Path:
    return project.with_suffix(".models")


class Models(QObject):
    changed = Signal()  # `model`, `method`, `settings`, `responses`, `problem` or the scheme
    chosen = Signal(object)  # by the user, with the key of its undo step, which a refit joins

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.fitter: Fitter | None = None  # None while the project has no model
        self.problem: str | None = None  # why the project's model cannot be used
        self._loaded = Cache[str, Model]()
        document.derive(self._catch_up)

    @property
    def model(self) -> Model | None:
        return self.fitter.model if self.fitter else None

    @property
    def current(self) -> str | None:
        """The model's entry among the `choices`."""
        return self._document.setup.model

    @property
    def name(self) -> str:
        """What the window calls the model: as its file is called."""
        return Path(self.current or "").stem

    @property
    def method(self) -> str:
        return self.fitter.method if self.fitter else self._document.setup.method

    @property
    def settings(self) -> FitSettings:
        return self._document.setup.settings

    @property
    def responses(self) -> Path | None:
        """The folder of another network's maps, if they take the place of the model's own."""
        folder = self._document.setup.responses
        return Path(folder) if folder else None

    @property
    def methods(self) -> tuple[str, ...]:
        return self.fitter.methods if self.fitter else ()

    @property
    def can_find(self) -> bool:
        return self.fitter is not None and self.fitter.can_find

    @property
    def choices(self) -> tuple[str, ...]:
        """The bundled names, then the paths of all other models that this project has used."""
        setup = self._document.setup
        return tuple(dict.fromkeys((*bundled_models(), *setup.outdated, *setup.models)))

    @property
    def previous(self) -> str | None:
        """The model that came before the current one."""
        used = self._document.setup.models
        place = used.index(self.current) if self.current in used else len(used)
        return used[place - 1] if place else None

    def use(self, name_or_path: str | Path) -> None:
        """A model of another scheme raises SchemeMismatchError, unless no work would be lost."""
        document, name = self._document, reference(name_or_path)
        model, key = load_model(name), object()
        self._loaded.put(name, model)
        if suits(document.setup, name, model.scheme):
            # Training learns where the points lie on the head.
            scheme = replace(document.scheme, head=model.scheme.head or document.scheme.head)
            setup = with_model(replace(document.setup, scheme=scheme), name)
            document.edit("Change the model", setup=setup, key=key)
        else:
            labels = labels_for_other_scheme(document, model.scheme)
            setup = with_model(replace(without_models(document.setup), scheme=model.scheme), name)
            document.edit("Change the model", labels, setup=setup, key=key, renumbers=True)
        if self.model is not model:  # Its file was missing, or has been replaced.
            self._update()
            self.changed.emit()
        self.chosen.emit(key)

    def keep(self, model: Model) -> Path:
        """Save a newly trained model beside the project, under a name of its own, for `use`."""
        folder = models_folder(self._document.storage.store.path)
        make_folder(folder)
        name = portable_name(re.sub(r"[^\w-]+", "-", model.info.name)[-60:].strip("-"))
        paths = (folder / f"{name}{f'-{number}' * (number > 1)}.npz" for number in count(1))
        path = next(path for path in paths if not (path.exists() or str(path) in self.choices))
        save_model(replace(model, info=replace(model.info, name=path.stem)), path)
        self._document.note(properties={"worked": True})
        return path

    def set_method(self, method: str) -> None:
        if self.model:
            self.model.pipeline(method, on_responses=self.responses is not None)
        if method != self.method:
            setup, key = replace(self._document.setup, method=method), object()
            self._document.edit("Change the method", setup=setup, key=key)
            self.chosen.emit(key)

    def set_settings(self, settings: FitSettings) -> None:
        """Changes in a row, as from a slider, make one undo step."""
        if settings != self.settings:
            setup = replace(self._document.setup, settings=settings)
            self._document.edit("Change the settings", setup=setup, key="settings")
            self.chosen.emit("settings")

    def use_responses(self, folder: Path | None) -> None:
        """None goes back to the model's own."""
        if folder and self.model:
            self.model.pipeline(DEFAULT_METHOD, on_responses=True)
        given, key = str(folder.absolute()) if folder else None, object()
        if given != self._document.setup.responses:
            setup = replace(self._document.setup, responses=given)
            self._document.edit("Change the response maps", setup=setup, key=key)
            self.chosen.emit(key)

    def _response_folder(self) -> ResponseFolder | None:
        files = (entry.file.location for entry in self._document.entries.values())
        return ResponseFolder.of(self.responses, files) if self.responses else None

    def _catch_up(self, change: DocumentChange) -> Iterator[SignalInstance]:
        has_other_photos = self.fitter and change.kinds & (Changed.IMAGES | Changed.FILES)
        maps = self.fitter.responses if self.fitter else None
        if Changed.SETUP in change.kinds or (has_other_photos and maps != self._response_folder()):
            self._update()
            yield self.changed

    def _update(self) -> None:
        setup = self._document.setup
        self.fitter = self.problem = None
        if setup.model is None:
            return
        try:
            model = self._loaded.obtain(setup.model, partial(load_model, setup.model))
            model.pipeline(DEFAULT_METHOD, on_responses=setup.responses is not None)
        except WorkbenchError as error:
            self.problem = str(error)
            return
        if not suits(setup, setup.model, model.scheme):
            self.problem = f"{setup.model}: its points are not this project's"
            return
        fitter = Fitter(model, setup.method, setup.settings, self._response_folder())
        is_offered = setup.method in fitter.methods
        self.fitter = fitter if is_offered else replace(fitter, method=fitter.methods[0])
