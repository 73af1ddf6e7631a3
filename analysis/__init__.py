"""`stats` and `bench`: intervals, significance, breakdowns, reports and plots.

The public names are those in `__init__.pyi`. They load on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
