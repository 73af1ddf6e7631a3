"""The chance that a teacher would let a replacement stand, by a logistic regression.

People accept a near word, such as "machine" for "engine", that a teacher would not. So their chance
is only one sign among others. `recipes/simplifying.py` fits the weights to a model's labels.
"""

import math
from functools import cache
from pathlib import Path

from cefrlp.candidates import thesaurus
from cefrlp.candidates.suggest import IN_CONTEXT
from cefrlp.english.fixed_terms import WORD
from cefrlp.english.frequency import zipf
from cefrlp.english.meanings import meanings_of
from cefrlp.english.spelling import folded

from .equivalents import row_of
from .staying import Mark, noun_after

WEIGHTS = Path(__file__).with_suffix(".tsv")
# A word that stays gets a gloss, but a wrong replacement misleads unseen.
_THRESHOLD, _UNREAD_THRESHOLD = 0.8, 0.85
_REPEATED = 0.5  # off the log-odds, for a second use and for a third: it may be the text's term

Signs = dict[str, float]


def threshold_for(ranker: str) -> float:
    """The least `trust` for a replacement."""
    return _THRESHOLD if ranker == IN_CONTEXT else _UNREAD_THRESHOLD


def trust(signs: Signs, uses: int = 1, weights: Signs | None = None) -> float:
    """For a word with this many `uses` in its text."""
    weights = weights or _weights()
    signs = with_novelty(signs, is_new=pair_of(signs) not in weights)
    log_odds = sum(weights.get(name, 0) * value for name, value in signs.items())
    return 1 / (1 + math.exp(_REPEATED * min(uses - 1, 2) - log_odds))


def with_novelty(signs: Signs, *, is_new: bool) -> Signs:
    """Two words that have no record together are more of a guess than their other signs say."""
    return signs | {"new": is_new, "new equivalent": is_new * signs.get("equivalent", 0)}


def pair_of(signs: Signs) -> str:
    """The name of the last sign, which is the two words' own."""
    return next(reversed(signs))


def signs_of(mark: Mark, substitute: str, chance: float, *, is_read: bool) -> Signs:
    """`chance` is that of people's accepting it: in this sentence if it `is_read`, or in any."""
    word, row, other = mark.word, row_of(mark.word), folded(substitute)
    meanings, name = meanings_of(word.lemma, word.pos), f"{folded(word.lemma)}.{word.pos}"
    anywhere = thesaurus.scored_pool(word.target.lemma.lower(), word.pos).get(substitute, 0)
    return {
        "always": 1,
        word.pos.name.lower(): 1,
        "chance": _log_odds(chance) * is_read,
        "chance anywhere": _log_odds(anywhere) * is_read,
        "unread": not is_read,
        "unread chance": _log_odds(chance) * (not is_read),
        "equivalent": other in row.equivalents,
        "first equivalent": other in row.equivalents[:1],
        "near": other in row.near,
        "listed": bool(row.equivalents or row.near),
        "has cues": bool(row.unless),
        "in its gloss": any(substitute in WORD.findall(each.text) for each in meanings),
        "frequency": zipf(word.lemma),
        "frequency of substitute": zipf(substitute),
        "in a phrase": mark.whole is not None,
        "before a noun": bool(noun_after(word)),
        f"{name} >": 1,
        f"{word.pos} > {other}": 1,
        f"{name} > {other}": 1,
    }


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 0.01), 0.99)
    return math.log(chance / (1 - chance))


@cache
def _weights() -> Signs:
    rows = (line.split("\t") for line in WEIGHTS.read_text(encoding="utf-8").splitlines()[1:])
    return {name: float(weight) for name, weight in rows}
