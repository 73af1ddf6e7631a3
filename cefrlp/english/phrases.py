"""Phrasal verbs, idioms and linking words in a tagged sentence, also where their words are apart.

The tables are our own, and their levels and meanings are model-labelled. In their patterns:

    a/b       either word; the first word of a verb, and any word after ~, may be in any form
    *         the verb's object, which may also follow the particle, or be a passive's subject
    _         an object that follows its preposition
    ~         any articles and adjectives
    one's     any possessive, as oneself is any reflexive

A row that has cues fits only near one of them, and then comes before the others. The cue ">of" must
come next, and "<a" just before; ">." and "<." are the ends of a clause. A row at A1 or A2 may be
there only to say that a use is literal.
WordNet supplies the phrasal verbs and idioms that the tables lack.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cefrlp.english import wordnet
from cefrlp.english.fixed_terms import is_name
from cefrlp.english.forms import lemmas_of
from cefrlp.english.meanings import cue_strength
from cefrlp.english.spelling import folded
from cefrlp.records import Level, Pos

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

TABLES = [
    Path(__file__).with_name("dictionary") / f"{name}.tsv"
    for name in ("phrasal_verbs", "verb_idioms", "other_idioms")
]
_GAP = 6  # the most words of an object that stands inside a phrase
_PARTICLE = re.compile("up|down|in|out|on|off|over|through|about|around|round|along|across|by")
_OPENS_A_NOUN = ("DT", "PRP", "NN", "JJ", "CD", "PDT", "$")
_IN_AN_OBJECT = (*_OPENS_A_NOUN, "POS", "HYPH")
_MODIFIERS = ("DT", "PRP$", "JJ", "CD", "PDT", "RB", "POS", "VBG", "VBN", "NN")
_TIME = re.compile("every|each|last|next|today|tonight|tomorrow|yesterday|all")
_PERIOD = re.compile(r"(?:\S+ ){0,3}(?:second|minute|hour|day|week|month|year|while|mile)s?\b")
_DATE = re.compile(r"\d{4}|\w+(?:uary|ber|day)|March|April|May|June|July|August")
_DIRECTION = re.compile("away|back|aside|apart|forth|together")
_GOAL = re.compile("to|into|onto|towards?|through|from|here|there|across|along")
_MOVES = frozenset(
    {"go", "come", "walk", "run", "move", "look", "get", "bring", "take", "put", "pull", "push",
     "send", "throw", "drive", "fall", "step", "lead", "draw", "jump", "climb", "fly", "ride"}
)  # fmt: skip
# After any other verb, "in" or "on" before a noun is a preposition: "worked in the garden".
_NEEDS_AN_OBJECT = frozenset(
    {"put", "take", "bring", "hand", "turn", "switch", "try", "fill", "give", "throw", "plug",
     "usher", "rein", "phase", "swear", "trade", "factor", "pass", "mull", "carry", "win", "let"}
)  # fmt: skip
_QUANTIFIERS = ("a", "every", "other", "few", "many", "single", "another")
_VARIANTS = {"upon": "on", "towards": "toward", "round": "around"}
_EVERYDAY = 10  # uses in SemCor
_STRESS = re.compile(r"right|straight|not|n't|also|still|always|never|even|just|now|more|\w+ly")
_OPENS_A_CLAUSE = re.compile(r"\W*|and|but|or|yet|so")


class _Row(NamedTuple):
    pattern: tuple[str, ...]
    pos: Pos
    level: Level
    meaning: str
    cues: tuple[str, ...]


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


class _Match(NamedTuple):
    row: _Row
    tokens: tuple[Token, ...]
    words: tuple[str, ...]  # of the row, as the phrase is cited


def phrases_in(doc: Doc) -> list[Phrase]:
    """From left to right, the longest at each word. No word is in two."""
    found, taken = [], set[int]()
    for token in doc:
        if token.i in taken or (token.tag_.startswith("NNP") and is_name(token)):
            continue
        phrase = _listed(token) or _of_wordnet(token)
        if not phrase or (phrase.pos is Pos.VERB and _gives_way(phrase)):
            continue
        if taken.isdisjoint(own := {part.i for part in phrase.tokens}):
            found.append(phrase)
            taken |= own
    return found


def _gives_way(verb: Phrase) -> bool:
    """Whether its last words begin a longer idiom: "came out of the blue"."""
    return any(
        other.pos is not Pos.VERB
        and other.tokens[-1].i > verb.tokens[-1].i
        and len(other.tokens) >= max(3, len(verb.tokens))
        for other in filter(None, map(_listed, verb.tokens[1:]))
    )


def _listed(token: Token) -> Phrase | None:
    rows = [row for row in _rows().get(_key(token.lower_), ()) if row.pos is not Pos.VERB]
    matches = [_match(row, token, token.lower_) for row in rows]
    for verb in _as_a_verb(token):
        rows = [row for row in _rows().get(_key(verb), ()) if row.pos is Pos.VERB]
        matches += [_match(row, token, verb) for row in rows]
        if subject := _subject_of_passive(token):
            matches += [_as_a_passive(row, token, verb, subject) for row in rows]
    cued = {m: _cued(m) for m in matches if m and _stands(m)}
    if not (fitting := [match for match in cued if cued[match] or not match.row.cues]):
        return None
    ranks = [(sum(word != "'s" for word in m.words), _has_its_object(m)) for m in fitting]
    best = [match for match, rank in zip(fitting, ranks, strict=True) if rank == max(ranks)]
    row, tokens, words = max(best, key=cued.__getitem__)
    lemma = " ".join(words)
    between = token.doc[token.i : tokens[-1].i]
    if "~" in row.pattern and any(t.lower_ == "of" and t not in tokens for t in between):
        tokens = tokens[:1]  # "meet half of the running costs"
    return Phrase(tokens=tokens, lemma=lemma, pos=row.pos, level=row.level, meaning=row.meaning)


def _cued(match: _Match) -> float:
    first, cues = match.tokens[0], match.row.cues
    before = _plain(first.nbor(-1)) if first.i else ""
    if f"<{before}" in cues or ("<." in cues and _OPENS_A_CLAUSE.fullmatch(before)):
        return 1
    return cue_strength(match.tokens, [cue for cue in cues if not cue.startswith("<")])


def _subject_of_passive(verb: Token) -> Token | None:
    """The noun in "steps have been taken" and "the role that is played"."""
    for token in reversed(verb.doc[: verb.i] if _is_passive(verb) else ()):
        if token.tag_ in ("NN", "NNS"):
            return token if token.i < verb.i - 1 else None
        is_helper = token.lemma_ in ("be", "have", "that", "to")
        if not (is_helper or token.tag_ in ("MD", "RB", "WDT")):
            break
    return None


def _as_a_passive(row: _Row, verb: Token, cited: str, subject: Token) -> _Match | None:
    """A row of a verb and its noun, whose further words then follow the verb."""
    if row.pattern[1:2] != ("~",):
        return None
    if not _as_written(row.pattern[2], subject, in_any_form=True):
        return None
    match = _match(row._replace(pattern=(row.pattern[0], *row.pattern[3:])), verb, cited)
    return match and match._replace(words=(cited, _plain(subject), *match.words[1:]))


def _as_a_verb(token: Token) -> list[str]:
    """The tagger often takes a verb for a noun, but then no article stands before it."""
    before = token.nbor(-1).tag_ if token.i else ""
    following = token.doc[token.i + 1 : token.i + 2]
    is_slip = not before.startswith(("DT", "JJ", "PRP$", "POS", "IN", "CD")) and (
        before in ("MD", "TO", "PRP") or any(other.tag_ == "RP" for other in following)
    )
    if token.tag_.startswith("VB") or is_slip:
        written = {"'s": "is", "'re": "are", "'m": "am"}.get(word := _plain(token), word)
        own = [written] * (token.tag_ not in ("VBD", "VBN") or not lemmas_of(written, Pos.VERB))
        return [*own, *lemmas_of(written, Pos.VERB), *["be"] * (written in ("am", "are"))]
    return []


def _match(row: _Row, first: Token, cited: str) -> _Match | None:
    def rest(n: int, at: int, is_free: bool) -> Iterator[tuple[list[Token], list[str]]]:
        """The ways in which the pattern from its word n fits from token `at`."""
        if n == len(row.pattern) or row.pattern[n] == "_":
            yield [], []
        elif (part := row.pattern[n]) in "*~":
            for length in _gaps(doc[at : at + _GAP], part):
                for tokens, words in rest(n + 1, at + length, part == "~"):
                    is_article = part == "~" and length and doc[at].lower_ in ("a", "an", "the")
                    article = "an" if "".join(words).startswith((*"aeio",)) else "a"
                    shown = ["the" if doc[at].lower_ == "the" else article] if is_article else []
                    yield tokens, shown + words
        elif at < len(doc):
            is_head = row.pos is Pos.NOUN and n == len(row.pattern) - 1
            if part == "one's":
                word, length = part, _owner(doc[at : at + _GAP], row, n)
            else:
                word = _as_written(part, doc[at], is_free or is_head)
                length = int(bool(word))
                word = _plain(doc[at]) if is_free else word  # "make inroads"
            if length:
                for tokens, words in rest(n + 1, at + length, False):
                    yield [*doc[at : at + length], *tokens], [word, *words]
            elif _is_extra(doc[at], row, n):
                yield from rest(n, at + 1, False)

    doc = first.doc
    found = next(rest(1, first.i + 1, False), None)
    return found and _Match(row, (first, *found[0]), (cited, *found[1]))


def _owner(tokens: Span, row: _Row, n: int) -> int:
    """The length of a possessive: "her", "the old king's", or "the" in "caught the eye of"."""
    for length, token in enumerate(tokens[:4], 1):
        if token.tag_ == "POS" and length > 1:
            return length
        if not token.tag_.startswith(("NN", "JJ") if length > 1 else ("NN", "DT", "PRP$")):
            break
    is_object = row.pos is Pos.VERB and (n, len(row.pattern)) == (1, 3)
    has_of = is_object and tokens[0].lower_ == "the" and tokens[2:3].text == "of"
    return int(has_of or tokens[0].tag_ == "PRP$" or tokens[0].lower_ == "her")


def _is_extra(token: Token, row: _Row, n: int) -> bool:
    """Whether it may stand before the row's word n: "is not the case", "on the very brink of"."""
    if row.pos is Pos.VERB and n == 1:
        return bool(_STRESS.fullmatch(_plain(token))) and not token.tag_.startswith(("VB", "NN"))
    is_long = len(row.pattern) > 3 or row.pos is Pos.VERB
    return is_long and token.tag_[:2] == "JJ" and row.pattern[n - 1] in ("a", "an", "the", "one's")


