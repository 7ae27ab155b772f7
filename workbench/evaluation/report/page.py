"""The report as one HTML page that needs no other file, no script and no network."""

from collections.abc import Iterable, Sequence
from html import escape

from workbench import __version__
from workbench.evaluation import wording
from workbench.evaluation.gallery import FITTED_COLOUR, TRUE_COLOUR, series_colour, worst_faces
from workbench.evaluation.metrics import Statistic
from workbench.evaluation.report import plots
from workbench.evaluation.runner import Evaluation
from workbench.evaluation.summary import Metric, Section, Summary
from workbench.io.files import bundled_folder


def page(kind: str, title: str, remarks: Iterable[str], body: str) -> str:
    """The frame of any report. Only `body` is markup."""
    style = (bundled_folder("resources") / "report.css").read_text(encoding="utf-8")
    asides = "".join(f"<aside>{escape(line)}</aside>" for line in remarks)
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title><style>{style}</style></head>
<body><header><p>Landmark Workbench {__version__} · {kind}</p><h1>{escape(title)}</h1></header>
<main>{asides}{body}</main></body></html>
"""


def report_page(evaluation: Evaluation, sections: Sequence[Section]) -> str:
    left_out = [f"{face.path}: {reason}" for face, reason in evaluation.truth.left_out]
    body = "".join(map(_section, sections))
    body += folded("Images that could not be read", evaluation.unreadable)
    body += folded("Left out", left_out)
    return page("Evaluation", wording.headline(evaluation), wording.remarks(evaluation), body)


def _section(section: Section) -> str:
    methods = "".join(_method(index, summary) for index, summary in enumerate(section.summaries))
    guide = section.summaries[0].run.truth.scheme.worded(wording.READING_GUIDE)
    return f"""<section><h2>{escape(section.title)}</h2>
{_key_figures(section.summaries[0])}
<article><h3>Measures</h3>{_table(section)}<p class="note">{escape(guide)}</p></article>
<article><h3>Cumulative error</h3>{plots.curves_picture(section)}</article>
{methods}</section>"""


def _key_figures(summary: Summary) -> str:
    method = escape(summary.run.trial.method)
    tiles = (
        f"<div><span>{escape(measure.name)}</span><b>{wording.value_text(measure, statistic)}</b>"
        f"<small>{escape(measure.unit or 'in all')}, {method}</small></div>"
        for measure, statistic in summary.measures.items()
        if measure.key
    )
    return f'<div class="tiles">{"".join(tiles)}</div>'


def _table(section: Section) -> str:
    heads = "".join(
        f"<th>{_swatch(series_colour(index))}{escape(summary.run.trial.method)}</th>"
        for index, summary in enumerate(section.summaries)
    )
    rows = "".join(
        f'<tr><th scope="row">{escape(measure.name)} <small>{escape(measure.unit)}</small></th>'
        + "".join(_cell(measure, summary.measures[measure]) for summary in section.summaries)
        + "</tr>"
        for measure in section.summaries[0].measures
    )
    return f"<table><thead><tr><td></td>{heads}</tr></thead><tbody>{rows}</tbody></table>"


def _cell(measure: Metric, statistic: Statistic) -> str:
    return (
        f"<td><b>{wording.value_text(measure, statistic)}</b> "
        f"<small>{wording.interval_text(measure, statistic)}</small></td>"
    )


def _method(index: int, summary: Summary) -> str:
    run, colour = summary.run, series_colour(index)
    gallery = "".join(
        f"<figure>{plots.face_picture(entry, run.truth.scheme)}<figcaption>"
        f"<b>{escape(entry.verdict)}</b>{escape(entry.face.title)}</figcaption></figure>"
        for entry in worst_faces(summary)
    )
    misses = [
        f"{run.truth.faces[row].path}: {reason}"
        for row, reason in run.misses.items()
        if summary.chosen[row]
    ]
    return f"""<article><h3>{_swatch(colour)}{escape(run.trial.method)}</h3>
{_plots(summary, colour) if len(misses) < summary.chosen.sum() else ""}
<h4>The worst fits <small>{_swatch(TRUE_COLOUR)}true {_swatch(FITTED_COLOUR)}fitted</small></h4>
<div class="gallery">{gallery}</div>{folded("Not found", misses)}</article>"""


def _plots(summary: Summary, colour: str) -> str:
    points = plots.points_picture(summary)
    parts = [f"<div><h4>Error of each point</h4>{points}</div>"]
    if summary.stage_errors:
        stages = plots.stages_picture(summary.stage_errors, colour)
        parts.append(f"<div><h4>Error after each stage</h4>{stages}</div>")
    return f'<div class="pair">{"".join(parts)}</div>'


def _swatch(colour: str) -> str:
    return f'<i style="background:{colour}"></i>'


def folded(title: str, lines: Iterable[str]) -> str:
    items = [f"<li>{escape(line)}</li>" for line in lines]
    if not items:
        return ""
    return f"<details><summary>{title} ({len(items)})</summary><ul>{''.join(items)}</ul></details>"
