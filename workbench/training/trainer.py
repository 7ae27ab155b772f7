"""From labelled faces to a model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet
from workbench.core.model import Model, ModelInfo
from workbench.core.settings import DEFAULT_METHOD
from workbench.io.errors import stop
from workbench.io.models.files import keep_scratch_memory
from workbench.training.confidence import error_scale, train_confidence, train_quality
from workbench.training.cross_validation import PipelineBuilder
from workbench.training.data.samples import load_training_set
from workbench.training.head_places import lacks_places, placed_on_head
from workbench.training.methods import OTHER_METHODS
from workbench.training.options import TrainingOptions
from workbench.training.parts import Parts
from workbench.training.presets import PRESETS
from workbench.training.recipes import Recipe, choose_recipe

__all__ = ["TrainingOptions", "train_model"]

Progress = Callable[[str, float], None]
READING_SHARE, METHODS_SHARE = 0.05, 0.85


def train_model(
    labels: LabelSet,
    options: TrainingOptions | None = None,
    progress: Progress | None = None,
    on_error: Callable[[WorkbenchError], None] | None = None,
) -> Model:
    """Train on every face of `labels`. The same labels and options give the same model.

    options: a base that recognises none of the faces is left out, and `info.base` is then empty.
    progress: is told what is being done, and the share of the whole job that is done, 0 to 1.
    on_error: is told of each face whose photo or anchors cannot be used, which is then left out.
        Without it, such a face is an error.
    """
    options, report = options or TrainingOptions(), progress or (lambda what, share: None)
    if options.preset not in PRESETS:
        raise WorkbenchError(f"the presets are {' and '.join(PRESETS)}, not {options.preset!r}")
    rng = np.random.default_rng(options.seed)
    keep_scratch_memory()
    # One thread: most products here are too small to share, and sums then add up in one order.
    with threadpool_limits(1):
        data = load_training_set(
            labels,
            rng,
            lambda done: report("Reading photos", READING_SHARE * done),
            on_error or stop,
            options.networks.is_held_out if options.networks else None,
        )
        recipe = choose_recipe(data, options)
        model = _follow(recipe, Parts(data, PRESETS[options.preset], rng, recipe.needs()), report)
    if (base := recipe.inherited()) and lacks_places(model.scheme):
        model = replace(model, scheme=placed_on_head(labels, base))
    report("Done", 1.0)
    return model


def _follow(recipe: Recipe, parts: Parts, progress: Progress) -> Model:
    data, validation = parts.data, parts.validation
    main = PipelineBuilder(validation, learns_trust=True)
    builders = {DEFAULT_METHOD: main}

    def add_method(name: str) -> None:
        if builder := OTHER_METHODS[name](parts):
            builders[name] = builder

    tasks = recipe.tasks(main, parts)
    tasks += [(f"Method {name}", partial(add_method, name)) for name in OTHER_METHODS]
    for done, (title, run) in enumerate(tasks):
        progress(title, READING_SHARE + METHODS_SHARE * done / len(tasks))
        run()

    progress("Confidence", READING_SHARE + METHODS_SHARE)
    own = recipe.confidence(main, parts)
    judged, experts = builders["hough"] if own else main, parts.trunk_experts or parts.filters()
    qualities = train_quality(validation, judged.points, experts, parts.regression, parts.shapes)
    local = train_confidence(judged, qualities, parts.rng)
    pipelines = {name: builder.method() for name, builder in builders.items()}
    pipelines[DEFAULT_METHOD] = replace(
        recipe.pipeline(main, parts), confidence=own[None] if own else None
    )
    for name, builder in builders.items():
        scale = error_scale(builder, own if own and builder is main else local)
        pipelines[name] = replace(pipelines[name], error_scale=scale)

    progress("Finder", (1 + READING_SHARE + METHODS_SHARE) / 2)
    return Model(
        _describe(recipe, main.error if validation.is_held_out else None),
        data.scheme,
        data.frame,
        parts.shapes[None],
        pipelines,
        local[None],
        parts.whole_aam[None].scales[-1].appearance if parts.whole_aam else None,
        recipe.finder(main, parts),
        recipe.eyes,
        parts.anchor_error,
    )


def _describe(recipe: Recipe, error: float | None) -> ModelInfo:
    data, options, base = recipe.data, recipe.options, recipe.inherited()

    def with_inherited(own: str, inherited: str) -> str:
        theirs = f"From the base model {base.name}: {inherited}" if base and inherited else ""
        return "\n".join(filter(None, (own, theirs)))

    credits = "\n".join(filter(None, (options.credits, recipe.credit())))
    return ModelInfo(
        name=options.name,
        terms=with_inherited(options.terms, base.info.terms if base else ""),
        credits=with_inherited(credits, base.info.credits if base else ""),
        preset=options.preset,
        base=base.name if base else "",
        seed=options.seed,
        face_count=len(data.samples),
        cross_validated_error=error,
        image_hashes=data.image_hashes + (base.info.image_hashes if base else ()),
    )
