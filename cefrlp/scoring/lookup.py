"""From what a user writes or passes, to a ranker."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from cefrlp import plugins
from cefrlp.errors import CefrlpError, missing_extra
from cefrlp.protocols import Oracle, Ranker
from cefrlp.records import Target

RankerFunction = Callable[[Target], Sequence[float] | Mapping[str, float]]


class FunctionRanker:
    """A function from a target to its candidates' scores, as a list or by word."""

    def __init__(self, function: RankerFunction) -> None:
        self.function = function
        self.version = getattr(function, "version", None)
        self.fitted_on = getattr(function, "fitted_on", None)

    def score(self, targets: Sequence[Target]) -> list[Any]:
        return [self.function(target) for target in targets]


def find_ranker(spec: str, *, seed: int = 0) -> Ranker | Oracle:
    """The ranker that `NAME[:variant][@weights]` or `package.module:callable` names."""
    head, _, weights = spec.partition("@")
    name, _, variant = head.partition(":")
    if name in plugins.names("rankers"):
        found = plugins.load("rankers", name)
    elif variant and re.fullmatch(r"\w+(\.\w+)*", name):
        found, variant = _imported(name.removesuffix(".py"), variant), ""
    else:
        raise CefrlpError(
            f"{name!r} is not among the rankers: {', '.join(plugins.names('rankers'))}. "
            "Name your own as package.module:callable."
        )
    if _is_factory(found):
        weights = str(Path(weights).expanduser()) if weights.startswith("~") else weights
        try:
            found = found(variant=variant or None, weights=weights or None, seed=seed)
        except ModuleNotFoundError as error:
            raise missing_extra(error) from None
    elif variant or weights:
        raise CefrlpError(f"{spec}: only a factory(variant, weights, seed) takes those.")
    return as_ranker(found)


def as_ranker(model: object) -> Ranker | Oracle:
    """A ranker from a ranker, its class, or a function of one target."""
    if isinstance(model, type) and _takes(model):
        model = model()
    if not isinstance(model, type):
        if isinstance(model, Ranker | Oracle):
            return model
        if callable(model) and _takes(model, "target"):
            return FunctionRanker(model)
    raise CefrlpError(
        f"{getattr(model, '__name__', type(model).__name__)} is not a ranker. Give a function that "
        "takes a target and returns a score for each of target.candidates, or an object with "
        "score(targets)."
    )


def _takes(function: Callable[..., object], *arguments: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except (TypeError, ValueError):
        return False
    return True


def _is_factory(found: Any) -> bool:
    try:
        inspect.signature(found).bind(variant=None, weights=None, seed=0)
    except (TypeError, ValueError):
        return False
    return isinstance(found, type) or not isinstance(found, Ranker | Oracle)


def _imported(module: str, attribute: str) -> Any:
    # As `python -m` does, so that a model.py in this folder is found.
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        found = import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise CefrlpError(f"{module} needs {error.name}, which is not installed.") from None
        raise CefrlpError(
            f"{module!r} is neither a module, here or installed, nor among the rankers: "
            f"{', '.join(plugins.names('rankers'))}."
        ) from None
    try:
        for part in attribute.split("."):
            found = getattr(found, part)
    except AttributeError:
        raise CefrlpError(f"The module {module} has no {attribute!r}.") from None
    return found
