"""The button that shows only the photos with one value in a column."""

from PySide6.QtWidgets import QMenu, QToolButton

from workbench.controller.session import Session
from workbench.io.folders import natural_key
from workbench.ui import theme
from workbench.ui.widgets import menu_text

MOST_VALUES = 200


class ColumnFilter(QToolButton):
    def __init__(self, session: Session) -> None:
        super().__init__(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._session = session
        self.setToolTip("Show photos by a column of the specimen sheet")
        self.setAccessibleName("Filter by a column")
        self.choices = QMenu(self)
        self.choices.aboutToShow.connect(self._offer)
        self.setMenu(self.choices)
        session.listing.rows_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        is_on = self._session.listing.cell is not None
        self.setIcon(
            theme.icon("filter", theme.current().accent) if is_on else theme.icon("filter-outline")
        )

    def _offer(self) -> None:
        for menu in self.choices.findChildren(QMenu):
            menu.deleteLater()
        self.choices.clear()
        self._add(self.choices, "Any value", None)
        self.choices.addSeparator()
        known, everything = (
            self._session.document.storage.rows_by_cell(),
            self._session.document.entries,
        )
        for name, values in sorted(known.items()):
            menu = self.choices.addMenu(menu_text(name))
            for value in sorted(values, key=natural_key)[:MOST_VALUES]:
                self._add(menu, f"{value}  ({len(values[value]):,})", (name, value))
            if lacking := len(everything) - len(set().union(*values.values())):
                self._add(menu, f"No value  ({lacking:,})", (name, ""))
        if not known:
            self.choices.addAction("Join a specimen sheet to get columns").setEnabled(False)

    def _add(self, menu: QMenu, text: str, cell: tuple[str, str] | None) -> None:
        listing, action = self._session.listing, menu.addAction(menu_text(text))
        action.setCheckable(True)
        action.setChecked(cell == listing.cell)
        action.triggered.connect(lambda: listing.set_cell(cell))
