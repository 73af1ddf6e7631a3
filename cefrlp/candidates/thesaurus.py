"""WordNet and Moby merged, with the chance that people accept each word, whatever the sentence."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from cefrlp.candidates.evidence import FEATURES, evidence
from cefrlp.candidates.pool import headword, nearest, pool, suits
from cefrlp.candidates.scorer import load_scorer
from cefrlp.english.moby import Floats
from cefrlp.records import Pos, Target

WEIGHTS = Path(__file__).with_name("scorer.safetensors")
EVIDENCE = (*FEATURES, "thesaurus_log_odds")


def chances(lemma: str, pos: Pos, words: Sequence[str]) -> list[float]:
    return list(load_scorer(WEIGHTS).chances(evidence(lemma, pos, list(words))).tolist())


def evidence_on(target: Target) -> Floats:
    """A row of `EVIDENCE` for each candidate."""
    words = [candidate.word.lower().strip() for candidate in target.candidates]
    rows = evidence(target.lemma.lower(), target.pos, words)
    return np.column_stack([rows, load_scorer(WEIGHTS).log_odds(rows, "accepted")])


@lru_cache(maxsize=2048)
def scored_pool(lemma: str, pos: Pos) -> Mapping[str, float]:
    """Every word that is worth scoring, with its chance, best first."""
    return best_first(lemma, pos, sorted(pool(lemma, pos)))


@lru_cache(maxsize=2048)
def best_of_wordnet(lemma: str, pos: Pos) -> float:
    """The best chance among WordNet's nearest words, which are a tenth of the pool."""
    own = headword(lemma, pos)
    words = sorted(word for word in nearest(own, pos) - {own} if suits(word, own, pos))
    return max(chances(lemma, pos, words), default=0)


def best_first(lemma: str, pos: Pos, words: Sequence[str]) -> dict[str, float]:
    scored = zip(words, chances(lemma, pos, words), strict=True)
    return dict(sorted(scored, key=lambda pair: -pair[1]))
