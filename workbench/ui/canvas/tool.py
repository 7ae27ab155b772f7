"""What the left mouse button does on a photo."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from workbench.core.arrays import Floats
from workbench.ui.drawing.viewport import Viewport


@dataclass(frozen=True, eq=False)
class Pointer:
    image: Floats  # (2,)
    view: Floats  # (2,)
    modifiers: Qt.KeyboardModifier
    viewport: Viewport


class Tool:
    """Override what is needed."""

    hint = ""  # tells the user what to do, while the tool is in use
    focus: Floats | None = None  # the image point for the canvas's loupe to magnify

    def press(self, pointer: Pointer) -> bool:
        """True to take the drag that follows; otherwise it pans."""
        return False

    def drag(self, pointer: Pointer) -> None:
        pass

    def release(self, pointer: Pointer) -> None:
        pass

    def click(self, pointer: Pointer) -> None:
        """A press that the tool did not take ended where it began."""

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def cancel(self) -> None:
        """Escape was pressed, or another tool takes over."""

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        pass