def _gaps(tokens: Span, kind: str) -> Iterator[int]:
    """The lengths that an object, or the words before a noun, could have."""
    yield 0
    for n, token in enumerate(tokens):
        is_participle = token.tag_ in ("VBG", "VBN") and n > 0
        is_part = token.tag_.startswith(_IN_AN_OBJECT if kind == "*" else _MODIFIERS)
        if not (is_part or is_participle or (n and token.lower_ == "of")):
            return
        if kind == "~" or not (is_participle or token.lower_ == "of"):  # "heard her calling out"
            yield n + 1


def _as_written(part: str, token: Token, in_any_form: bool) -> str:
    """The pattern's word that the token is, or nothing."""
    word = _plain(token)
    if part == "oneself":
        return part * word.endswith(("self", "selves"))
    lemmas = lemmas_of(word, Pos.NOUN) if in_any_form else ()
    forms = {folded(w) for w in (word, _VARIANTS.get(word, word), *lemmas)}
    return next((each for each in part.split("/") if folded(each) in forms), "")


def _stands(match: _Match) -> bool:
    """False where the last word begins something else: "gave in March", "put it on the table"."""
    pattern, first, last = match.row.pattern, match.tokens[0], match.tokens[-1]
    following = last.doc[last.i + 1 : last.i + 2]
    if last.is_title and last.tag_.startswith("NNP") and first.is_lower:  # "in Exchange Street"
        return last.lower_ == "god"
    if match.row.pos is not Pos.VERB:
        return len(pattern) == 1 or not _modifies(match)
    if len(match.words) == 2 and not match.row.cues and _is_a_direction(first, last):
        return False
    if pattern[-1] == "_":
        if len(pattern) == 3 and _is_passive(first) and first.lemma_ in _MOVES:  # "was taken to"
            return False
        is_how_long = last.lower_ == "for" and _PERIOD.match(last.doc[last.i + 1 :].text)
        return not (is_how_long or (last.tag_ == "TO" and following and following[0].tag_ == "VB"))
    if last.tag_.startswith(("NN", "JJ")):  # "take action films"
        return not (following and following[0].tag_ in ("NN", "NNS"))
    if len(match.words) > 2 or not _PARTICLE.fullmatch(last.lower_) or last.tag_ != "IN":
        return True
    is_free = "*" in pattern and last.i == first.i + 1 and not _is_passive(first)
    is_free &= last.lower_ in ("up", "down", "out", "off") or first.lemma_ in _NEEDS_AN_OBJECT
    return (is_free and not _DATE.fullmatch(following.text)) or not _opens_a_noun(last)


