"""What can be chosen about a training run."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from workbench.core.model import Model
from workbench.core.networks.trunk import Trunk
from workbench.core.scheme import Scheme
from workbench.io.models.files import load_model
from workbench.io.models.trunk import obtain_trunk, trunk_at_hand
from workbench.training.stages.learned import Networks


@dataclass(frozen=True)
class TrainingOptions:
    """The defaults are those of `workbench train`.

    base: the model to build on, or None. By default faces build on `ibug68`, unless a `trunk` is
        given or the preset is "paper".
    trunk: the pretrained network for a model without a base, a function that gives it when it is
        needed, or None. By default it is fetched from the model hub once.
    any_turn, mirrored: a taught finder looks beyond the poses of the examples.
    networks: face networks of these very points, as the bundled models have.
    """

    name: str = "model"
    preset: str = "default"
    base: Model | Literal["default"] | None = "default"
    seed: int = 0
    terms: str = ""
    credits: str = ""
    trunk: Trunk | Callable[[], Trunk | None] | Literal["default"] | None = "default"
    any_turn: bool = False
    mirrored: bool = False
    networks: Networks | None = None

    def base_for(self, scheme: Scheme) -> Model | None:
        if not scheme.face:
            return None
        if not isinstance(self.base, str):
            return self.base
        return None if self.preset != "default" or isinstance(self.trunk, Trunk) else load_model()

    def obtain_trunk(self) -> Trunk | None:
        """The papers had no learned features."""
        if self.preset != "default" or self.trunk is None:
            return None
        if isinstance(self.trunk, str):
            return obtain_trunk(trunk_at_hand(), warnings.warn)
        return self.trunk if isinstance(self.trunk, Trunk) else self.trunk()
