"""Switching between the workspaces, in the toolbar and the View menu."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from workbench.ui.names import Workspace
from workbench.ui.widgets import row, tool_button
from workbench.ui.window import Window

TIPS = {
    Workspace.CORRECT: "Check the points, and move those that are wrong",
    Workspace.EXPLAIN: "See what each stage of the fit saw and did",
    Workspace.ANALYSE: "Measures, shapes, agreement, time series and pictures",
}


def install(window: Window) -> None:
    workspaces, switch = window.workspaces, QFrame()
    switch.setProperty("role", "switch")
    switch.setLayout(buttons := row(margin=2, spacing=2))

    def is_current(workspace: Workspace) -> bool:
        return workspaces.current is workspace

    def follow() -> None:
        for section in ("points", "tools"):
            window.commands.show_in_toolbar(section, is_current(Workspace.CORRECT))

    workspaces.changed.connect(follow)
    for number, workspace in enumerate(Workspace, 1):
        action = window.commands.add(
            "workspaces",
            workspace,
            partial(workspaces.enter, workspace),
            keys=f"Ctrl+{number}",
            tip=TIPS[workspace],
            checked=partial(is_current, workspace),
        )
        button = tool_button(action)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        buttons.addWidget(button)
    window.commands.add_to_toolbar("workspaces", switch)
    window.commands.add("window", "Reset the layout", workspaces.reset)
