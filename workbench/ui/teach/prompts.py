"""The banners that lead from a first face to a model, and on to a better one."""

from PySide6.QtCore import QObject, QTimer

from workbench.batch.faces import is_blank
from workbench.controller.images.listing import Sorting
from workbench.controller.teach.guide import Guide, unplaced_points
from workbench.controller.teach.training import TrainingController
from workbench.core.labels import Source, Status
from workbench.ui.dialogs import tell_faults
from workbench.ui.names import Command
from workbench.ui.window import Window

# A text, and the command behind each of its buttons.
Prompt = tuple[str, dict[str, Command]]

PLACE = {"Place the points": Command.PLACE_POINTS}
TRAIN = {"Train": Command.TRAIN}
NEW = {"New scheme…": Command.NEW_SCHEME}
ENOUGH = 3  # examples
ICON = "school-outline"


class Prompts(QObject):
    def __init__(self, window: Window, guide: Guide, training: TrainingController) -> None:
        super().__init__(window)
        self._window, self._guide, self._training = window, guide, training
        self._session = session = window.session
        self._shown: Prompt | None = None
        self._dismissed: set[str] = set()
        # Once all of an edit's signals have come.
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._show_next_step)
        for signal in (
            session.document.changed,
            session.cursor.face_changed,
            session.cursor.image_changed,
            session.fit_all.running_changed,
            guide.moved,
            guide.ended,
            training.state_changed,
        ):
            signal.connect(self._schedule)
        for signal in (session.models.changed, session.fit_all.running_changed):
            signal.connect(lambda: window.banners.put("refit", None))
        session.models.changed.connect(self._dismissed.clear)
        training.switched.connect(self._offer_refit)
        training.answered.connect(self._tell_faults)

    def _schedule(self) -> None:
        self._timer.start()

    def _show_next_step(self) -> None:
        banners, prompt = self._window.banners, self._next_step()
        prompt = prompt and (self._window.worded(prompt[0]), prompt[1])
        if self._shown and "teach" not in banners.shown:
            self._dismissed.add(self._shown[0])
        if prompt and prompt[0] in self._dismissed:
            prompt = None
        if prompt != self._shown:
            self._shown = prompt
            text, commands = prompt or (None, {})
            buttons = {name: self._window.commands[each].trigger for name, each in commands.items()}
            banners.put("teach", text, buttons, icon=ICON, closable=True)

    def _next_step(self) -> Prompt | None:
        session, training, face = self._session, self._training, self._session.cursor.face
        if session.fit_all.running or session.cursor.image is None or session.models.problem:
            return None
        if training.running:
            return (
                ("Training. The points appear here when it is done.", {}) if face is None else None
            )
        lacks = len(unplaced_points(face)) if face and not is_blank(face) else 0
        lack = f"This $face lacks {lacks} of the scheme's points."
        if model := session.models.model:
            labels = session.cursor.labels
            if self._guide.order:
                return None
            if face and lacks:
                refit = {} if face.status is Status.APPROVED else {"Refit": Command.REFIT}
                return lack, PLACE | refit
            if model.scheme.face and labels.searched and not labels.faces and not labels.deleted:
                return "No $face here. For another kind of object, teach it your own points.", NEW
            again = "You have approved more $faces than this model has learned from.", TRAIN
            return again if training.has_more_to_teach else None
        if not session.document.scheme.has_anchors:
            text = "No model fits these points. To train one, choose the scheme's two anchors."
            return text, {"Edit the scheme…": Command.EDIT_SCHEME}
        is_placing = bool(self._guide.order)
        done = session.listing.counts[Status.EDITED] + training.approved - bool(lacks)
        if is_placing:
            # A banner that came or went between two clicks would shift the photo under the mouse.
            few = "Three examples are enough to start with."
            return (
                ("Go on, or train now: the model then does the rest.", TRAIN)
                if done >= ENOUGH
                else (few, TRAIN)
            )
        if lacks:
            return lack, PLACE | (TRAIN if training.approved else {})
        is_imported = face and not is_blank(face) and Source.IMPORT in face.sources
        if face is None and 0 < done < ENOUGH and not session.document.scheme.face:
            return (
                "Place the points on three $faces, and it learns to find the rest.",
                PLACE | TRAIN,
            )
        if training.approved or is_imported or done >= ENOUGH:
            return "Train a model now, and it places the points on the other photos.", TRAIN
        if face and not is_blank(face):
            return "Drag any point that is off, then approve the $face with Enter.", {}
        return "No model knows these points yet. Place them on one $face to teach it.", PLACE

    def _offer_refit(self) -> None:
        models, training = self._session.models, self._training
        name, can_find = models.name, models.model is None or models.model.can_find
        self._schedule()
        if not training.has_faces_to_refit:
            clicks = "" if can_find else " Click two anchors for a fit."
            self._window.say(f"{name} is now in use.{clicks}")
            return
        self._window.banners.put(
            "refit",
            f"{name} is now in use. Fit the photos that are not approved? Your own points stay.",
            {"Fit them": self._refit},
            icon=ICON,
            closable=True,
        )

    def _refit(self) -> None:
        self._session.listing.set_order(Sorting.CONFIDENCE)
        self._session.fit_all.start()

    def _tell_faults(self) -> None:
        if result := self._training.result:
            tell_faults(
                self._window,
                self._window.worded("Training left out some $faces."),
                result.result.left_out,
            )
