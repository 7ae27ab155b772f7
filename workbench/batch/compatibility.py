"""Whether a model's points are a project's points."""

from dataclasses import replace
from pathlib import Path

from workbench.core.scheme import Scheme
from workbench.io.models.files import bundled_models
from workbench.io.project.records import Setup
from workbench.io.schemes import bundled_schemes, load_scheme


def reference(name_or_path: str | Path) -> str:
    """How a project names a model."""
    if isinstance(name_or_path, str) and name_or_path.lower() in bundled_models():
        return name_or_path.lower()
    return str(Path(name_or_path).resolve())


def suits(setup: Setup, model: str, scheme: Scheme) -> bool:
    """Whether the model of that name and scheme can fit the project's faces."""
    if model in setup.outdated:
        return False
    was_used = model in setup.models and scheme.size == setup.scheme.size  # points may be renamed
    return was_used or setup.scheme.has_points_of(scheme)


def with_model(setup: Setup, model: str) -> Setup:
    return replace(
        setup,
        model=model,
        models=tuple(dict.fromkeys((*setup.models, model))),
        outdated=tuple(other for other in setup.outdated if other != model),
    )


def with_bundled_model(setup: Setup) -> Setup:
    """Unchanged if it has a model, or no bundled one suits. Each is named after its scheme."""
    if setup.model is None and setup.scheme.face:
        for name in bundled_models():
            if name in bundled_schemes() and suits(setup, name, load_scheme(name)):
                return with_model(setup, name)
    return setup
