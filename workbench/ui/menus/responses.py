"""Using another network's response maps in place of the model's own, and saying so."""

from workbench.ui.dialogs import ask_folder
from workbench.ui.window import Window

ICON = "blur"


def install(window: Window) -> None:
    session, models = window.session, window.session.models

    def choose() -> None:
        if folder := ask_folder(window, "The folder with an .npz file of maps for each photo"):
            models.use_responses(folder)

    def use_own() -> None:
        models.use_responses(None)

    def show(fault: str = "") -> None:
        """A photo without a face has no fit that could say what is wrong with its maps."""
        folder = models.responses
        text = f"No fit: {fault}" if fault else f"Fits use the response maps in {folder}"
        window.banners.put(
            "responses",
            text if folder else None,
            {"Fit all": session.fit_all.start, "Use the model's own": use_own},
            icon=ICON,
        )

    window.commands.add(
        "choose",
        "Use &response maps from a folder…",
        choose,
        icon=ICON,
        tip="Fit to the heat maps of another network, in place of the model's own",
        enabled=lambda: models.model,
    )
    window.commands.add(
        "choose", "Use the model's own &maps", use_own, enabled=lambda: models.responses
    )
    for signal in (models.changed, session.cursor.image_changed, session.search.failed):
        signal.connect(show)
