"""`stats` and `bench`: intervals, significance, breakdowns, reports and plots."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .benchmark import bench
    from .dataset_stats import stats

__all__ = ["bench", "stats"]

_MODULES = {"bench": ".benchmark", "stats": ".dataset_stats"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
