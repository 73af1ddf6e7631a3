"""Phrasal verbs, idioms and linking words in a tagged sentence, also where their words are apart.

A row that has cues fits only near one of them, and then comes before the others. The cue ">of" must
come next, and "<a" just before; ">." and "<." are the ends of a clause. The cues "=idea",
"=person" and "=thing" tell what kind of noun its object is. A row at A1 or A2 may be there only to
say that a use is literal.
WordNet supplies the phrasal verbs and idioms that the tables lack.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import product, takewhile
from typing import TYPE_CHECKING

from cefrlp.english import wordnet
from cefrlp.english.fixed_terms import is_name
from cefrlp.english.meanings import cue_strength
from cefrlp.english.phrase_patterns import (
    DIRECTION,
    GAP,
    OPENS_A_NOUN,
    PARTICLE,
    Match,
    as_a_verb,
    gaps,
    is_passive,
    matches_at,
    plain,
)
from cefrlp.english.spelling import folded
from cefrlp.records import Level, Pos

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_TIME = re.compile(
    r"(?:every|each|last|next|today|tonight|tomorrow|yesterday|all"
    r"|the (?:next|following|same) (?:day|morning|night|week|month|year))\b"
)
_PERIOD = re.compile(
    r"(?:\S+ ){0,3}(?:second|minute|hour|day|week|month|year|while|moment|mile)s?\b"
)
_DATE = re.compile(r"\d{4}|\w+(?:uary|ber|day)|March|April|May|June|July|August")
_GOAL = re.compile("to|into|onto|towards?|through|from|here|there|across|along")
_GOES = frozenset(
    {"go", "come", "walk", "run", "move", "drive", "fall", "jump", "climb", "fly", "ride",
     "hurry", "rush", "march", "bound"}
)  # fmt: skip
_MOVES = _GOES | {
    "look", "get", "bring", "take", "put", "pull", "push", "send", "throw", "step", "lead", "draw"
}  # fmt: skip
# After any other verb, "in" or "on" before a noun is a preposition: "worked in the garden".
_NEEDS_AN_OBJECT = frozenset(
    {"put", "take", "bring", "hand", "turn", "switch", "try", "fill", "throw", "plug",
     "usher", "rein", "phase", "swear", "trade", "factor", "pass", "mull", "carry", "win", "let",
     "draw", "rake", "reel", "pile", "tack"}
)  # fmt: skip
# After these, "around" or "about" before a noun is one too: "sat around a fire".
_ALSO_PLACED = ("be", "turn", "lie", "sit", "stand", "fuss", "feel", "swing", "wrap")
# Other verbs have no object left in the passive: "is focused on art", but "was informed on art".
_STATES = frozenset(
    {"engage", "focus", "concentrate", "center", "centre", "head", "relate", "enrol", "enroll",
     "perch", "adapt", "adjust", "brace", "lodge", "confine", "meet", "fixate"}
)  # fmt: skip
_PREPOSITION = re.compile("to|into|onto|towards?|from|with|of|as|at|for|against|before|under")
_QUANTIFIERS = ("a", "every", "other", "few", "many", "single", "another")
_CUE, _ONLY_CUE = 0.74, 0.81  # the strength that picks a meaning, and that alone makes a phrase
_SUBJECTS = ("i", "he", "she", "we", "they")
_KINDS = {
    "=idea": ("act", "attribute", "cognition", "communication", "event", "feeling", "motive",
              "phenomenon", "possession", "process", "relation", "state"),
    "=person": ("person",),
    "=thing": ("artifact", "body", "food", "object", "plant", "substance"),
}  # fmt: skip
_MOSTLY = 0.75  # of a noun's uses
_EVERYDAY = 10  # uses in SemCor
_OPENS_A_CLAUSE = re.compile(r"\W*|and|but|or|yet|so")


@dataclass(frozen=True, slots=True, kw_only=True)
class Phrase:
    """`tokens` are its own words, without an object among them. WordNet's have no `meaning`.

    Where its noun comes first or far later, as in "steps were taken", the verb stands for it.
    """

    tokens: tuple[Token, ...]
    lemma: str
    pos: Pos
    level: Level
    meaning: str = ""


def phrases_in(doc: Doc) -> list[Phrase]:
    """From left to right, the longest at each word. No word is in two."""
    found, taken = [], set[int]()
    for token in doc:
        phrase = None if token.i in taken else _listed(token) or _of_wordnet(token)
        if not phrase or _is_a_name(phrase) or (phrase.pos is Pos.VERB and _gives_way(phrase)):
            continue
        if taken.isdisjoint(own := {part.i for part in phrase.tokens}):
            found.append(phrase)
            taken |= own
    return found


def _is_a_name(phrase: Phrase) -> bool:
    """Unlike an idiom that only begins with a name, as "Achilles heel" does."""
    first, last = phrase.tokens[0], phrase.tokens[-1]
    is_idiom = last.is_lower and last.tag_ not in ("IN", "TO", "RP") and phrase.pos is not Pos.VERB
    return first.tag_.startswith("NNP") and not is_idiom and is_name(first)


def _gives_way(verb: Phrase) -> bool:
    """Whether its last words begin a longer idiom: "came out of the blue"."""
    return any(
        other.pos is not Pos.VERB
        and other.tokens[-1].i > verb.tokens[-1].i
        and len(other.tokens) > max(2, len(verb.tokens))
        for other in filter(None, map(_listed, verb.tokens[1:]))
    )


def _listed(token: Token) -> Phrase | None:
    cued = {match: _cued(match) for match in matches_at(token) if _stands(match)}
    known = {match.tokens for match in cued if not match.row.cues}
    fitting = [
        match
        for match, strength in cued.items()
        if not match.row.cues or strength >= (_CUE if match.tokens in known else _ONLY_CUE)
    ]
    if not fitting:
        return None
    row, tokens, words = max(fitting, key=lambda match: _rank(match, cued[match]))
    lemma = re.sub(r"\ba(?= (?!one|eu)[aeio])", "an", " ".join(words))
    between = token.doc[token.i : tokens[-1].i]
    if "~" in row.pattern and any(t.lower_ == "of" and t not in tokens for t in between):
        tokens = tokens[:1]  # "meet half of the running costs"
    return Phrase(tokens=tokens, lemma=lemma, pos=row.pos, level=row.level, meaning=row.meaning)


def _rank(match: Match, cue: float) -> tuple[float, ...]:
    """The longest is best, then one with a noun, then one whose object fits, then the best cued."""
    is_acted_on = is_passive(match.tokens[0])
    return (
        sum(word != "'s" for word in match.words),
        any(
            token.tag_ in ("NN", "NNS") and not _is_a_particle(token) for token in match.tokens[1:]
        ),
        _has_its_object(match) or (cue == 1 and not is_acted_on),
        is_acted_on and "*" in match.row.pattern,
        cue,
        len(match.tokens),
    )


def _cued(match: Match) -> float:
    first, cues = match.tokens[0], match.row.cues
    before = plain(first.nbor(-1)) if first.i else ""
    is_first = _OPENS_A_CLAUSE.fullmatch(before) and first.tag_ != "VBD"  # not "and came on"
    if f"<{before}" in cues or ("<." in cues and is_first):
        return 1
    words = [cue for cue in cues if not cue.startswith(("<", "=", ">."))]
    spelled = set(map(folded, words))
    words += [t.lemma_ for t in first.doc if words and folded(t.lemma_) in spelled]  # "rumour"
    has_kind = any(cue[0] == "=" for cue in cues) and _kind_of_object(match) in cues
    has_end = ">." in cues and cue_strength(match.tokens, [">."]) > 0
    return max(cue_strength(match.tokens, words), _ONLY_CUE * (has_kind or has_end))


def _kind_of_object(match: Match) -> str:
    """As a cue. One falls into despair in another sense than into a river."""
    first, last = match.tokens[0], match.tokens[-1]
    is_particle = match.row.pattern[-1] != "_"
    if is_particle and is_passive(first):
        before = [
            t for t in first.doc[: first.i] if not t.tag_.startswith(("VB", "MD", "RB", "TO"))
        ]
        noun = before[-1:]
    else:
        words = first.doc[(first if is_particle and _is_apart(match) else last).i + 1 :][:GAP]
        words = words[: max(gaps(words, "*"))]
        noun = list(takewhile(lambda token: token.tag_ not in ("IN", "CC", "RP"), words))
    if noun and noun[-1].lower_ in ("me", "you", "him", "her", "us", "i", "he", "she", "we"):
        return "=person"
    if not (heads := [token for token in noun if token.tag_ in ("NN", "NNS")]):
        return ""
    fields = wordnet.entry(heads[-1].lemma_, Pos.NOUN).fields
    shares = {kind: sum(fields.get(f"noun.{f}", 0) for f in own) for kind, own in _KINDS.items()}
    return next((kind for kind, share in shares.items() if share >= _MOSTLY), "")


def _stands(match: Match) -> bool:
    """False where the last word begins something else: "gave in March", "put it on the table"."""
    pattern, first, last = match.row.pattern, match.tokens[0], match.tokens[-1]
    following = last.doc[last.i + 1 : last.i + 2]
    if last.is_title and last.tag_.startswith("NNP") and first.is_lower:  # "in Exchange Street"
        return last.lower_ == "god"
    if match.row.pos is not Pos.VERB:
        return len(pattern) == 1 or not _modifies(match)
    if len(match.words) == 2 and _is_a_direction(first, last, is_cued=bool(match.row.cues)):
        return False
    if first.lemma_ in _GOES and pattern[1:2] == ("*",) and not _has_its_object(match):
        return False  # "he drove away"
    if is_passive(first) and len(match.words) == 2 and last.lower_ == "by" and _opens_a_noun(last):
        return False  # "passed by the Senate"
    if len(match.words) == 2 and last.lower_ == "back" and _follows(last, "PRP$", "POS"):
        return last.nbor(-1).lower_ == "her"  # not "turned his back"
    if last.tag_.startswith(("NN", "JJ")) and pattern[-1] != "_" and not _is_a_particle(last):
        return not (following and following[0].tag_ in ("NN", "NNS"))  # "take action films"
    if pattern[-1] == "_" or _PREPOSITION.fullmatch(last.lower_):
        return _takes_the_preposition(match)
    return len(match.words) > 2 or not PARTICLE.fullmatch(last.lower_) or _takes_the_particle(match)


def _is_a_particle(token: Token) -> bool:
    return bool(PARTICLE.fullmatch(token.lower_) or DIRECTION.fullmatch(token.lower_))


def _takes_the_preposition(match: Match) -> bool:
    """Not in "was taken to", "ran for ten years", "led to believe" or "they drew to a halt"."""
    pattern, first, last = match.row.pattern, match.tokens[0], match.tokens[-1]
    rest = last.doc[last.i + 1 :]
    if "*" in pattern and not _is_apart(match) and not match.row.cues:
        is_active = first.tag_ in ("VB", "VBZ", "VBP", "VBG") or _follows(first, "PRP")
        if is_active or (first.lemma_ in _MOVES and not is_passive(first)):
            return False
    around = {token.lower_ for token in last.doc[first.i : last.i + 2]}
    if last.lower_ == "as" and around & {"if", "though", "well", "such", *_SUBJECTS}:
        return False
    if "*" in pattern and _is_apart(match) and first.tag_ == "VBN" and _follows(first, "DT", "IN"):
        return False  # "by trusted friends with"
    if pattern[1:] == ("to",) and not match.row.cues:  # "serves to show", not "served to guests"
        return any(t.tag_.startswith(("VB", "RB")) for t in rest[:1])
    is_infinitive = last.tag_ == "TO" and any(t.tag_ == "VB" for t in rest[:1])
    if pattern[-1] != "_":  # not "named a committee to study it"
        return not (is_infinitive and pattern[1:] == ("*", "to")) or _cued(match) == 1
    if len(pattern) == 3 and is_passive(first) and first.lemma_ not in _STATES:
        has_be = any(t.lemma_ == "be" for t in first.doc[max(0, first.i - 2) : first.i])
        if (has_be and _opens_a_noun(last)) or first.lemma_ in _MOVES:
            return False
    if _is_a_particle(last) and rest[:1].text in ("to", "here", "there"):  # "went over to them"
        return False
    behind = next((t.tag_ for t in rest if not t.tag_.startswith(OPENS_A_NOUN)), "")
    is_a_clause = behind in ("VBD", "VBZ") and rest[0].tag_ != behind
    if last.lower_ in ("after", "before", "as") and is_a_clause:
        return False  # "went after the ship left"
    is_how_long = last.lower_ == "for" and _PERIOD.match(rest.text)
    is_when = last.lower_ in ("in", "on") and _DATE.fullmatch(rest[:1].text)
    return not (is_how_long or is_when or is_infinitive)


def _takes_the_particle(match: Match) -> bool:
    """Not where it is the preposition of what follows, or of what went before."""
    first, last = match.tokens[0], match.tokens[-1]
    following = last.doc[last.i + 1 : last.i + 2]
    is_transitive, is_apart = "*" in match.row.pattern, _is_apart(match)
    is_weak = last.lower_ not in ("up", "down", "out", "off")
    is_in_or_on = last.lower_ in ("in", "on")
    is_how_many = any(t.like_num or t.lower_ in ("half", "twice") for t in following)
    is_how_many |= bool(_PERIOD.match(last.doc[last.i + 1 :].text))
    if last.lower_ in ("about", "around", "over") and is_how_many:
        return is_transitive and not is_apart and last.tag_ == "RP"  # "lies about 80 miles away"
    has_a_clause = any(t.tag_.startswith(("W", "VBG", "VBN", "``")) for t in following)
    if has_a_clause and is_weak and last.tag_ == "IN" and (is_apart or last.lower_ == "in"):
        return first.lemma_ in _NEEDS_AN_OBJECT and not is_apart  # "brought changes in how"
    if first.lemma_ in _GOES and last.lower_ in ("up", "down") and _opens_a_noun(last):
        return bool(match.row.cues) and is_transitive  # "rode down the hill", "drove up prices"
    if last.tag_ != "IN":  # not "threw the bag down the stairs"
        return not (is_apart and (is_in_or_on or following.text == "the") and _opens_a_noun(last))
    if not _opens_a_noun(last):  # "the shop that he works in"
        is_stranded = is_transitive and is_weak and not (is_apart or is_passive(first))
        return not is_stranded or first.lemma_ in _NEEDS_AN_OBJECT
    if "around" in match.row.pattern[-1].split("/") and is_transitive == is_apart:
        return first.lemma_ not in (*_MOVES, *_ALSO_PLACED)  # "wandered about the town"
    is_free = is_transitive and last.i == first.i + 1 and not is_passive(first)
    is_cued = bool(match.row.cues) and not is_in_or_on
    is_free &= not is_weak or is_cued or first.lemma_ in _NEEDS_AN_OBJECT
    return is_free and not _DATE.fullmatch(following.text)


def _follows(token: Token, *tags: str) -> bool:
    return token.i > 0 and token.nbor(-1).tag_ in tags


def _is_apart(match: Match) -> bool:
    """Whether an object stands among its words."""
    inside = match.tokens[0].doc[match.tokens[0].i + 1 : match.tokens[-1].i]
    return any(t not in match.tokens and not t.tag_.startswith("RB") for t in inside)


def _modifies(match: Match) -> bool:
    """Whether its last word belongs to a longer noun phrase: "for good reasons"."""
    last = match.tokens[-1]
    if not (following := last.doc[last.i + 1 : last.i + 2]) or match.row.pos is not Pos.ADVERB:
        return False
    is_noun = following[0].tag_ in ("NN", "NNS", "JJ")
    if last.tag_.startswith("NN"):  # "on the side of the road"
        has_article = not {"the", "a", "one's"}.isdisjoint(match.words[1:])
        return has_article and (following[0].tag_ in ("NN", "NNS") or following.text == "of")
    return is_noun and last.tag_ in ("JJ", "DT") and match.words[-1] not in _QUANTIFIERS


def _is_a_direction(verb: Token, particle: Token, *, is_cued: bool = False) -> bool:
    """As in "ran out into the street" and "drew them out of their houses"."""
    following = particle.doc[particle.i + 1 : particle.i + 3]
    if not following or not PARTICLE.fullmatch(particle.lower_):
        return False
    if (is_out_of := (particle.lower_, following[0].lower_) == ("out", "of")) or is_cued:
        return is_out_of
    if following[0].lower_ in ("here", "there") and particle.tag_ == "RB":  # "freezing up there"
        return True
    is_a_goal = _GOAL.fullmatch(following[0].lower_) and following[-1].tag_[:2] != "VB"
    return bool(is_a_goal) and verb.lemma_ in _MOVES and particle.lower_ != "on"


def _opens_a_noun(token: Token) -> bool:
    """Whether an object follows it, and not a time or the subject of a new clause."""
    following = list(token.doc[token.i + 1 : token.i + 4])
    if len(following) == 3 and following[0].lower_.endswith("ly") and following[0].tag_ == "RB":
        return following[1].tag_ in ("JJ", "VBN")  # "on privately owned land"
    following = following[1:] if following and following[0].lower_ == "both" else following
    if not following or _TIME.match(" ".join(t.lower_ for t in following)):
        return False
    return following[0].tag_.startswith(OPENS_A_NOUN) and following[0].lower_ not in _SUBJECTS


def _has_its_object(match: Match) -> bool:
    """Whether the sentence has an object just where the row does: "take off", "take it off"."""
    first, last = match.tokens[0], match.tokens[-1]
    clause = last.doc[last.i + 1 : last.i + 2].text.lower() in ("that", "what", "how", "why")
    is_relative = first == last and match.row.pattern[-1] == "_"
    has_one = is_relative or _is_apart(match) or clause or _opens_a_noun(last) or is_passive(first)
    return has_one == bool({"*", "_"} & set(match.row.pattern))


def _of_wordnet(token: Token) -> Phrase | None:
    """A verb with a particle or a noun, as in "hang fire"."""
    if not token.tag_.startswith("VB") or token.lemma_ in _MOVES:  # the table has their idioms
        return None
    following = token.doc[token.i + 1 : token.i + GAP]
    runs = [tuple(following[:n]) for n in (4, 3, 2, 1) if len(following) >= n]
    runs = [run for run in runs if run[-1].tag_ in ("NN", "NNS") and not _goes_on(run[-1])]
    for end in (following[n] for n in gaps(following, "*") if n < len(following)):
        if (end.tag_ == "RP" or DIRECTION.fullmatch(end.lower_)) and token.lemma_ != "be":
            is_how_far = following[0].tag_ == "CD"  # "lives two doors down"
            runs += [(end,)] * (not (is_how_far or _is_a_direction(token, end)))
    listed = {match.tokens[-1] for match in matches_at(token)} if runs else ()
    for first, run in product(as_a_verb(token), (run for run in runs if run[-1] not in listed)):
        lemma = " ".join([first, *map(plain, run)])
        if sense := next(iter(wordnet.entry(lemma, Pos.VERB).senses), None):
            # One that is very common, or means what its verb alone does, is learned early.
            is_plain = any(first in near.words() for near in (sense, *sense.hypernyms()))
            uses = wordnet.tagged_count(lemma, Pos.VERB)
            level = Level.B1 if is_plain or uses >= _EVERYDAY else Level.B2
            return Phrase(tokens=(token, *run), lemma=lemma, pos=Pos.VERB, level=level)
    return None


def _goes_on(noun: Token) -> bool:
    following = noun.doc[noun.i + 1 : noun.i + 2]
    return any(token.tag_.startswith(("NN", "POS")) or token.lower_ == "of" for token in following)
