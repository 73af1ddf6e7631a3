"""Make and use lexical-substitution datasets graded by CEFR level.

The names in `_PUBLIC` are the whole Python API. They load on first use.
"""

from importlib import import_module
from typing import Any

__version__ = "1.0.0"

_PUBLIC = {
    "Candidate": "cefrlp.records",
    "Dataset": "cefrlp.records",
    "Label": "cefrlp.records",
    "Level": "cefrlp.records",
    "Pos": "cefrlp.records",
    "Source": "cefrlp.records",
    "Target": "cefrlp.records",
    "CefrlpError": "cefrlp.errors",
    "InputError": "cefrlp.errors",
    "Project": "cefrlp.project",
    "load": "cefrlp.datasets.loading",
}

__all__ = [*_PUBLIC]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'cefrlp' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return [*_PUBLIC, "__version__"]
