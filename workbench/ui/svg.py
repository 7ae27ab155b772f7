"""Saving a plot as SVG, as it is shown."""

import re
from collections.abc import Callable

from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QTransform
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from workbench.io.files import atomic_write
from workbench.io.output import Output
from workbench.ui import theme
from workbench.ui.dialogs import ask_save_path, reporting, tell_faults

Paint = Callable[[QPainter], object]
_GROUP = re.compile(r'(<g [^>]*)transform="matrix\(([^)]*)\)"([^>]*>)(.*?)</g>', re.DOTALL)
_PAIR = re.compile(r"([-+.\de]+),([-+.\de]+)")
_BOX = re.compile(r'x="(\S+)" y="(\S+)" width="(\S+)" height="([^"]+)"')


def offer_svg(widget: QWidget, paint: Paint) -> QAction:
    """In the widget's context menu. `paint` draws what the widget shows, at its size."""
    action = QAction("Save as SVG…", widget)
    action.triggered.connect(lambda: _save(widget, paint))
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    widget.addAction(action)
    return action


def _save(widget: QWidget, paint: Paint) -> None:
    window, notes = widget.window(), list[str]()
    if path := ask_save_path(window, "Save the plot", "SVG (*.svg)", "plot.svg"):
        with (
            reporting(window),
            Output(path.parent, replace=True, on_note=notes.append).writing(),
            atomic_write(path) as file,
        ):
            file.write(_drawn(widget, paint))
        tell_faults(window, "The plot is saved.", notes)


def _drawn(widget: QWidget, paint: Paint) -> bytes:
    # Qt's usual SVG has no clipping, and its SVG 1.1 confuses one clip with another.
    drawing, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(drawing)
    generator.setResolution(widget.logicalDpiX())
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    with QPainter(generator) as painter:
        painter.fillRect(widget.rect(), QColor(theme.current().base))
        painter.setFont(widget.font())
        paint(painter)
    text = _GROUP.sub(_in_page_units, bytes(drawing.data().data()).decode())
    return re.sub(r'font-family="([^"]*)"', r'font-family="\1, sans-serif"', text).encode()


def _in_page_units(group: re.Match[str]) -> str:
    """Few programs can keep a line thin that is drawn in the data's units, as Qt asks them to."""
    start, matrix, rest, shapes = group.groups()
    tags = re.findall("<[^>]*>", shapes)
    if not tags:
        return ""
    if not all(re.match(r'<(path|polyline|rect) .*"non-scaling-stroke"', tag) for tag in tags):
        return group[0]
    transform = QTransform(*map(float, matrix.split(",")))

    def point(pair: re.Match[str]) -> str:
        there = transform.map(QPointF(float(pair[1]), float(pair[2])))
        return f"{there.x():.2f},{there.y():.2f}"

    def rectangle(sides: re.Match[str]) -> str:
        box = transform.mapRect(QRectF(*map(float, sides.groups())))
        return f'x="{box.x():g}" y="{box.y():g}" width="{box.width():g}" height="{box.height():g}"'

    return f"{start}{rest}{_BOX.sub(rectangle, _PAIR.sub(point, shapes))}</g>"
