"""The banners: a failed save, a photo or model that is not as it was, work to take up again."""

from workbench.controller.project.document import Changed
from workbench.io.images import dropped_pages
from workbench.io.project.relink import Problem
from workbench.ui.dialogs import ask_folder, tell, tell_faults
from workbench.ui.names import Command
from workbench.ui.opening import last_changed
from workbench.ui.window import Window


def install(window: Window) -> None:
    session = window.session
    session.document.when(Changed.SAVING, lambda: _show_save_problem(window))
    session.models.changed.connect(lambda: _show_model_problem(window))
    session.cursor.image_changed.connect(lambda: _show_photo_problem(window))
    session.monitor.problems_changed.connect(lambda _: _show_photo_problem(window))
    session.monitor.relinked.connect(
        lambda count: window.say(f"Photos found in a new place: {count:,}")
    )
    session.document.when(Changed.PROJECT, lambda: window.banners.put("unnamed", None))
    session.document.refused.connect(lambda text: tell(window, text))
    session.search.failed.connect(window.say)
    session.photos.changed.connect(lambda: _show_file_note(window))
    session.gestures.notice.connect(window.say)
    session.fit_all.finished.connect(lambda faults: _report_fit_all(window, faults))
    window.commands.add(
        "project",
        "&Locate missing photos…",
        lambda: _locate(window),
        tip="Look in a folder for photos that were moved or renamed",
        enabled=lambda: session.document.entries,
    )


def offer_unnamed_work(window: Window) -> None:
    if kept := window.session.projects.unnamed():
        window.banners.put(
            "unnamed",
            f"Your unnamed work of {last_changed(kept[0])} was kept.",
            {"Continue it": lambda: window.opening.open(kept[:1])},
            icon="history",
            closable=True,
        )


def _show_save_problem(window: Window) -> None:
    problem = window.session.document.save_problem
    window.banners.put(
        "save",
        problem and f"Edits are not being saved; they are kept until you close. {problem}",
        {
            "Save elsewhere…": window.opening.save_as,
            "Try again": window.session.projects.retry_saving,
        },
        icon="content-save-alert-outline",
    )


def _show_model_problem(window: Window) -> None:
    problem = window.session.models.problem
    window.banners.put(
        "model",
        problem and f"The project's model cannot be used. {problem}",
        {"Open a model…": window.commands[Command.OPEN_MODEL].trigger},
    )


def _show_photo_problem(window: Window) -> None:
    monitor, image = window.session.monitor, window.session.cursor.row
    if image is None or (problem := monitor.problem(window.session.cursor.image or image)) is None:
        window.banners.put("photo", None)
    elif monitor.lost.get(image) is Problem.MISSING:
        window.banners.put("photo", problem, {"Locate…": lambda: _locate(window)})
    elif monitor.lost.get(image) is Problem.CHANGED:
        keep = {"The labels still fit": lambda: monitor.accept_change(image)}
        window.banners.put("photo", problem, keep)
    else:
        window.banners.put("photo", problem)


def _show_file_note(window: Window) -> None:
    cursor, note = window.session.cursor, None
    if window.session.photos.current and cursor.image:
        if cursor.reel and cursor.reel.is_clip:
            note = cursor.reel.clip.note
        else:
            note = dropped_pages(window.session.document.path_of(cursor.image))
    window.banners.put("pages", note, icon="file-multiple-outline", closable=not cursor.reel)


def _locate(window: Window) -> None:
    if folder := ask_folder(window, "Where are the photos now?"):
        window.session.monitor.check([folder])


def _report_fit_all(window: Window, faults: list[str]) -> None:
    done, total = window.session.fit_all.done, window.session.fit_all.total
    if not total:
        window.say(window.worded("Nothing to fit: no $face has points that a model may move."))
    elif window.session.fit_all.is_tracking:
        window.say(
            "Tracking is done."
            if done >= total
            else "Tracking has stopped; Track goes on from there."
        )
    elif done < total:
        window.say(f"Fit all stopped after {done:,} of {total:,} photos.")
    else:
        window.say("Fit all is done. One undo takes it back.")
    tell_faults(window, "Not everything could be fitted.", faults)
