"""Whether a model's points are a project's points."""

from dataclasses import replace
from pathlib import Path

from workbench.core.scheme import Scheme
from workbench.io.models import bundled_models
from workbench.io.project.records import Setup
from workbench.io.schemes import bundled_schemes, load_scheme


def reference(name_or_path: str | Path) -> str:
    """How a project names a model."""
    if isinstance(name_or_path, str) and name_or_path.lower() in bundled_models():
        return name_or_path.lower()
    return str(Path(name_or_path).resolve())


def same_points(one: Scheme, other: Scheme) -> bool:
    """As far as the schemes tell: many files give no names and no anchors."""
    unnamed = Scheme.numbered(one.size) in (one.names, other.names)
    same_anchors = list(map(set, one.anchors)) == list(map(set, other.anchors))
    anchors_agree = same_anchors or not (one.has_anchors and other.has_anchors)
    if one.size != other.size:
        return False
    return anchors_agree if unnamed else one.names == other.names


def suits(setup: Setup, model: str, scheme: Scheme) -> bool:
    """Whether the model of that name and scheme can fit the project's faces."""
    if model in setup.outdated:
        return False
    was_used = model in setup.models and scheme.size == setup.scheme.size  # points may be renamed
    return was_used or same_points(setup.scheme, scheme)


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
