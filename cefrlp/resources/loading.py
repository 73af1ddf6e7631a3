"""The tagger and WordNet, loaded once a process."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from cefrlp.errors import InputError
from cefrlp.resources.fetching import fetch

if TYPE_CHECKING:
    from spacy.language import Language


def load_spacy(*, exclude: Iterable[str] = ()) -> Language:
    """`en_core_web_sm` without the components in `exclude`. The pipeline is shared: leave it be."""
    return _load_spacy(frozenset(exclude))


@cache
def _load_spacy(exclude: frozenset[str]) -> Language:
    import spacy

    folder = fetch("spacy")
    try:
        return spacy.load(folder, exclude=sorted(exclude))
    except (ValueError, EOFError) as error:
        problem = f"spaCy cannot load this ({error!s:.80}). Delete it, and run:"
        raise InputError(folder, f"{problem} cefrlp resources spacy") from None


@cache
def load_wordnet() -> Any:
    """nltk's `WordNetCorpusReader` on WordNet 3.0."""
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class EnglishWordNet(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the map to other languages' wordnets, which takes seconds to build."""

    folder = fetch("wordnet")
    nltk.data.path.insert(0, str(folder.parents[1]))
    with warnings.catch_warnings(action="ignore"):
        return EnglishWordNet(str(folder), None)
