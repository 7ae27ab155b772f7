"""The one way by which commands and exports put a result where files may be already."""

from workbench.io.output.output import Output

__all__ = ["Output"]
