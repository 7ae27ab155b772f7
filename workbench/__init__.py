"""Landmark Workbench. The public names load on first use, so importing this is cheap."""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
