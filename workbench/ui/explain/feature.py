"""Puts the Explain workspace together."""

from PySide6.QtWidgets import QFrame

from workbench.controller.explaining.rival import Rival
from workbench.core.errors import WorkbenchError
from workbench.explanation.maps import FUSED
from workbench.ui.dialogs import ask_save_path, busy_cursor
from workbench.ui.explain.comparing import RivalControls, own_title
from workbench.ui.explain.disagreement_panel import DisagreementPanel
from workbench.ui.explain.key import Key
from workbench.ui.explain.pane import VIEWS
from workbench.ui.explain.sheet import Sheet
from workbench.ui.explain.timeline import timeline_row
from workbench.ui.exporting import export
from workbench.ui.names import Command, Dock, Workspace
from workbench.ui.panels.panel import Deferred, scrolling
from workbench.ui.view_state import Subject
from workbench.ui.widgets import column
from workbench.ui.window import Window

FIGURE_FILES = "Pictures (*.png);;Vector drawings (*.svg);;PDF (*.pdf)"


def install(window: Window) -> None:
    session, rival, footer = window.session, Rival(window.session), QFrame()
    for is_rival, controls in ((False, own_title(window)), (True, RivalControls(window, rival))):
        window.board.add_sheet(scrolling(Sheet(window, is_rival, controls)))
    window.add_dock(Dock.DISAGREEMENT, Deferred(lambda: DisagreementPanel(window)))
    footer.setProperty("role", "footer")
    footer.setLayout(column(Key(window), timeline_row(window), margin=6))
    window.centre.insertWidget(window.centre.indexOf(window.board) + 1, footer)

    def follow_workspace() -> None:
        footer.setVisible(window.view.is_explaining)
        session.live.look_inside(window.view.is_explaining)

    def follow_step() -> None:
        """An enlarged view gives way to one that shows the step."""
        enlarged, step = window.view.options.enlarged, window.view.step
        offered = step.map_names if step and step.map_names else tuple(VIEWS)
        if enlarged and enlarged not in offered:
            window.view.set(enlarged=next(n for n in (FUSED, *VIEWS, *offered) if n in offered))

    def compare() -> None:
        if window.view.is_comparing:
            rival.stop()
        else:
            window.workspaces.enter(Workspace.EXPLAIN)
            rival.start()

    window.workspaces.changed.connect(follow_workspace)
    window.view.step_changed.connect(follow_step)
    rival.changed.connect(window.view.changed)
    rival.changed.connect(window.commands.refresh)
    window.commands.add(
        "steps",
        "Compare two fits",
        compare,
        name=Command.COMPARE,
        tip="Put another method, model or settings beside the project's own",
        enabled=lambda: session.models.model,
        checked=lambda: window.view.is_comparing,
    ).setIconText("Compare")
    window.commands.add(
        "export",
        "Export a &figure of the maps…",
        lambda: _export_figure(window),
        name=Command.EXPORT_FIGURE,
        tip="A row for each selected point, with its voting, response and fused map",
        enabled=lambda: session.cursor.face and session.models.model and session.photos.current,
    ).setIconText("Figure…")


def _export_figure(window: Window) -> None:
    from workbench.explanation.figure import MAKER, map_figure, save_figure  # matplotlib is slow

    session, view = window.session, window.view
    fit, photo, image = session.live.finished_fit(), session.photos.current, session.cursor.image
    if fit is None or photo is None or image is None:
        raise WorkbenchError("There is no fit whose maps could be exported.")
    figure = busy_cursor()(map_figure)(
        photo,
        fit,
        session.cursor.selection,
        view.truth,
        names=session.document.scheme.names,
        step=view.step_with(Subject(FUSED)),
        colours=view.options.colours,
    )
    name = f"{session.document.path_of(image).stem}-maps.png"
    if path := ask_save_path(window, "Export a figure", FIGURE_FILES, name):
        export(window, path, "Drawing…", lambda _: save_figure(figure, path), MAKER, False)
        window.say(f"Exported {path}")
