"""The Review panel, the contact sheet and the subjects dialog, with their commands."""

from functools import cache
from typing import TYPE_CHECKING

from workbench.ui.panels.deferred import Deferred
from workbench.ui.window import Window

if TYPE_CHECKING:
    from workbench.ui.review.contact_sheet import ContactSheetDialog
    from workbench.ui.review.panel import ReviewPanel

TITLE = "Review"


def install(window: Window) -> None:
    def make_panel() -> "ReviewPanel":
        from workbench.ui.review.panel import ReviewPanel

        return ReviewPanel(window)

    @cache
    def sheet() -> "ContactSheetDialog":
        from workbench.ui.review.contact_sheet import ContactSheetDialog

        return ContactSheetDialog(window)

    def find_mistakes() -> None:
        window.show_dock(TITLE)
        place.content.bar.start()

    def name_subjects() -> None:
        from workbench.ui.review.subjects import SubjectsDialog

        SubjectsDialog(window).open()

    def has_photos() -> bool:
        return bool(window.session.document.entries)

    place = Deferred(make_panel)
    window.add_dock(TITLE, place, tabbed_with="Photos", visible=False)
    window.commands.add(
        "Model/review",
        "&Find mistakes",
        find_mistakes,
        icon="clipboard-search-outline",
        tip="Rank the labelled faces by how likely they are wrong",
        enabled=has_photos,
    )
    window.commands.add(
        "Model/review",
        "&Contact sheet…",
        lambda: sheet().present(),
        icon="view-grid-outline",
        tip="One point across all faces, so that a stray one stands out",
        enabled=has_photos,
    )
    window.commands.add(
        "Face/subject",
        "S&ubjects…",
        name_subjects,
        icon="account-multiple-outline",
        tip="Say which faces are of one person, so that training tests itself on other people",
        enabled=has_photos,
    )
