from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox


def tick(dialog, text):
    """On the box itself: the middle of a wide check box lies beside its text."""
    (box,) = (box for box in dialog.findChildren(QCheckBox) if box.text() == text)
    QTest.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(8, box.height() // 2))
