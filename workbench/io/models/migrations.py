"""From each format of model files to the next. They work on the header's list of parts."""

from typing import Any

from workbench.core.measure import Measure
from workbench.io.measures import measures_to_dict
from workbench.io.renamed_measures import new_names
from workbench.io.versions import Migrations

Parts = list[dict[str, Any]]


def _to_format_2(parts: Parts) -> Parts:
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
    return [
        {
            "kind": kinds.get(part["kind"], part["kind"]),
            "fields": defaults.get(part["kind"], {})
            | {fields.get(name, name): value for name, value in part["fields"].items()}
            | constants.get(part["kind"], {}),
        }
        for part in parts
    ]


def _to_format_3(parts: Parts) -> Parts:
    added: dict[str, dict[str, Any]] = {
        "model": {"anchor_error": 0.25},
        "scheme": {"object": "", "sliding": None, "measures": None},
    }
    return [part | {"fields": added.get(part["kind"], {}) | part["fields"]} for part in parts]


def _to_format_4(parts: Parts) -> Parts:
    for scheme in (part["fields"] for part in parts if part["kind"] == "scheme"):
        scheme |= {"plural": "", "head": None}
        if scheme["measures"]:
            _name_the_subjects_sides(scheme, parts)
    return parts


def _name_the_subjects_sides(scheme: dict[str, Any], parts: Parts) -> None:
    named = scheme["measures"]["named"]
    stored = {name: parts[each["part"]]["fields"] for name, each in named.items()}
    measures = {name: Measure(**fields) for name, fields in stored.items()}
    names = new_names(measures_to_dict(measures), scheme["names"])
    for fields in stored.values():
        fields["terms"] = [names.get(term, term) for term in fields["terms"]]
    scheme["measures"] = {"named": {names.get(name, name): each for name, each in named.items()}}


MIGRATIONS: Migrations[Parts] = (_to_format_2, _to_format_3, _to_format_4)