def _modifies(match: _Match) -> bool:
    """Whether its last word belongs to a longer noun phrase: "for good reasons"."""
    last = match.tokens[-1]
    if not (following := last.doc[last.i + 1 : last.i + 2]) or match.row.pos is not Pos.ADVERB:
        return False
    is_noun = following[0].tag_ in ("NN", "NNS", "JJ")
    if last.tag_.startswith("NN"):  # "on the side of the road"
        has_article = not {"the", "a", "one's"}.isdisjoint(match.words[1:])
        return has_article and (following[0].tag_ in ("NN", "NNS") or following.text == "of")
    return is_noun and last.tag_ in ("JJ", "DT") and match.words[-1] not in _QUANTIFIERS


def _is_a_direction(verb: Token, particle: Token) -> bool:
    """As in "ran out into the street" and "drew them out of their houses"."""
    following = particle.doc[particle.i + 1 : particle.i + 3]
    if not following or not _PARTICLE.fullmatch(particle.lower_):
        return False
    if (particle.lower_, following[0].lower_) == ("out", "of"):
        return True
    is_a_goal = _GOAL.fullmatch(following[0].lower_) and following[-1].tag_[:2] != "VB"
    return bool(is_a_goal) and verb.lemma_ in _MOVES and particle.lower_ != "on"


