"""The tagger, loaded once a process."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from cefrlp.errors import InputError
from cefrlp.resources.fetching import fetch

if TYPE_CHECKING:
    from spacy.language import Language

COMMAND = "CEFRLP_COMMAND"  # set where the process is a command's, and no user's program


def load_spacy(*, exclude: Iterable[str] = ()) -> Language:
    """`en_core_web_sm` without the components in `exclude`. The pipeline is shared: leave it be."""
    return _load_spacy(frozenset(exclude))


@cache
def _load_spacy(exclude: frozenset[str]) -> Language:
    # spaCy imports PyTorch where it finds it, which takes seconds, for pipelines that are not ours.
    hide = COMMAND in os.environ and "torch" not in sys.modules
    if hide:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import spacy
        from thinc.api import use_ops
    finally:
        if hide:
            del sys.modules["torch"]

    folder = fetch("spacy")
    try:
        with use_ops("numpy", use_blis=False):  # NumPy's products take half the time of its own
            return spacy.load(folder, exclude=sorted(exclude))
    except (ValueError, EOFError) as error:
        problem = f"spaCy cannot load this ({error!s:.80}). Delete it, and run:"
        raise InputError(folder, f"{problem} cefrlp resources spacy") from None
