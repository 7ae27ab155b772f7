"""A place for a panel that most starts never show."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.ui.widgets import column

Content = TypeVar("Content", bound=QWidget)


class Deferred(QWidget, Generic[Content]):
    """Makes its content when that is first shown or asked for."""

    def __init__(self, make: Callable[[], Content]) -> None:
        super().__init__()
        self._make, self._column = make, column()
        self.setLayout(self._column)

    @cached_property
    def content(self) -> Content:
        self._column.addWidget(content := self._make())
        return content

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()
