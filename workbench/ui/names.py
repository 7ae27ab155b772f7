"""What one part of the window calls another by. No code finds anything by the text it shows."""

from enum import Enum, StrEnum, auto
from typing import Literal

# The sections of each menu, in order, and of the toolbar.
FileSection = Literal["open", "project", "exchange", "export", "quit"]
EditSection = Literal["history", "copy", "select", "points", "arrange", "refit"]
FaceSection = Literal["approve", "go", "faces", "fit", "subject"]
ViewSection = Literal["workspaces", "zoom", "maps", "marks", "steps", "window"]
ModelSection = Literal["choose", "scheme", "train", "evaluate", "review"]
AnalysisSection = Literal["sheet", "scale", "measures", "shapes", "pictures"]
VideoSection = Literal["frames", "corrections", "tracking", "tracks", "clip"]
HelpSection = Literal["help", "about"]
Section = Literal[
    FileSection,
    EditSection,
    FaceSection,
    ViewSection,
    ModelSection,
    AnalysisSection,
    VideoSection,
    HelpSection,
]
ToolbarSection = Literal["workspaces", "open", "history", "model", "fit", "points", "tools", "end"]


class Command(Enum):
    """Those that more than one module offers."""

    APPROVE = auto()
    COMPARE = auto()
    EDIT_SCHEME = auto()
    EXPORT_FIGURE = auto()
    NEW_SCHEME = auto()
    OPEN_MODEL = auto()
    PLACE_POINTS = auto()
    PREVIOUS_MODEL = auto()
    REFIT = auto()
    REMOVE_PHOTO = auto()
    SKIP_POINT = auto()
    STOP_FITTING = auto()
    TRAIN = auto()


class Workspace(StrEnum):
    CORRECT = "Correct"
    EXPLAIN = "Explain"
    ANALYSE = "Analyse"


class Dock(StrEnum):
    """A value is the dock's title, and its key in the stored layouts. `workspaces` places it."""

    PHOTOS = "Photos"
    POINTS = "Points"
    DISAGREEMENT = "Disagreement"
    SETTINGS = "Settings"
    MODES = "Modes"
    GUIDE = "Guide"
    TRAINING = "Training"
    EVALUATION = "Evaluation"
    REVIEW = "Review"
    MEASURES = "Measures"
    SHEET = "Sheet"
    SHAPES = "Shapes"
    TEST = "Test"
    COMPARISON = "Comparison"
    PICTURES = "Pictures"
    SERIES = "Time series"
