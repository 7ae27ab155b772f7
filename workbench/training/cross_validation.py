"""Runs a method, stage by stage as it is trained, on faces that those stages have not seen."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.fitting.familiarity import Familiarity
from workbench.core.fitting.pipeline import Pipeline, WeightedStage
from workbench.core.fitting.stage import FitContext, Stage
from workbench.core.settings import FitSettings
from workbench.core.shape.covariance import ErrorCovariance
from workbench.core.shape.geometry import lengths
from workbench.core.shape.measurements import PLACED, Measurements
from workbench.training.covariance import neighbourhoods, train_covariance
from workbench.training.data.augmentation import PLAIN, Augmentation, AugmentedView
from workbench.training.data.samples import NEVER_HELD_OUT, TrainingSet
from workbench.training.threads import shared

S = TypeVar("S")
T = TypeVar("T")
# Something trained several times: under a fold's number without that fold, under None on all.
Folded: TypeAlias = Mapping[int | None, T]

MOST_VIEWS = 500
LEAST_VIEWS = 12
# Numbers of training faces, and the looseness of pins that suits each.
PIN_LOOSENESS = ((150, 1000), (3.0, 0.0))
LEAST_TRUST = 0.03
FACES_TO_TRUST = 5  # so many weigh as much as the usual trust
TRUST_CHOICES = np.linspace(0, 1, 21)


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Held-out views. A lone face cannot be held out: bent copies of it stand in."""

    data: TrainingSet
    views: tuple[AugmentedView, ...]
    measured: Measurements
    face_count: int

    @staticmethod
    def of(
        data: TrainingSet,
        rng: np.random.Generator,
        augmentation: Augmentation = PLAIN,
        anchor_error: float = PLACED,
        least_views: int = 0,
    ) -> "CrossValidation":
        samples = [data.samples[index] for index in rng.permutation(len(data.samples))]
        samples = [sample for sample in samples if sample.fold != NEVER_HELD_OUT]
        if len(samples) > 1.5 * MOST_VIEWS:
            samples = [sample for sample in samples if sample.fold < 2]
        samples = samples[:MOST_VIEWS]
        laps = 2 if len(samples) < 60 and data.scheme.mirror and not data.needs_few_views else 1
        laps = max(laps, least_views // len(samples))
        if len(samples) == 1:
            laps, augmentation = max(laps, LEAST_VIEWS), replace(augmentation, bend=6.0)
        can_mirror = data.scheme.mirror is not None
        views = tuple(
            AugmentedView(data, sample, can_mirror and lap % 2 == 1, augmentation, rng)
            for sample in samples
            for lap in range(laps)
        )
        measured = Measurements.of(data.scheme, data.frame.anchors, {}, anchor_error)
        return CrossValidation(data, views, measured, len(samples))

    @property
    def is_held_out(self) -> bool:
        return len(self.data.samples) > 1

    @property
    def folds(self) -> tuple[int | None, ...]:
        """The keys of everything that is `Folded`."""
        held = sorted({view.fold for view in self.views}) if self.is_held_out else []
        return (None, *held)

    @property
    def truth(self) -> Floats:
        return np.array([view.truth for view in self.views])

    @property
    def known(self) -> Mask:
        return np.array([view.known for view in self.views])

    def first(self, count: int) -> "CrossValidation":
        return replace(self, views=self.views[:count], face_count=min(self.face_count, count))

    def one_of_each(self) -> "CrossValidation":
        return replace(
            self, views=tuple({view.sample: view for view in self.views[::-1]}.values())[::-1]
        )

    def each_fold(self, train: Callable[[int | None], T]) -> Folded[T]:
        return {fold: train(fold) for fold in self.folds}

    def each_fold_at_once(self, train: Callable[[int | None], T]) -> Folded[T]:
        return dict(zip(self.folds, shared(train, self.folds), strict=True))

    def unseen_by(self, view: AugmentedView, trained: Folded[T]) -> T:
        return trained[view.fold if self.is_held_out else None]

    def context(self, view: AugmentedView, settings: FitSettings | None = None) -> FitContext:
        hidden, settings = view.known & ~view.visible, settings or FitSettings()
        return FitContext(view, self.measured, hidden, settings, memo=dict(view.memo))

    def each_view(
        self, trained: Folded[T], run: Callable[[T, FitContext, S], Floats], starts: Iterable[S]
    ) -> Floats:
        """`run` on each view, with what was trained without it."""

        def one(pair: tuple[AugmentedView, S]) -> Floats:
            return run(self.unseen_by(pair[0], trained), self.context(pair[0]), pair[1])

        return np.array(list(shared(one, zip(self.views, starts, strict=True))))

    def mean_error(self, points: Floats) -> float:
        """In frame pixels, of (views, n, 2) points."""
        return float(lengths(points - self.truth)[self.known].mean())


class PipelineBuilder:
    """A method in the making, with where it has brought each held-out face so far."""

    def __init__(self, validation: CrossValidation, learns_trust: bool) -> None:
        self.validation, self._learns_trust = validation, learns_trust
        self.mean = validation.data.shapes().mean(axis=0)
        self._starts = validation.each_fold(lambda fold: validation.data.shapes(fold).mean(axis=0))
        self.usual_trust = 0.5  # of a later stage, where faces are too few to tell
        self._familiarity = self._say = np.ones(validation.truth.shape[:2])
        self._stages: list[Folded[WeightedStage]] = []
        self._arrive(
            np.array([validation.unseen_by(view, self._starts) for view in validation.views])
        )
        self._start_covariance = self.covariance

    def _arrive(self, points: Floats) -> None:
        validation = self.validation
        self.errors = points - validation.truth
        self.covariance: ErrorCovariance = train_covariance(
            self.errors, validation.data.scheme, self.mean, validation.face_count
        )
        self._given = self.covariance.given(validation.measured)
        self.estimates = [
            replace(self._given.estimate(each), familiarity=known)
            for each, known in zip(points, self._familiarity, strict=True)
        ]

    @property
    def is_empty(self) -> bool:
        return not self._stages

    @property
    def points(self) -> Floats:
        return np.array([estimate.points for estimate in self.estimates])

    @property
    def error(self) -> float:
        """The held-out error so far, as a percentage of the anchor distance."""
        return 100 * self.validation.mean_error(self.points) / self.validation.data.frame.span

    def method(self, fold: int | None = None) -> Pipeline:
        stages = tuple(weighted[fold] for weighted in self._stages)
        looseness = float(np.interp(len(self.validation.data.samples), *PIN_LOOSENESS))
        return Pipeline(self._starts[fold], self._start_covariance, stages, pin_looseness=looseness)

    def numbered(self, title: str) -> str:
        """The next of "Voting 1", "Voting 2" and so on."""
        return f"{title} {1 + sum(each[None].title.startswith(title) for each in self._stages)}"

    def proposals_of(self, stages: Folded[Stage]) -> Floats:
        """(views, n, 2), were these the next stages."""
        return self.validation.each_view(
            stages, lambda stage, context, at: [*stage.run(context, at)][-1].points, self.estimates
        )

    def add(
        self,
        title: str,
        stages: Folded[Stage],
        proposals: Sequence[Floats] | None = None,
        second_opinion: Folded[Stage] | None = None,
        in_full: bool = False,
    ) -> None:
        """Append a stage. `proposals` saves running it again where its training already has.

        If it earns next to no trust, `second_opinion` takes its place. `in_full`, it has all trust.
        """
        before = self.points
        proposed = self.proposals_of(stages) if proposals is None else np.array(proposals)
        trust: Floats = np.ones(len(self.mean))
        if self._learns_trust and not in_full:
            usual = 0.0 if second_opinion else 1.0 if self.is_empty else self.usual_trust
            trust = self._trust(before, proposed, usual)
        moves = (proposed != before).any(axis=(0, 2))
        trust[~moves] = 0
        if second_opinion and trust.sum() < LEAST_TRUST * moves.sum():
            self.add_second_opinion(title, second_opinion)
            return
        self._arrive(before + (self._say * trust)[..., None] * (proposed - before))
        self._stages.append(
            {key: WeightedStage(title, stages[key], trust, self.covariance) for key in stages}
        )

    def add_second_opinion(self, title: str, stages: Folded[Stage]) -> None:
        none = np.zeros(len(self.mean))
        self._stages.append(
            {key: WeightedStage(title, stages[key], none, self.covariance, True) for key in stages}
        )

    def limit_to_familiar(
        self, familiarities: Folded[Familiarity], doubts: Floats | None = None
    ) -> None:
        """The stages that follow have their say only where the latest one's points are familiar."""
        validation, known, says = self.validation, [], []
        for number, points in enumerate(self.errors + validation.truth):
            unseen = validation.unseen_by(validation.views[number], familiarities)
            known.append(unseen.of(points))
            says.append(unseen.say(points, known[-1], None if doubts is None else doubts[number]))
        self._familiarity, self._say = np.array(known), np.array(says)
        latest = self._stages.pop().items()
        self._stages.append({key: replace(w, familiarity=familiarities[key]) for key, w in latest})

    def anchored(self, shapes: Floats) -> Floats:
        """(k, n, 2) shapes, moved as the anchors would move them."""
        return self._given.move(shapes)

    def _trust(self, before: Floats, proposed: Floats, usual: float) -> Floats:
        """For each point, the share of the way that leaves it and its neighbours least error.

        Few faces tell that mostly by chance, so their answer stays near the `usual` one.
        """
        validation = self.validation
        if not validation.is_held_out:
            return np.full(len(self.mean), usual)
        off, way, known = (
            before - validation.truth,
            self._say[..., None] * (self.anchored(proposed) - before),
            validation.known,
        )
        curves = np.array(
            [(lengths(off + share * way) * known).sum(axis=0) for share in TRUST_CHOICES]
        )
        if (mirror := validation.data.scheme.mirror) is not None:
            curves = curves + curves[:, list(mirror)]
        pooled = 8 / (8 + validation.face_count)
        nearby = curves @ neighbourhoods(self.mean).T
        curves = (1 - pooled) * nearby + pooled * curves.mean(axis=1, keepdims=True)
        doubt = 1 / (1 + (validation.face_count / FACES_TO_TRUST) ** 2)
        return np.asarray(doubt * usual + (1 - doubt) * TRUST_CHOICES[curves.argmin(axis=0)])
