"""Pieces that the analyses' pages share."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from matplotlib.axes import Axes

from workbench.analysis.specimens import Specimens
from workbench.core.arrays import Floats
from workbench.evaluation.report.page import folded, page
from workbench.evaluation.report.plots import INK
from workbench.io.files import atomic_write

PAGE = "report.html"


def tiles(figures: Mapping[str, str]) -> str:
    each = (f"<div><span>{escape(k)}</span><b>{escape(v)}</b></div>" for k, v in figures.items())
    return f'<h2>In short</h2><div class="tiles">{"".join(each)}</div>'


def table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(title)}</th>" for title in titles)
    body = "".join(
        f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def article(title: str, body: str, note: str = "") -> str:
    return f'<article><h3>{escape(title)}</h3>{body}<p class="note">{escape(note)}</p></article>'


def draw_shape(axes: Axes, points: Floats, specimens: Specimens, colour: str = INK) -> None:
    for contour in specimens.scheme.contours.values():
        axes.plot(*points[list(contour)].T, color=colour, linewidth=1.2)
    axes.plot(*points.T, "o", color=colour, markersize=3 if len(points) < 80 else 1.5)
    axes.set_aspect("equal")
    axes.yaxis.set_inverted(not specimens.y_is_up)
    axes.set_axis_off()


def write_page(
    folder: Path, kind: str, title: str, remarks: Sequence[str], body: str, specimens: Specimens
) -> Path:
    text = page(kind, title, remarks, body + folded("What went in", specimens.titles))
    with atomic_write(folder / PAGE) as file:
        file.write(text.encode(errors="replace"))
    return folder / PAGE
