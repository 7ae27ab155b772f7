# The public names. A type checker reads them here, and `__init__.py` loads each on first use.

from .core.errors import WorkbenchError as WorkbenchError
from .core.fitting.fit import Fit as Fit
from .core.labels import Face as Face
from .core.labels import LabelledImage as LabelledImage
from .core.labels import LabelSet as LabelSet
from .core.labels import Source as Source
from .core.labels import Status as Status
from .core.model import Model as Model
from .core.pyramid import Pyramid as Pyramid
from .core.response_maps import ResponseMaps as ResponseMaps
from .core.scheme import Scheme as Scheme
from .core.settings import FitSettings as FitSettings
from .explanation.account import explain as explain
from .explanation.disagreement import disagreements as disagreements
from .explanation.figure import map_figure as map_figure
from .explanation.figure import save_figure as save_figure
from .io.clips.clip import open_clip as open_clip
from .io.detection import find_faces as find_faces
from .io.formats import read_labels as read_labels
from .io.formats import write_labels as write_labels
from .io.heads import head_pose as head_pose
from .io.images import read_image as read_image
from .io.models.files import load_model as load_model
from .io.models.files import save_model as save_model
from .io.schemes import load_scheme as load_scheme
from .io.sheets.joining import join_sheet as join_sheet
from .training.trainer import TrainingOptions as TrainingOptions
from .training.trainer import train_model as train_model

__version__: str
