"""From each format of model files to the next. They work on the header's list of parts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workbench.core.arrays import Array
from workbench.core.features import Frame
from workbench.core.measure import Measure
from workbench.core.shape.geometry import Similarity
from workbench.io.measures import measures_to_dict
from workbench.io.renamed_measures import new_names
from workbench.io.versions import Migrations

Parts = list[dict[str, Any]]
# Where the eyes lay in a box of the cascades, from its centre and in its widths.
BOX_EYES = np.array([[-0.176, -0.106], [0.187, -0.111]])


class Stored(NamedTuple):
    parts: Parts
    read_array: Callable[[str], Array]


def _to_format_2(stored: Stored) -> Stored:
    """Format 1 had other names, and left to the code what it now stores."""
    kinds = {
        "carrier": "scheme_mapping",
        "judge": "confidence_model",
        "link": "weighted_stage",
        "method": "pipeline",
        "search": "local_search",
        "spread": "error_covariance",
        "witness": "quality_features",
    }
    fields = {
        "carrier": "mapping",
        "caution": "covariance_scale",
        "doubt": "log_error_deviation",
        "judge": "confidence",
        "links": "stages",
        "slack": "residual_variance",
        "spread": "covariance",
        "start_spread": "start_covariance",
        "witness": "quality",
    }
    constants: dict[str, dict[str, Any]] = {
        "frame": {"contrast_window": 17.0},
        "descriptors": {"cell_offsets": [-3, -1, 1, 3]},
        "filter_experts": {"cell_spacing": 2},
    }
    # A file of format 1 may lack these.
    defaults: dict[str, dict[str, Any]] = {
        "descriptors": {"biases": None},
        "link": {"is_second_opinion": False},
        "method": {"error_scale": 1.0, "pin_looseness": 3.0, "confidence": None},
        "model": {"appearance": None, "locator": None, "base": None, "finder": None},
    }
    parts = [
        {
            "kind": kinds.get(part["kind"], part["kind"]),
            "fields": defaults.get(part["kind"], {})
            | {fields.get(name, name): value for name, value in part["fields"].items()}
            | constants.get(part["kind"], {}),
        }
        for part in stored.parts
    ]
    return Stored(parts, stored.read_array)


def _to_format_3(stored: Stored) -> Stored:
    added: dict[str, dict[str, Any]] = {
        "model": {"anchor_error": 0.25},
        "scheme": {"object": "", "sliding": None, "measures": None},
    }
    parts = [p | {"fields": added.get(p["kind"], {}) | p["fields"]} for p in stored.parts]
    return Stored(parts, stored.read_array)


def _to_format_4(stored: Stored) -> Stored:
    parts = stored.parts
    for scheme in (part["fields"] for part in parts if part["kind"] == "scheme"):
        scheme |= {"plural": "", "head": None}
        if scheme["measures"]:
            _name_the_subjects_sides(scheme, parts)
    return _with_eyes(stored)


def _with_eyes(stored: Stored) -> Stored:
    """The face finder of `open68` takes the place of the cascades, locators and earlier finders.

    It needs to know where the eyes lie in a model's frame, which those parts tell.
    """
    parts, eyes = stored.parts, dict[int, Array]()

    def fields(value: dict[str, int]) -> Any:
        return parts[value["part"]]["fields"]

    def array(value: dict[str, Any]) -> Array:
        values = stored.read_array(value["array"]).astype(float)
        return np.asarray(np.ldexp(values, value.get("exponent", 0)))

    def anchors(model: dict[str, Any]) -> Array:
        frame = fields(model["frame"])
        return Frame(**frame).anchors

    for number, model in ((n, p["fields"]) for n, p in enumerate(parts) if p["kind"] == "model"):
        locator, base, own = model.pop("locator"), model.pop("base"), anchors(model)
        if model["finder"] and parts[model["finder"]["part"]]["kind"] == "finder":
            model["finder"] = None
        eyes[number] = own
        if locator:
            eyes[number] = Similarity.between(array(fields(locator)["box_anchors"]), own)(BOX_EYES)
        elif base:
            first = fields(fields(model["pipelines"]["named"]["combined"])["stages"][0])["stage"]
            to_own = Similarity.between(anchors(fields(base)), array(fields(first)["base_anchors"]))
            eyes[number] = to_own(eyes[base["part"]])
        model["eyes"] = {"array": f"eyes{number}"}
    added = {f"eyes{number}": each for number, each in eyes.items()}
    return Stored(parts, lambda name: added[name] if name in added else stored.read_array(name))


def _name_the_subjects_sides(scheme: dict[str, Any], parts: Parts) -> None:
    named = scheme["measures"]["named"]
    stored = {name: parts[each["part"]]["fields"] for name, each in named.items()}
    measures = {name: Measure(**fields) for name, fields in stored.items()}
    names = new_names(measures_to_dict(measures), scheme["names"])
    for fields in stored.values():
        fields["terms"] = [names.get(term, term) for term in fields["terms"]]
    scheme["measures"] = {"named": {names.get(name, name): each for name, each in named.items()}}


MIGRATIONS: Migrations[Stored] = (_to_format_2, _to_format_3, _to_format_4)
