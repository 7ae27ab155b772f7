"""A model as one rater among people."""

from workbench.analysis.matching import same_faces
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.model import Model
from workbench.evaluation.runner import Progress
from workbench.io.detection import find_faces
from workbench.io.errors import OnError, RequestError
from workbench.io.images import read_image


def rated_by(model: Model, labels: LabelSet, on_error: OnError, progress: Progress) -> LabelSet:
    """Its fits of the labelled photos. It is told nothing of where the people put their points."""
    if model.scheme.size != labels.scheme.size:
        raise RequestError(
            f"the labels have {labels.scheme.size} points, but {model.name} fits "
            f"{model.scheme.size}"
        )
    if not model.can_find:
        raise RequestError(f"{model.name} cannot find its objects, so it cannot rate them alone")
    images, labelled = [], [image for image in labels.images if image.faces]
    for done, image in enumerate(labelled):
        progress("Fitting", done / len(labelled))
        try:
            faces = [fit.to_face() for fit in find_faces(read_image(image.path), model)]
        except WorkbenchError as error:
            on_error(error)
        else:
            same = same_faces(faces, image.faces)
            images.append(LabelledImage(image.path, tuple(faces[number] for number in same)))
    return LabelSet(model.scheme, tuple(images))
