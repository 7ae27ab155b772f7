"""Which model goes with a set of labels."""

from workbench.core.model import Model
from workbench.core.scheme import Scheme
from workbench.io.models import DEFAULT_MODEL, bundled_models, load_model


def fits_scheme(model: Model, scheme: Scheme) -> bool:
    """Whether the model's points are the scheme's, under whatever name."""
    anchors_agree = model.scheme.anchors == scheme.anchors or not scheme.has_anchors
    return model.scheme.size == scheme.size and anchors_agree


def bundled_model_for(scheme: Scheme) -> Model:
    """The bundled model of this scheme, or else the default one."""
    default = load_model(DEFAULT_MODEL)
    if fits_scheme(default, scheme):
        return default
    others = (load_model(name) for name in bundled_models() if name != DEFAULT_MODEL)
    return next((model for model in others if fits_scheme(model, scheme)), default)
