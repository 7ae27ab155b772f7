"""The report's plots and faces, as markup that carries its own data."""

from base64 import b64encode
from html import escape
from io import BytesIO
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from workbench.core.arrays import Floats
from workbench.core.scheme import Scheme
from workbench.evaluation import plots
from workbench.evaluation.gallery import SIDE, Exhibit
from workbench.evaluation.palette import FITTED_COLOUR, TRUE_COLOUR, series_colour
from workbench.evaluation.summary import Section, Summary


def curves_picture(section: Section) -> str:
    figure = Figure((9.5, 3.8), layout="constrained")
    plots.draw_section_curves(figure.subplots(), section)
    return _embed(figure, "Cumulative error curves")


def points_picture(summary: Summary) -> str:
    figure = Figure((4.6, 3.8), layout="constrained")
    plots.draw_point_errors(figure.subplots(), summary)
    return _embed(figure, "Mean error of each point, on the mean shape")


def stages_picture(summary: Summary, index: int) -> str:
    figure = Figure((4.6, 3.8), layout="constrained")
    plots.draw_stage_errors(figure.subplots(), summary.stage_errors, series_colour(index))
    return _embed(figure, "Mean error after each stage")


def exhibit_picture(exhibit: Exhibit, scheme: Scheme) -> str:
    photo = BytesIO()
    Image.fromarray(exhibit.pixels).save(photo, "JPEG", quality=85)
    return (
        f'<svg viewBox="0 0 {SIDE} {SIDE}" role="img" aria-label="{escape(exhibit.face.title)}">'
        f'<image width="{SIDE}" height="{SIDE}" href="{_data_address(photo, "jpeg")}"/>'
        f"{_shape(exhibit.true, scheme, TRUE_COLOUR)}"
        f"{_shape(exhibit.fitted, scheme, FITTED_COLOUR)}</svg>"
    )


def _shape(points: Floats, scheme: Scheme, colour: str) -> str:
    # In SVG a pixel's centre is at a half.
    at = {i: f"{x:.1f} {y:.1f}" for i, (x, y) in enumerate(points + 0.5) if not np.isnan(x + y)}
    edges = (edge for contour in scheme.contours.values() for edge in pairwise(contour))
    lines = "".join(f"M{at[a]}L{at[b]}" for a, b in edges if a in at and b in at)
    dots = "".join(f"M{place}h0" for place in at.values())
    return (
        f'<g stroke="{colour}" stroke-linecap="round" fill="none">'
        f'<path d="{lines}" stroke-width="0.8" opacity="0.8"/>'
        f'<path d="{dots}" stroke-width="{3 if scheme.size > 30 else 4.5}"/></g>'
    )


def _embed(figure: Figure, description: str) -> str:
    plots.finish(figure)
    drawing = BytesIO()
    figure.savefig(drawing, format="svg")
    return f'<img alt="{description}" src="{_data_address(drawing, "svg+xml")}">'


def _data_address(data: BytesIO, kind: str) -> str:
    return f"data:image/{kind};base64,{b64encode(data.getvalue()).decode()}"
