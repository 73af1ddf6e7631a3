"""Whether a substitute can take what follows the word: "adhere to" must not become "follow to".

`recipes/complements.py` counts what follows each word in Wikipedia.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from cefrlp.candidates.usable import PARTICLES
from cefrlp.english import wordnet
from cefrlp.english.forms import Form, all_forms, lemmas_of, spellings
from cefrlp.english.inflection import inflect
from cefrlp.english.meanings import meanings_of
from cefrlp.english.spelling import folded
from cefrlp.english.tagging import lemma_of
from cefrlp.levels.hard_words import Word
from cefrlp.records import Pos, Target

if TYPE_CHECKING:
    from spacy.tokens import Token

TABLE = Path(__file__).with_name("complements.safetensors")
OBJECT, NOTHING, INFINITIVE = "an object", "nothing", "an infinitive"
PREPOSITIONS = (
    "of", "on", "to", "for", "with", "from", "in", "into", "at", "about", "as", "against", "that"
)  # fmt: skip
COMPLEMENTS = (OBJECT, NOTHING, INFINITIVE, *PREPOSITIONS)
STEPS = 255  # a share is stored as its square root, in this many steps

_USUAL = 0.25  # the share that is supposed for a word too rare to have been counted
_GOVERNED = 0.12  # a noun or an adjective asks for a preposition that follows it this often
_RATIO = 0.2  # how much rarer the complement may be after the substitute
_BEFORE_A_BARE_NOUN = ("", "of", "on", "to", "for", "with", "from", "in", "into", "at", "by")
_LIGHT_VERBS = ("make", "take", "do", "pay")
_QUANTIFIERS = ("enough", "many", "several", "more", "much", "plenty", "only", "same")
_OPENS_AN_OBJECT = ("DT", "PRP", "NN", "JJ", "CD", "PDT", "$")
_BEFORE_AN_ADJECTIVE = re.compile(
    "very|so|too|more|most|less|quite|rather|seem|feel|look|become|remain|sound|appear"
)
# What the counts cannot tell: by the tags that follow a verb, the hard verbs that take them, and
# the easy ones that do too. After any other hard verb, they begin an object or tell a purpose.
_FRAMES = {
    r"VBG ": (
        "abhor acknowledge adore advocate anticipate attempt cease commence concede confess "
        "contemplate defer despise detest discontinue dread endure entail envisage envision eschew "
        "evade facilitate forbid forgo foresee halt loathe necessitate permit ponder postpone "
        "preclude prohibit propose quit recall recollect recommend relish require resent resume "
        "shun tolerate visualize",
        "avoid begin consider continue enjoy finish hate imagine involve keep like love need "
        "prefer remember start stop suggest try",
    ),
    r"(?:PRP|NNP?S?) DT ": (
        "accord afford allocate allot assign assure award bequeath deem deny dub elect fetch "
        "forbid furnish grant guarantee issue label mail permit proclaim purchase refuse render "
        "secure spare supply term toss",
        "bring buy call consider give make offer owe pay promise send show teach tell",
    ),
    r"(?:PRP |(?:(?:DT|PRP\$|JJ) )*(?:NNP?S? )+)TO VB ": (
        "admonish aid assist authorize beseech caution coerce command commission compel constrain "
        "convince counsel desire empower enable entice entitle entreat exhort forbid force impel "
        "implore incite induce influence inspire instruct lure mandate motivate oblige permit "
        "petition prompt provoke recruit request require spur stimulate summon urge",
        "advise allow ask beg cause choose encourage expect force get help hire invite lead need "
        "order permit persuade push teach tell use want warn",
    ),
}


def fits_its_frame(candidate: str, token: Token) -> bool:
    """ "Deny it a chance" must not become "prevent it a chance"."""
    tags = "".join(f"{other.tag_} " for other in token.doc[token.i + 1 : token.i + 7])
    verb = folded(lemma_of(token, Pos.VERB)) if token.tag_.startswith("VB") else ""
    return all(
        candidate in easy.split()
        for frame, (hard, easy) in _FRAMES.items()
        if re.match(frame, tags) and verb in map(folded, hard.split())
    )


def follows_a_light_verb(word: Word) -> bool:
    """Such a verb goes with some nouns only: one makes inquiries, but not questions."""
    token = word.tokens[0]
    before = reversed(token.doc[max(0, token.i - 3) : token.i])
    verb = next((t for t in before if not t.tag_.startswith(("DT", "JJ", "PRP$"))), None)
    return word.pos is Pos.NOUN and verb is not None and verb.lemma_ in _LIGHT_VERBS


def describes(word: Word) -> bool:
    """Whether it is a participle that stands where an adjective does."""
    token = word.tokens[0]
    if word.is_phrase or word.target.tag not in ("VBN", "VBG"):
        return False
    before = list(token.doc[max(0, token.i - 3) : token.i])
    if before and _BEFORE_AN_ADJECTIVE.fullmatch(before[-1].lemma_):
        return True
    last = next((other for other in reversed(before) if other.tag_[:2] != "RB"), None)
    after = next((other.tag_ for other in token.doc[token.i + 1 :][:1]), ".")
    if last and last.tag_.startswith(("DT", "PRP$", "JJ", "POS")):
        return True
    if last and last.tag_ == "CC" and any(t.tag_ == "JJ" for t in before[-2:-1]):
        return True  # "wary and shaken"
    is_state = last is not None and last.lemma_ == "be" and last.lower_ not in ("been", "being")
    cue = ">" + token.doc[token.i + 1 : token.i + 2].text.lower()
    if any(cue in each.cues for each in meanings_of(token.lower_, Pos.ADJECTIVE)):  # "bound to"
        return True
    is_free = (
        last and last.tag_[:2] in ("IN", "CC", "VB") and last.lemma_ not in ("be", "have", "by")
    )
    if is_free and after in ("NN", "NNS", "JJ"):
        return True  # "in challenging situations"
    is_predicate = not last or is_state or last.tag_ == ","
    return is_predicate and after in (".", ",", ":", "CC")


def complement_of(token: Token) -> str:
    """One of `COMPLEMENTS`, or empty where anything else follows."""
    following = [t for t in token.doc[token.i + 1 : token.i + 4] if not t.lower_.endswith("ly")]
    if not following or following[0].text in ".,;:?!":
        return NOTHING
    first, word = following[0], following[0].lower_.replace("upon", "on")
    if word == "to" and any(t.tag_ == "VB" for t in following[1:2]):
        return INFINITIVE
    if word in PREPOSITIONS and (word != "that" or first.tag_ == "IN"):
        return word
    is_verb = token.tag_.startswith("VB")
    return OBJECT if is_verb and first.tag_.startswith(_OPENS_AN_OBJECT) else ""


def takes(candidate: str, target: Target, complement: str) -> bool:
    *rest, last = candidate.split()
    before = target.words[target.index - 1].lower() if target.index else ""
    if candidate in _QUANTIFIERS and before in ("a", "an"):  # "an adequate diet"
        return False
    is_a_participle = target.pos is Pos.ADJECTIVE and target.word.endswith("ed")
    if is_a_participle and before in ("well", "better", "best") and not last.endswith("ed"):
        return False  # "better prepared"
    if target.tag == "NN" and last.endswith("s") and lemmas_of(last, Pos.NOUN):
        return False  # "the salary was", but "the wages were"
    if target.pos is Pos.ADVERB:  # "got it wrong", but not "it was wrong believed"
        is_flat = not rest and wordnet.pos_share(last, Pos.ADJECTIVE) > 0.5
        return not is_flat or (complement == NOTHING and before.isalpha())
    is_bare = target.tag == "NN" and before in _BEFORE_A_BARE_NOUN
    if is_bare and not (_needs_no_article(target.lemma) and _needs_no_article(last)):
        return False
    if rest and target.pos is Pos.ADJECTIVE:  # "not good enough" cannot stand before a noun
        return complement == NOTHING
    if rest and last in PREPOSITIONS:  # as "deal with"
        return complement == OBJECT
    own = _share(target.lemma, target, complement) if complement else 0
    own = _USUAL if own is None else own
    if target.pos is not Pos.VERB and (own < _GOVERNED or complement not in COMPLEMENTS[2:]):
        return True
    if rest and complement == OBJECT:  # "bring out the plan", but not "take a chance the plan"
        return last in PARTICLES
    if rest:
        return complement == NOTHING or own < _GOVERNED
    return not own or (_share(candidate, target, complement) or 0) >= _RATIO * min(own, 0.5)


def shortfall(candidate: str, target: Target, complement: str) -> float:
    """How much rarer the complement is after the substitute, and the more if the word needs it."""
    if not complement or not (own := _share(target.lemma, target, complement)):
        return 0
    other = _share(candidate, target, complement)
    return 0 if other is None else math.sqrt(own) * max(0, math.log((own + 0.01) / (other + 0.01)))


def _needs_no_article(noun: str) -> bool:
    """As in "with loyalty". Any other noun stands bare only in a set phrase, as "in chief"."""
    return noun in spellings(noun, Pos.NOUN, Form.PLURAL)


def _share(lemma: str, target: Target, complement: str) -> float | None:
    """A passive has complements of its own, as in "is made of"."""
    is_active = target.pos is Pos.VERB and (target.tag != "VBN" or complement == OBJECT)
    forms: Iterable[str] = all_forms(lemma, target.pos) if is_active else [inflect(lemma, target)]
    rows, roots = _table()
    found = [roots[rows[form], COMPLEMENTS.index(complement)] for form in forms if form in rows]
    return float(np.mean((np.array(found) / STEPS) ** 2)) if found else None


@cache
def _table() -> tuple[dict[str, int], NDArray[np.uint8]]:
    stored = load_file(TABLE)
    words = stored["words"].tobytes().decode().split()
    return {word: row for row, word in enumerate(words)}, stored["roots"]
