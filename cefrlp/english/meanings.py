"""A learner's dictionary: the few meanings that a word has today, in plain words.

The tables are our own, and a model wrote them. A word's usual meaning comes first. A row gives
the numbers of the WordNet senses that it covers, the nearest first, and may give cues. A sense
that no row covers is rare or out of use, and a row without a sense is a meaning that WordNet lacks.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cefrlp.english.frequency import zipf
from cefrlp.english.moby import Floats
from cefrlp.english.senses import Sense, SenseChances, senses_of
from cefrlp.english.spelling import both_spellings
from cefrlp.english.synsets import Synset
from cefrlp.english.tagging import pos_of
from cefrlp.english.vectors import load_vectors
from cefrlp.records import Pos

if TYPE_CHECKING:
    from collections.abc import Container, Sequence

    from spacy.tokens import Token

TABLES = {pos: Path(__file__).with_name("dictionary") / f"{pos.name.lower()}s.tsv" for pos in Pos}
_ENDS_A_CLAUSE = re.compile(r"\W*|and|but|or|when|because")
# What is added to a meaning's chance: for being the first, for having no sense that the encoder
# could choose, and for a cue. The weights were fitted on model-labelled glosses.
_USUAL, _UNREAD, _CUED = 0.22, 0.45, 0.95
_ALIKE = 1.0  # and for the cosine of its words with those around
_RIVAL = 0.2  # how far behind the likeliest a meaning is still in doubt
_EMPTY = 5.6  # on the Zipf scale: a commoner word of a gloss says nothing of its subject
_CUE = 0.72  # the cosine from which a word counts as a cue
_SURE_CUE = 0.78  # the strength from which a cue makes an easy word hard
_TOPICAL = 0.28  # for each of up to two cues that stand anywhere in the passage
_AROUND = 5  # words either side, that a meaning is likened to
_NEAR, _BESIDE = 8, 2  # words either side, among which content words and others are cues


class Meaning(NamedTuple):
    """With no `text`, WordNet's definitions are plain enough."""

    senses: tuple[Sense, ...]
    text: str
    cues: tuple[str, ...] = ()

    def chance(self, chances: SenseChances) -> float:
        return sum(chances.get(sense, 0) for sense in self.senses)

    @property
    def subject(self) -> Floats:
        """The direction of its words and cues."""
        text = self.text or "".join(sense.definition for sense in self.senses[:1])
        return _subject(*(w for w in re.findall("[a-z]+", text) if zipf(w) < _EMPTY), *self.cues)


@lru_cache(maxsize=2**12)
def _subject(*words: str) -> Floats:
    return load_vectors().centre(dict.fromkeys(words, 1.0))


@lru_cache(maxsize=2**14)
def meanings_of(lemma: str, pos: Pos) -> tuple[Meaning, ...]:
    """In either spelling. There are none for a word that the table lacks."""
    listed = next((w for w in (lemma, *both_spellings(lemma, pos)) if (w, pos) in _table()), None)
    if listed is None:
        return ()
    own = {sense.synset: sense for sense in senses_of(lemma, pos)}
    synsets = {str(sense.number): sense.synset for sense in senses_of(listed, pos)}
    found = []
    for row in _table()[listed, pos]:
        numbers, text, cues = [*row.split("\t"), "", ""][:3]
        covered = (synsets.get(number) for number in numbers.split())
        senses = tuple(own[synset] for synset in covered if synset in own)
        found.append(Meaning(senses, text, tuple(cues.split())))
    return tuple(found)


