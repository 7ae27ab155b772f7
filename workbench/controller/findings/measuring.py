"""Changing the scheme's measures, each time as one undo step."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from workbench.analysis.measures import check_name, measures_of
from workbench.controller.project.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.measure import Measure, without_broken_ratios


def add_measure(document: Document, name: str, measure: Measure) -> None:
    check_name(name := " ".join(name.split()))
    if name in (known := measures_of(document.scheme)):
        raise WorkbenchError(f"There is a measure named {name!r} already.")
    _store(document, "Add a measure", {**known, name: measure})


def remove_measures(document: Document, names: Collection[str]) -> None:
    """With the ratios that need them."""
    rest = {key: each for key, each in measures_of(document.scheme).items() if key not in names}
    _store(document, "Remove a measure", without_broken_ratios(rest))


def _store(document: Document, text: str, measures: Mapping[str, Measure]) -> None:
    scheme = replace(document.scheme, measures=measures)
    document.edit(text, setup=replace(document.setup, scheme=scheme))
