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
from cefrlp.protocols import Evidence
from cefrlp.records import Level

from .complements import complement_of, shortfall
from .equivalents import row_of
from .record import UNLABELLED, WORTH, WRONG, Record, name_of, record_of, share_right, use_of
from .staying import Mark, noun_after

READ_WEIGHTS = Path(__file__).with_name("trust.safetensors")
UNREAD_WEIGHTS = READ_WEIGHTS.with_name("trust_unread.safetensors")
QUESTION = "right"
SIGNS = (
    *("equivalent", "first_equivalent", "near", "listed", "has_cues", "in_its_gloss", "meanings"),
    *("in_a_phrase", "before_a_noun", "has_a_complement", "complement_shortfall"),
)
OF_THE_RECORD = ("record", "record_of_wrong", "no_record", "best_other", "others")
OF_LIKE_USES = ("like_uses", "like_uses_weight", "nearest_right", "nearest_wrong")

# A word that stays gets a gloss, but a wrong replacement misleads unseen.
_THRESHOLD, _UNREAD_THRESHOLD = 0.75, 0.85
_REPEATED = 0.5  # off the log-odds, for a second use and for a third: it may be the text's term
_COMMON = 0.4  # off them too, for a word up to B1: it has more senses than its record shows
_ALIKE, _SHARPNESS = 0.7, 6  # a labelled use at this cosine counts once, and a nearer one more


def threshold_for(ranker: str) -> float:
    """The least `trust` for a replacement."""
    return _THRESHOLD if ranker == IN_CONTEXT else _UNREAD_THRESHOLD


def trust(mark: Mark, substitutes: Sequence[str], evidence: Evidence, uses: int) -> list[float]:
    """For a word with this many `uses` in its text."""
    record, weights = record_of(name_of(mark.word)), UNREAD_WEIGHTS
    columns = [evidence.rows, signs_of(mark, substitutes), record_signs(record, substitutes)]
    if evidence.state is not None:
        columns.append(like_uses(record, substitutes, use_of(evidence.state)))
        weights = READ_WEIGHTS
    log_odds = load_scorer(weights).log_odds(np.hstack(columns), QUESTION)
    caution = _REPEATED * min(uses - 1, 2) + _COMMON * (mark.word.grade.level <= Level.B1)
    return list(sigmoid(log_odds - caution).tolist())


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
    rows, labels = [], _by_spelling(record)
    shares = {other: share_right(own) for other, own in labels.items() if own.strip(UNLABELLED)}
    for substitute in map(folded, substitutes):
        own = labels.get(substitute, "").replace(UNLABELLED, "")
        others = [share for other, share in shares.items() if other != substitute]
        of_own = (share_right(own), (own.count(WRONG) + 0.5) / (len(own) + 1))
        of_others = (max(others, default=0), sum(others) / (len(others) or 1))
        rows.append((*(math.log(share / (1 - share)) for share in of_own), not own, *of_others))
    return np.array(rows, np.float32).reshape(-1, len(OF_THE_RECORD))


def like_uses(record: Record, substitutes: Sequence[str], use: Floats) -> Floats:
    """A row of `OF_LIKE_USES` for each: how it did where the word was used most as it is here."""
    rows, labels, cosines = [], _by_spelling(record), record.uses @ use
    weights = np.exp(_SHARPNESS * (cosines - _ALIKE))
    for substitute in map(folded, substitutes):
        own = labels.get(substitute, UNLABELLED * len(cosines))
        worth = np.array([WORTH.get(label, np.nan) for label in own])
        right, wrong = np.nansum(weights * worth), np.nansum(weights * (1 - worth))
        nearest = (cosines[worth == each].max(initial=0) for each in (1, 0))
        rows.append((math.log((right + 0.3) / (wrong + 0.3)), math.log1p(right + wrong), *nearest))
    return np.array(rows, np.float32).reshape(-1, len(OF_LIKE_USES))


def _by_spelling(record: Record) -> dict[str, str]:
    return {folded(substitute): labels for substitute, labels in record.labels.items()}
