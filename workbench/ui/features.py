"""All that the window offers. Each module has an `install(window)`, called in this order."""

FEATURES = (
    "workbench.ui.menus.project",
    "workbench.ui.menus.edit",
    "workbench.ui.menus.model",
    "workbench.ui.menus.face",
    "workbench.ui.menus.view",
    "workbench.ui.menus.export",
    "workbench.ui.menus.help",
    "workbench.ui.panels.overlay_bar",
    "workbench.ui.panels.timeline",
    "workbench.ui.panels.status",
    "workbench.ui.panels.photo_list",
    "workbench.ui.panels.inspector",
    "workbench.ui.panels.point_list",
    "workbench.ui.panels.aam",
    "workbench.ui.panels.asm",
    "workbench.ui.panels.settings",
    "workbench.ui.panels.modes",
    "workbench.ui.evaluation.feature",
    "workbench.ui.review.feature",
    "workbench.ui.notices",
)