def _opens_a_noun(token: Token) -> bool:
    following = token.doc[token.i + 1 : token.i + 2]
    return any(
        t.tag_.startswith(_OPENS_A_NOUN) and not _TIME.fullmatch(t.lower_) for t in following
    )


def _is_passive(verb: Token) -> bool:
    before = verb.doc[max(0, verb.i - 3) : verb.i]
    helper = next((t.lemma_ for t in reversed(before) if t.lemma_ in ("have", "be", "get")), "")
    return verb.tag_ == "VBN" and helper != "have"


def _has_its_object(match: _Match) -> bool:
    """Whether the sentence has an object just where the row does: "take off", "take it off"."""
    first, last = match.tokens[0], match.tokens[-1]
    inside = last.doc[first.i + 1 : last.i]
    is_apart = any(t not in match.tokens and not t.tag_.startswith("RB") for t in inside)
    clause = last.doc[last.i + 1 : last.i + 2].text.lower() in ("that", "what", "how", "why")
    has_one = is_apart or clause or _opens_a_noun(last) or _is_passive(first)
    return has_one == bool({"*", "_"} & set(match.row.pattern))


def _of_wordnet(token: Token) -> Phrase | None:
    """A verb with a particle or a noun, as in "hang fire"."""
    if not token.tag_.startswith("VB") or token.lemma_ in _MOVES:  # the table has their idioms
        return None
    following = token.doc[token.i + 1 : token.i + _GAP]
    runs = [tuple(following[:n]) for n in (4, 3, 2, 1) if len(following) >= n]
    runs = [run for run in runs if run[-1].tag_ in ("NN", "NNS") and not _goes_on(run[-1])]
    for end in (following[n] for n in _gaps(following, "*") if n < len(following)):
        if (end.tag_ == "RP" or _DIRECTION.fullmatch(end.lower_)) and token.lemma_ != "be":
            is_how_far = following[0].tag_ == "CD"  # "lives two doors down"
            runs += [(end,)] * (not (is_how_far or _is_a_direction(token, end)))
    for first, run in product(_as_a_verb(token), runs):
        lemma = " ".join([first, *map(_plain, run)])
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


def _plain(token: Token) -> str:
    return token.lower_.replace("’", "'")


def _key(word: str) -> str:
    """In either spelling, but "underwater" is not "under-water"."""
    return "-".join(map(folded, word.split("-")))


@cache
def _rows() -> dict[str, list[_Row]]:
    """By each spelling of a pattern's first word."""
    rows = defaultdict(list)
    for line in (line for table in TABLES for line in table.read_text("utf-8").splitlines()[1:]):
        pattern, pos, level, meaning, *cues = line.split("\t")
        words = tuple(pattern.split())
        row = _Row(words, Pos(pos), Level(level), meaning, tuple("".join(cues).split()))
        for first in words[0].split("/"):
            rows[_key(first)].append(row)
        is_an_idiom = len(words) > 1 and row.level > Level.B1 and not row.cues
        if is_an_idiom and row.pos is not Pos.VERB and "".join(words).isalpha():
            whole = "-".join(words)  # "a last-minute change"
            rows[_key(whole)].append(row._replace(pattern=(whole,)))
    return dict(rows)
