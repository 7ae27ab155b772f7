"""The Analysis menu. Each panel and dialog loads when it is first asked for."""

from functools import cache, partial
from importlib import import_module
from typing import Any

from workbench.controller.project.document import Changed
from workbench.ui.findings.head_pose import paint_pose, pose_legend
from workbench.ui.findings.scale_bar import paint_scale_bar
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Deferred
from workbench.ui.window import Window


def _part(name: str) -> Any:
    module, _, attribute = name.partition(".")
    return getattr(import_module(f"{__package__}.{module}"), attribute)


def install(window: Window) -> None:
    session = window.session
    window.canvas.layers.append(partial(paint_scale_bar, session))
    window.canvas.layers.append(partial(paint_pose, window))
    window.canvas.captions.further.append(partial(pose_legend, window))
    session.document.when(Changed.LABELS, window.canvas.update)  # A scale is not the frame's own.

    @cache
    def population() -> Any:
        from workbench.controller.findings.population import Population

        return Population(session)

    @cache
    def shapes() -> Any:
        from workbench.controller.findings.shapes import LiveShapes

        live = LiveShapes(population())
        session.workers += live.workers
        return live

    @cache
    def made(name: str) -> Any:
        return _part(name)(window, population())

    def add_dock(title: Dock, name: str) -> None:
        window.add_dock(title, Deferred(partial(made, name)))

    def add_shapes_dock(title: Dock, name: str) -> None:
        window.add_dock(title, Deferred(lambda: _part(name)(window, shapes())))

    add_dock(Dock.MEASURES, "measures_panel.MeasuresPanel")
    add_dock(Dock.SHEET, "sheet_panel.SheetPanel")
    add_shapes_dock(Dock.SHAPES, "shapes_panel.ShapesPanel")
    add_shapes_dock(Dock.TEST, "anova_panel.AnovaPanel")
    add_dock(Dock.COMPARISON, "comparison_panel.ComparisonPanel")
    add_dock(Dock.PICTURES, "pictures_panel.PicturesPanel")
    add = partial(window.commands.add, enabled=lambda: session.document.entries)
    add(
        "sheet",
        "&Join a specimen sheet…",
        lambda: _part("columns.ask_for_sheet")(window),
        icon="table-merge-cells",
        tip="A table of your own columns, with one that names the photo or the ID",
    )
    add(
        "sheet",
        "Set a c&olumn…",
        lambda: _part("columns.edit_for_photos")(window),
        tip="For this photo, or the selected ones",
    )
    add(
        "scale",
        "Scale from a &ruler…",
        lambda: window.canvas.use_tool(_part("scale.RulerTool")(window)),
        icon="ruler",
        tip="Draw a line on the photo, and type its length",
        enabled=lambda: session.photos.current,
    )
    add(
        "scale",
        "Scale from a &known distance…",
        lambda: _part("scale.ScaleDialog")(window).open(),
        tip="Between two points of this $face, such as the pupils",
    )
    add(
        "scale",
        "Scale as units a p&ixel…",
        lambda: _part("scale.ScaleDialog")(window, typed=True).open(),
        tip="As a microscope or a scanner states it",
    )
    add("measures", "&Measures", lambda: window.show_dock(Dock.MEASURES), icon="angle-acute")
    add(
        "measures", "E&xport the measures…", lambda: _part("measures_panel.export_measures")(window)
    )
    add(
        "shapes",
        "&Shapes",
        lambda: window.show_dock(Dock.SHAPES),
        icon="chart-scatter-plot",
        tip="Procrustes analysis",
    )
    add(
        "shapes",
        "T&est shape against groups and size",
        lambda: window.show_dock(Dock.TEST),
        tip="Procrustes ANOVA",
    )
    add(
        "shapes",
        "&Compare with labels…",
        lambda: made("comparison_panel.ComparisonPanel").ask_for_labels(),
        icon="compare-horizontal",
        tip="Draw another file's points beside these, without importing them",
    )
    add(
        "shapes",
        "&Take over their point",
        lambda: made("comparison_panel.ComparisonPanel").comparison.take_over(),
        keys="K",
        enabled=lambda: session.cursor.selection and not window.docks[Dock.COMPARISON].isHidden(),
    )
    add(
        "pictures",
        "Make &pictures",
        lambda: window.show_dock(Dock.PICTURES),
        icon="image-auto-adjust",
        tip="Aligned, masked, averaged and morphed",
    )
