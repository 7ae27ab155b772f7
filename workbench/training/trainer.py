"""From labelled faces to a model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.confidence import ConfidenceModel
from workbench.core.labels import LabelSet
from workbench.core.model import Model, ModelInfo
from workbench.core.networks.object_finder import ObjectFinder
from workbench.core.networks.trunk import Trunk
from workbench.core.scheme import Scheme
from workbench.core.settings import DEFAULT_METHOD
from workbench.core.stages.regression import Regression
from workbench.io.errors import stop
from workbench.io.models.files import DEFAULT_MODEL, keep_scratch_memory, load_model
from workbench.io.models.trunk import CREDIT
from workbench.training.confidence import error_scale, train_confidence
from workbench.training.cross_validation import PipelineBuilder
from workbench.training.data.samples import TrainingSet, load_training_set
from workbench.training.head_places import lacks_places, placed_on_head
from workbench.training.locator import train_locator
from workbench.training.methods import OTHER_METHODS, combined
from workbench.training.object_finder import train_object_finder
from workbench.training.parts import Parts
from workbench.training.presets import PRESETS
from workbench.training.stages.base_vote import find_base_anchors, slimmed

Progress = Callable[[str, float], None]
READING_SHARE = 0.05


@dataclass(frozen=True)
class TrainingOptions:
    name: str = "model"
    preset: str = "default"
    base: Model | None = None
    seed: int = 0
    terms: str = ""
    credits: str = ""
    trunk: Trunk | None = None  # used where `wants_trunk`
    # The finder looks beyond the poses of the examples.
    any_turn: bool = False
    mirrored: bool = False


def wants_trunk(options: TrainingOptions) -> bool:
    """A base brings learned features of its own, and the papers had none."""
    return options.base is None and options.preset == "default"


def default_base(scheme: Scheme) -> Model | None:
    return load_model(DEFAULT_MODEL) if scheme.face else None


def train_model(
    labels: LabelSet,
    options: TrainingOptions,
    progress: Progress | None = None,
    on_error: Callable[[WorkbenchError], None] | None = None,
) -> Model:
    """Train on every face of `labels`. The same labels and options give the same model.

    `progress` is told what is being done, and the share of the whole job that is done. A base
    model that recognises none of the faces is left out, and `info.base` is then empty. With
    `on_error`, a face whose photo or anchors cannot be used is reported to it and left out.
    """
    if options.preset not in PRESETS:
        raise WorkbenchError(f"the presets are {' and '.join(PRESETS)}, not {options.preset!r}")
    report = progress or (lambda what, share: None)
    rng = np.random.default_rng(options.seed)
    # One thread: most products here are too small to share, and sums then add up in one order.
    with threadpool_limits(1):
        data = load_training_set(
            labels,
            rng,
            lambda done: report("Reading photos", READING_SHARE * done),
            on_error or stop,
        )
        model = train_on(
            data,
            options,
            rng,
            lambda what, share: report(what, READING_SHARE + (1 - READING_SHARE) * share),
        )
        if options.base and model.info.base and lacks_places(model.scheme):
            model = replace(model, scheme=placed_on_head(labels, options.base))
    report("Done", 1.0)
    return model


def train_on(
    data: TrainingSet,
    options: TrainingOptions,
    rng: np.random.Generator,
    progress: Progress,
) -> Model:
    keep_scratch_memory()
    anchored_base = _anchored_base(data, options.base)
    base = anchored_base[0] if anchored_base else None
    progress("Locator", 0)
    locator = train_locator(data, rng) if data.scheme.face and base is None else None
    trunk = options.trunk if wants_trunk(replace(options, base=base)) else None
    parts = Parts(data, PRESETS[options.preset], rng, base is not None, trunk=trunk)
    finders: list[ObjectFinder] = []
    main = PipelineBuilder(parts.validation, learns_trust=True)
    builders, confidences = {DEFAULT_METHOD: main}, dict[int | None, ConfidenceModel]()

    def add_confidence() -> None:
        experts = parts.trunk_experts or parts.filters()
        confidences.update(
            train_confidence(main, experts, main.last(Regression), parts.shapes, rng)
        )

    def add_finder() -> None:
        if parts.trunk_experts and locator is None:
            finder = train_object_finder(main, parts.trunk_experts, rng)
            mirrored = options.mirrored and data.scheme.is_handed
            poses = finder.poses.widened(turn=np.pi * options.any_turn, mirrored=mirrored)
            finders.append(replace(finder, poses=poses))

    def add_method(name: str) -> None:
        if builder := OTHER_METHODS[name](parts):
            builders[name] = builder

    tasks = [
        *combined(main, parts, anchored_base),
        ("Confidence", add_confidence),
        ("Finder", add_finder),
    ]
    tasks += [(f"Method {name}", partial(add_method, name)) for name in OTHER_METHODS]
    for done, (title, run) in enumerate(tasks, 1):
        progress(title, done / (len(tasks) + 1))
        run()
    aam = parts.whole_aam
    return Model(
        _describe(
            data,
            replace(options, trunk=trunk),
            base,
            main.error if parts.validation.is_held_out else None,
        ),
        data.scheme,
        data.frame,
        parts.shapes[None],
        {
            name: replace(builder.method(), error_scale=error_scale(builder, confidences))
            for name, builder in builders.items()
        },
        confidences[None],
        aam[None].scales[-1].appearance if aam else None,
        locator,
        base,
        next(iter(finders), None),
        parts.anchor_error,
    )


def _anchored_base(data: TrainingSet, offered: Model | None) -> tuple[Model, Floats] | None:
    """The base with its anchors in our frame; None where there is none that can help."""
    if offered is None or not data.scheme.face:
        return None
    base = slimmed(offered)
    anchors = find_base_anchors(data, base)
    return None if anchors is None else (base, anchors)


def _describe(
    data: TrainingSet, options: TrainingOptions, base: Model | None, error: float | None
) -> ModelInfo:
    def with_inherited(own: str, inherited: str) -> str:
        theirs = f"From the base model {base.name}: {inherited}" if base and inherited else ""
        return "\n".join(filter(None, (own, theirs)))

    credits = "\n".join(filter(None, (options.credits, CREDIT if options.trunk else "")))
    return ModelInfo(
        name=options.name,
        terms=with_inherited(options.terms, base.info.terms if base else ""),
        credits=with_inherited(credits, base.info.credits if base else ""),
        preset=options.preset,
        base=base.name if base else "",
        seed=options.seed,
        face_count=len(data.samples),
        cross_validated_error=error,
        image_hashes=data.image_hashes
        + (options.base.info.image_hashes if options.base and base else ()),
    )
