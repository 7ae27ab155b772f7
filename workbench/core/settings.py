"""What can be changed about a fit without training again."""

from dataclasses import dataclass

from workbench.core.errors import WorkbenchError

DEFAULT_METHOD = "combined"
METHODS = (DEFAULT_METHOD, "hough", "two-step", "clm", "asm", "aam", "progressive-aam")
FUSIONS = ("ridge", "product", "none")


@dataclass(frozen=True)
class FitSettings:
    """What can be changed about a fit without training again.

    Lengths are pixels of the model's frame, in which a face's anchors are 64 apart.
    """

    kernel_width: float = 4.0  # h of the voting kernel
    fusion: str = "ridge"  # equation 13, equation 9, or the response map alone
    shape_limit: float = 3.0  # standard deviations of each shape mode
    iterations: int | None = None  # of each voting, AAM and ASM stage; None: as trained
    skip: frozenset[str] = frozenset()  # stages to leave out, by `Step.stage` or by title
    # Look for a taught object beyond the poses of its examples.
    any_turn: bool = False
    mirrored: bool = False
    smooth: bool = True  # tracks, in video
    quick: bool = False  # stop after the small network's reading, where the model has one

    def __post_init__(self) -> None:
        if self.fusion not in FUSIONS:
            raise WorkbenchError(f"fusion is one of {', '.join(FUSIONS)}, not {self.fusion!r}")
        if not (self.kernel_width > 0 and self.shape_limit >= 0):
            raise WorkbenchError("the kernel width is above 0, and the shape limit at least 0")
        if self.iterations is not None and self.iterations < 1:
            raise WorkbenchError("a stage needs at least 1 iteration")

    def skips(self, *names: str) -> bool:
        """Whether a stage that goes by these names is left out."""
        return any(name.lower() == each.lower() for each in self.skip for name in names)
