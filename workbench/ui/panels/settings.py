"""What can be changed about a fit without training again."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QGridLayout

from workbench.controller.editing.live import LiveFit
from workbench.controller.explaining.rival import Rival
from workbench.controller.project.models import Models
from workbench.core.fitting.stage import stage_titles
from workbench.core.settings import FitSettings
from workbench.ui.dialogs import reporting
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Panel, scrolling
from workbench.ui.widgets import (
    Picker,
    Readout,
    button,
    check_box,
    column,
    holding,
    label,
    row,
    slider,
)
from workbench.ui.window import Window

FUSION_NAMES = {"product": "Product (equation 9)", "none": "None"}
TENTHS = 10
# A slider gives many more values a second than there can be fits.
APPLY_MS = 40


def install(window: Window) -> None:
    panel = SettingsPanel(window.session.models, window.session.live)
    window.add_dock(Dock.SETTINGS, scrolling(panel))


class SettingsPanel(Panel):
    def __init__(self, models: Models | Rival, live: LiveFit) -> None:
        self._models, self._live = models, live
        super().__init__(self._models.changed)
        self._applier = QTimer(self, singleShot=True, interval=APPLY_MS)
        self._applier.timeout.connect(self._apply)
        self._is_following = False
        self.kernel = slider(5, 160, 40, self._edited)
        self.limit = slider(0, 60, 30, self._edited)
        self.iterations = slider(0, 12, 0, self._edited)
        self.fusion = Picker[str]("How a voting and a response map become one", self._edited)
        self.stages: dict[str, QCheckBox] = {}
        self.any_turn = check_box("At any turn", self._edited, "Beyond the turns of the examples")
        self.mirrored = check_box(
            "Mirror images", self._edited, "Specimens that lie on their other side"
        )
        self.quick = check_box(
            "Quick fit", self._edited, "Stop after the small network: faster, and less exact"
        )
        self._search = holding(row(label("Find"), self.any_turn, self.mirrored, None, spacing=12))
        self.reset = button("Reset", self._reset)
        width = self.fontMetrics().horizontalAdvance("trained ")
        self._values = [Readout(width, Qt.AlignmentFlag.AlignRight) for _ in range(3)]
        self._stage_grid = QGridLayout()
        self._stage_grid.setVerticalSpacing(4)
        self.setLayout(
            column(self._grid(), self.quick, self._search, row(None, self.reset), None, margin=10)
        )

    def _grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(9)
        grid.setColumnStretch(1, 1)
        sliders = (
            ("Kernel width", self.kernel, "h of the voting kernel, with the anchors 64 px apart"),
            ("Shape limit", self.limit, "Standard deviations that each shape mode may reach"),
            ("Iterations", self.iterations, "Of each voting, AAM and ASM stage"),
        )
        for line, (name, control, tip) in enumerate(sliders):
            control.setToolTip(tip)
            for place, widget in enumerate((label(name), control, self._values[line])):
                grid.addWidget(widget, line, place)
        grid.addWidget(label("Fusion"), 3, 0)
        grid.addWidget(self.fusion, 3, 1, 1, 2)
        grid.addWidget(label("Stages"), 4, 0, Qt.AlignmentFlag.AlignTop)
        grid.addLayout(self._stage_grid, 4, 1, 1, 2)
        return grid

    def refresh(self) -> None:
        model, settings = self._models.model, self._models.settings
        self.setEnabled(model is not None)
        pipeline = model.pipelines[self._models.method].stages if model else ()
        stages = [weighted.stage for weighted in pipeline]
        kinds = list(dict.fromkeys(k for each in stages for k in (*each.inner_kinds, each.kind)))
        for kind, title in stage_titles().items():
            if kind not in self.stages:
                self.stages[kind] = check_box(title, self._edited)
                self.stages[kind].setFocusPolicy(Qt.FocusPolicy.TabFocus)
        fusions = [each.fusion_title for each in stages if each.fusion_title]
        ridge = next(iter(fusions), "As trained")
        self.fusion.offer_again({"ridge": ridge, **FUSION_NAMES}, settings.fusion)
        if not self._applier.isActive():
            self._show(settings)
        for kind, box in self.stages.items():
            self._stage_grid.removeWidget(box)
            if kind in kinds:
                self._stage_grid.addWidget(box, *divmod(kinds.index(kind), 2))
            if box.parent():
                box.setVisible(kind in kinds)
        for control in (self.kernel, self.fusion):
            control.setEnabled(bool(fusions))
        self._search.setVisible(model is not None and model.has_taught_finder)
        self.quick.setVisible(any(each.has_quick_reading for each in stages))
        self.mirrored.setEnabled(model is not None and model.scheme.is_handed)

    def _show(self, settings: FitSettings) -> None:
        self._is_following = True
        self.kernel.setValue(round(settings.kernel_width * TENTHS))
        self.limit.setValue(round(settings.shape_limit * TENTHS))
        self.iterations.setValue(settings.iterations or 0)
        self.fusion.choose(settings.fusion)
        self.any_turn.setChecked(settings.any_turn)
        self.quick.setChecked(settings.quick)
        self.mirrored.setChecked(settings.mirrored)
        for kind, box in self.stages.items():
            box.setChecked(not settings.skips(kind, box.text()))
        self._is_following = False
        self._show_values(settings)

    def _show_values(self, settings: FitSettings) -> None:
        kernel, limit, iterations = self._values
        kernel.show_text(f"{settings.kernel_width:.1f} px")
        limit.show_text(f"{settings.shape_limit:.1f} sd")
        iterations.show_text(str(settings.iterations or "trained"))
        self.reset.setEnabled(settings != self._defaults())

    def _defaults(self) -> FitSettings:
        """Smoothing has no control here, so it stays as it is."""
        return FitSettings(smooth=self._models.settings.smooth)

    def _chosen(self) -> FitSettings:
        return replace(
            self._defaults(),
            kernel_width=self.kernel.value() / TENTHS,
            fusion=self.fusion.value,
            shape_limit=self.limit.value() / TENTHS,
            iterations=self.iterations.value() or None,
            skip=frozenset(kind for kind, box in self.stages.items() if not box.isChecked()),
            any_turn=self.any_turn.isChecked(),
            mirrored=self.mirrored.isChecked(),
            quick=self.quick.isChecked(),
        )

    def _edited(self, _: object = None) -> None:
        if not self._is_following:
            self._show_values(self._chosen())
            if not self._applier.isActive():
                self._applier.start()

    def _reset(self) -> None:
        """Also takes back a change that is still waiting for the running fit."""
        self._applier.stop()
        self._show(self._defaults())
        self._models.set_settings(self._defaults())

    def _apply(self) -> None:
        if self._live.worker.busy:
            self._applier.start()
            return
        with reporting(self):
            self._models.set_settings(self._chosen())
