"""A box of sentences that may be many or long."""

from collections.abc import Iterable
from itertools import islice

from PySide6.QtWidgets import QPlainTextEdit

_MOST = 200


class Report(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)

    def show_sentences(self, sentences: Iterable[str]) -> None:
        self.setPlainText("\n\n".join(islice(sentences, _MOST)))
