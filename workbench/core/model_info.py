"""Where a model came from, and what it may be used for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelInfo:
    name: str
    terms: str = ""  # of use, with those inherited from a base model
    credits: str = ""
    preset: str = "default"
    base: str = ""  # the name of the model that this one builds on
    seed: int = 0
    face_count: int = 0
    # Mean error of `combined` on faces held out of training; None with too few faces to tell.
    cross_validated_error: float | None = None
    image_hashes: tuple[str, ...] = ()  # `io.files.content_hash` of each training image