def likely_meanings(
    tokens: Sequence[Token],
    lemma: str,
    pos: Pos,
    chances: SenseChances,
    *,
    is_known: bool = False,
    topic: Container[str] = (),
) -> list[Meaning]:
    """The likeliest, and the next where it is in doubt. A word that the table lacks has its senses.

    With `is_known`, the chances alone have settled which it is. `topic` has the passage's lemmas.
    """
    meanings = meanings_of(lemma, pos) or [Meaning((sense,), "") for sense in chances]
    scores = [each.chance(chances) for each in meanings]
    if len(meanings) > 1 and not is_known:
        scores[0] += _USUAL
        first = tokens[0]
        near = first.doc[max(0, first.i - _AROUND) : first.i + _AROUND + 1]
        around = _subject(*(t.lemma_ for t in near if pos_of(t) and t not in tokens))
        kinds = _kinds_of_compound(tokens[0], lemma) if pos is Pos.NOUN else set()
        for n, each in enumerate(meanings):
            is_named = any(sense.synset in kinds for sense in each.senses)
            scores[n] += _UNREAD * (not each.senses) + _ALIKE * float(each.subject @ around)
            scores[n] += _CUED * (is_named or cue_strength(tokens, each.cues))
            scores[n] += _TOPICAL * min(2, sum(cue in topic for cue in each.cues))
    best = sorted(range(len(meanings)), key=lambda n: -scores[n])[:2]
    return [meanings[n] for n in best if scores[n] >= scores[best[0]] - _RIVAL]


def cued_meaning(tokens: Sequence[Token], lemma: str, pos: Pos) -> str:
    """A hard meaning that the words around give to an easy word, as in "a row over pay".

    An easy word is one whose usual meaning has no text.
    """
    usual, *others = meanings_of(lemma, pos) or [Meaning((), "")]
    cued = (each for each in others if each.cues and not usual.text)
    return next((m.text for m in cued if cue_strength(tokens, m.cues) >= _SURE_CUE), "")


def _kinds_of_compound(token: Token, lemma: str) -> set[Synset]:
    """A compound tells its last word's meaning: a "blood vessel" is the vessel that is a tube."""
    compound = f"{token.nbor(-1).lower_} {lemma}" if token.i else ""
    found = [sense.synset for sense in senses_of(compound, Pos.NOUN)[:1]] if compound else []
    return {kind for own in found for kind in (own, *own.hypernyms())}


def cue_strength(tokens: Sequence[Token], cues: Sequence[str]) -> float:
    """From 0 to 1, how near a cue is to a word around the tokens. What follows counts for more.

    The cue ">of" must come next; ">#" is a number there, and ">." the end of a clause.
    """
    first, last = tokens[0], tokens[-1]
    after = last.doc[last.i + 1 : last.i + 2]
    following = "#" if after and after[0].like_num else after.text.lower()
    if f">{following}" in cues or (">." in cues and _ENDS_A_CLAUSE.fullmatch(following)):
        return 1
    cues = [cue for cue in cues if not cue.startswith(">")]
    around = [t for t in first.doc[max(0, first.i - _NEAR) : last.i + _NEAR] if t.is_alpha]
    around = [token for token in around if token not in tokens]
    if not (around and cues):
        return 0
    vectors, lemmas = load_vectors(), [token.lemma_ for token in around]
    cosines = (vectors.of(lemmas) @ vectors.of(cues).T).max(axis=1)
    found = [0.0]
    for token, lemma, cosine in zip(around, lemmas, cosines, strict=True):
        is_content = pos_of(token) is not None or token.tag_.startswith("NNP")
        likeness = 1 if {lemma, token.lower_} & {*cues} else float(cosine) * is_content
        distance = token.i - last.i if token.i > first.i else 2 + first.i - token.i
        if likeness >= _CUE and (is_content or first.i - _BESIDE <= token.i <= last.i + _BESIDE):
            found.append(likeness - 0.03 * distance)
    return max(found)


@cache
def _table() -> dict[tuple[str, Pos], list[str]]:
    rows = defaultdict(list)
    for pos, table in TABLES.items():
        for line in table.read_text(encoding="utf-8").splitlines()[1:]:
            word, _, rest = line.partition("\t")
            rows[word, pos].append(rest)
    return dict(rows)
