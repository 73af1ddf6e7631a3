"""The chance that a teacher would let a replacement stand, by a small network.

People accept a near word, such as "machine" for "engine", that a teacher would not. So the network
has the candidate generator's evidence, but is fitted to other labels, by `recipes/simplifying.py`.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cefrlp.candidates.scorer import load_scorer
from cefrlp.candidates.suggest import IN_CONTEXT
from cefrlp.english.fixed_terms import WORD
from cefrlp.english.meanings import meanings_of
from cefrlp.english.moby import Floats
from cefrlp.english.spelling import folded
from cefrlp.network import sigmoid

from .complements import complement_of, shortfall
from .equivalents import row_of
from .record import Record, Tally, record_of
from .staying import Mark, noun_after

READ_WEIGHTS = Path(__file__).with_name("trust.safetensors")
UNREAD_WEIGHTS = READ_WEIGHTS.with_name("trust_unread.safetensors")
QUESTION = "right"
SIGNS = (
    *("equivalent", "first_equivalent", "near", "listed", "has_cues", "in_its_gloss", "meanings"),
    *("in_a_phrase", "before_a_noun", "has_a_complement", "complement_shortfall"),
)
OF_THE_RECORD = ("record", "record_of_wrong", "record_length", "no_record", "best_other", "others")

# A word that stays gets a gloss, but a wrong replacement misleads unseen.
_THRESHOLD, _UNREAD_THRESHOLD = 0.7, 0.8
_REPEATED = 0.5  # off the log-odds, for a second use and for a third: it may be the text's term


def threshold_for(ranker: str) -> float:
    """The least `trust` for a replacement."""
    return _THRESHOLD if ranker == IN_CONTEXT else _UNREAD_THRESHOLD


def trust(
    mark: Mark, substitutes: Sequence[str], evidence: Floats, *, is_read: bool, uses: int
) -> list[float]:
    """For a word with this many `uses` in its text. `evidence` is the generator's."""
    own = record_signs(record_of(mark.word), substitutes)
    rows = np.hstack([evidence, signs_of(mark, substitutes), own])
    log_odds = load_scorer(READ_WEIGHTS if is_read else UNREAD_WEIGHTS).log_odds(rows, QUESTION)
    return list(sigmoid(log_odds - _REPEATED * min(uses - 1, 2)).tolist())


def signs_of(mark: Mark, substitutes: Sequence[str]) -> Floats:
    """A row of `SIGNS` for each."""
    word, row = mark.word, row_of(mark.word)
    meanings, complement = meanings_of(word.lemma, word.pos), complement_of(word.tokens[0])
    glossed = {other for meaning in meanings for other in WORD.findall(meaning.text)}
    rows = [
        (
            folded(substitute) in row.equivalents,
            folded(substitute) in row.equivalents[:1],
            folded(substitute) in row.near,
            bool(row.equivalents or row.near),
            bool(row.unless),
            substitute in glossed,
            math.log1p(len(meanings)),
            mark.whole is not None,
            bool(noun_after(word)),
            bool(complement),
            shortfall(substitute, word.target, complement),
        )
        for substitute in substitutes
    ]
    return np.array(rows, np.float32).reshape(-1, len(SIGNS))


def record_signs(record: Record, substitutes: Sequence[str]) -> Floats:
    """A row of `OF_THE_RECORD` for each."""
    rows, by_spelling = [], {folded(substitute): own for substitute, own in record.items()}
    for substitute in map(folded, substitutes):
        own = by_spelling.get(substitute, Tally())
        others = [each.share for other, each in by_spelling.items() if other != substitute]
        shares = (own.share, (own.wrong + 0.5) / (sum(own) + 1))
        of_others = (max(others, default=0), sum(others) / (len(others) or 1))
        odds = (math.log(share / (1 - share)) for share in shares)
        rows.append((*odds, math.log1p(sum(own)), not sum(own), *of_others))
    return np.array(rows, np.float32).reshape(-1, len(OF_THE_RECORD))
