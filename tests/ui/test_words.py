import re
from dataclasses import replace

from PySide6.QtGui import QAction

from workbench.controller.project.schemes import change_scheme


def test_no_command_speaks_of_faces_in_a_project_of_teeth(user):
    def texts():
        actions = user.window.findChildren(QAction)
        return {text for action in actions for text in (action.text(), action.statusTip())}

    document, before = user.session.document, texts()
    assert {"F&ace", "A&dd a face"} <= before
    change_scheme(document, replace(document.scheme, object="tooth & root", plural="teeth"))
    assert {"Tooth && root", "A&dd one tooth && root", "&Look for more teeth"} <= texts()
    assert not [text for text in texts() if re.search(r"\$|\bfaces?\b", text.lower())]
    document.undo()
    assert {"F&ace", "A&dd a face"} <= texts()
