from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit


def tick(dialog, text):
    """On the box itself: the middle of a wide check box lies beside its text."""
    (box,) = (box for box in dialog.findChildren(QCheckBox) if box.text() == text)
    QTest.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(8, box.height() // 2))


def will_answer(user, kind, answer):
    """Waits for a modal dialog of this kind, past those that are open already."""

    def look(dialog):
        if isinstance(dialog, kind):
            answer(dialog)
        else:
            user.will_answer(look)

    user.will_answer(look)


def will_type_path(user, path):
    def answer(dialog):
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    will_answer(user, QFileDialog, answer)
