"""The tables of phrases, and the ways in which a row's pattern can fit a tagged sentence.

The tables are our own, and their levels and meanings are model-labelled. In their patterns:

    a/b       either word; the first word of a verb, and any word after ~, may be in any form
    *         the verb's object, which may also follow the particle, or be a passive's subject
    _         an object that follows its preposition, which is then no particle
    ~         any articles and adjectives
    one's     any possessive, as oneself is any reflexive

Adverbs may stand before a verb's particle or preposition, and adjectives, "any" or "no" before its
noun. The noun may come first ("steps were taken"), and so may the preposition ("on which we rely").
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cefrlp.english.forms import lemmas_of
from cefrlp.english.spelling import folded
from cefrlp.records import Level, Pos

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

TABLES = [
    Path(__file__).with_name("dictionary") / f"{name}.tsv"
    for name in ("phrasal_verbs", "verb_idioms", "other_idioms")
]
GAP = 7  # the most words of an object that stands inside a phrase
PARTICLE = re.compile("up|down|in|out|on|off|over|through|about|around|round|along|across|by")
DIRECTION = re.compile("away|back|aside|apart|forth|together")
OPENS_A_NOUN = ("DT", "PRP", "NN", "JJ", "CD", "PDT", "$")
_IN_AN_OBJECT = (*OPENS_A_NOUN, "POS", "HYPH")
_MODIFIERS = ("DT", "PRP$", "JJ", "CD", "PDT", "RB", "POS", "VBG", "VBN", "NN")
_MARKS = ("*", "~", "_", "one's", "oneself")
_VARIANTS = {"upon": "on", "towards": "toward", "round": "around", "an": "a"}
_SHORT = {"'s": "is", "'re": "are", "'m": "am", "'ve": "have"}
_ARTICLES = ("a", "an", "the", "one's")
_STRESS = re.compile(
    r"right|straight|not|n't|also|still|always|never|even|just|now|more|less|most|much|too|very|so"
    r"|quite|rather|almost|often|again|instead|further|somewhat|\w+ly"
)
_AMOUNT = re.compile("any|some|no|much|little|more|less|enough|such")
_RANK = re.compile("first|second|third|fourth|last|next|other|same")
_FRONTED = 8  # the most words from "on which" to its verb


class Row(NamedTuple):
    """A sentence that it fits has a word from each of `needs`."""

    pattern: tuple[str, ...]
    pos: Pos
    level: Level
    meaning: str
    cues: tuple[str, ...]
    needs: tuple[frozenset[str], ...] = ()


class Match(NamedTuple):
    row: Row
    tokens: tuple[Token, ...]
    words: tuple[str, ...]  # of the row, as the phrase is cited


def matches_at(token: Token) -> list[Match]:
    """Every row that fits from this word on, whatever its cues."""
    nearby = token.doc[max(0, token.i - 2 * GAP) : token.i + 3 * GAP]

    def rows(word: str, of_verbs: bool) -> list[Row]:
        listed = [row for row in _rows().get(_key(word), ()) if (row.pos is Pos.VERB) == of_verbs]
        present = {form for each in nearby for form in _forms(plain(each), True)} if listed else ()
        return [row for row in listed if not any(need.isdisjoint(present) for need in row.needs)]

    matches = [_match(row, token, token.lower_) for row in rows(plain(token), False)]
    for verb in as_a_verb(token):
        subject, preposition = _subject_of_passive(token), _fronted(token)
        for row in rows(verb, True):
            matches.append(_match(row, token, verb))
            matches.append(_as_a_passive(row, token, verb, subject) if subject else None)
            matches.append(_as_a_relative(row, token, verb, preposition) if preposition else None)
    return [match for match in matches if match]


def as_a_verb(token: Token) -> list[str]:
    """The verbs that it may be a form of, also where the tagger has slipped."""
    if not (token.tag_.startswith("VB") or _is_a_slip(token)):
        return []
    written = _SHORT.get(word := plain(token), word)
    lemmas = lemmas_of(written, Pos.VERB)
    own = [written] * (token.tag_ not in ("VBD", "VBN") or not lemmas)
    return list(dict.fromkeys([*own, *lemmas, *["be"] * (written in ("am", "are"))]))


def _is_a_slip(token: Token) -> bool:
    """The tagger often takes a verb for a noun or adjective, but then no article is before it."""
    before = token.nbor(-1).tag_ if token.i else ""
    following = token.doc[token.i + 1 : token.i + 3]
    if not following or token.tag_ == "POS" or before.startswith(("DT", "JJ", "PRP$", "POS", "CD")):
        return False
    has_particle = following[0].tag_ == "RP" or following[0].lower_ in ("up", "out", "off", "down")
    if token.lower_.endswith(("ed", "ing")) and (has_particle or token.lower_.endswith("ed")):
        return token.lemma_ not in lemmas_of(token.lower_, Pos.NOUN) or has_particle
    has_pronoun = following[0].tag_ == "PRP" and (not before or following[-1].tag_ == "RP")
    is_likely = following[0].tag_ == "RP" or has_pronoun or (has_particle and not before)
    return before in ("MD", "TO", "PRP") or (is_likely and before != "IN")


def _subject_of_passive(verb: Token) -> Token | None:
    """The noun in "steps have been taken" and "the role that is played"."""
    for token in reversed(verb.doc[: verb.i] if is_passive(verb) else ()):
        if token.tag_ in ("NN", "NNS"):
            return token if token.i < verb.i - 1 else None
        is_helper = token.lemma_ in ("be", "have", "that", "to")
        if not (is_helper or token.tag_ in ("MD", "RB", "WDT")):
            break
    return None


def _as_a_passive(row: Row, verb: Token, cited: str, subject: Token) -> Match | None:
    """A row of a verb and its noun, whose further words then follow the verb."""
    if row.pattern[1:2] != ("~",):
        return None
    if not _as_written(row.pattern[2], subject, in_any_form=True):
        return None
    match = _match(row._replace(pattern=(row.pattern[0], *row.pattern[3:])), verb, cited)
    return match and match._replace(words=(cited, plain(subject), *match.words[1:]))


def _fronted(verb: Token) -> Token | None:
    """The preposition in "the rules by which they must abide"."""
    for token in reversed(verb.doc[max(1, verb.i - _FRONTED) : verb.i]):
        if token.lower_ in ("which", "whom"):
            return token.nbor(-1) if token.i < verb.i - 1 else None
        if token.is_punct or (token.tag_[:2] == "VB" and token.lemma_ not in ("be", "have", "do")):
            break
    return None


def _as_a_relative(row: Row, verb: Token, cited: str, preposition: Token) -> Match | None:
    """Only a verb that has no object of its own, since "in which" mostly tells a place."""
    following = verb.doc[verb.i + 1 : verb.i + 2]
    has_more = any(t.tag_.startswith((*OPENS_A_NOUN, "RP", "TO", "IN", "VB")) for t in following)
    if (
        row.pattern[2:] != ("_",)
        or has_more
        or cited in ("be", "go", "come", "get", "make", "live")
    ):
        return None
    word = _as_written(row.pattern[1], preposition, in_any_form=False)
    return Match(row, (verb,), (cited, word)) if word else None


def _match(row: Row, first: Token, cited: str) -> Match | None:
    def rest(n: int, at: int, is_free: bool) -> Iterator[tuple[list[Token], list[str]]]:
        """The ways in which the pattern from its word n fits from token `at`."""
        if n == len(row.pattern) or row.pattern[n] == "_":
            yield [], []
        elif (part := row.pattern[n]) in "*~":
            for length in gaps(doc[at : at + GAP], part):
                if part == "~" and _is_a_clause(doc[at : at + length + 1], first):
                    continue
                for tokens, words in rest(n + 1, at + length, part == "~"):
                    is_article = part == "~" and length and doc[at].lower_ in ("a", "an", "the")
                    shown = ["the" if doc[at].lower_ == "the" else "a"] if is_article else []
                    yield tokens, shown + words
        elif at < len(doc):
            is_head = row.pos is Pos.NOUN and n == len(row.pattern) - 1
            is_head |= row.pattern[n - 1] == "one's" and _is_of_several(doc[at - 1])
            if part == "one's":
                word, length = part, _owner(doc[at : at + GAP], row, n)
            elif part in ("a", "an") and row.pos is Pos.VERB and _AMOUNT.fullmatch(doc[at].lower_):
                word, length = "", 0  # "made no difference"
                yield from ((own, [part, *words]) for own, words in rest(n + 1, at + 1, False))
            else:
                word = _as_written(part, doc[at], is_free or is_head)
                length = int(bool(word))
                word = plain(doc[at]) if is_free else word  # "make inroads"
            if length:
                for tokens, words in rest(n + 1, at + length, False):
                    yield [*doc[at : at + length], *tokens], [word, *words]
            if _is_extra(doc[at], row, n):
                yield from rest(n, at + 1, is_free)

    doc = first.doc
    found = next(rest(1, first.i + 1, False), None)
    return found and Match(row, (first, *found[0]), (cited, *found[1]))


def _is_a_clause(noun: Span, verb: Token) -> bool:
    """Whether what would be a noun with its modifiers is a verb's: "has seen fit", "had shot"."""
    tags = [token.tag_[:2] for token in noun if token.tag_[:2] != "RB"]
    is_helped = tags[:1] == ["VB"] and (verb.lemma_ in ("be", "have") or len(tags) == 1)
    has_two = any(t.tag_ in ("DT", "PRP$") and t.nbor(-1).tag_[:2] == "NN" for t in noun[1:])
    return is_helped or has_two


def _is_of_several(owner: Token) -> bool:
    """Each has their own: "made up their minds", "broke the boys' hearts"."""
    return plain(owner) in ("their", "our", "your", "'")


def _owner(tokens: Span, row: Row, n: int) -> int:
    """The length of a possessive: "her", "the old king's", or "the" in "caught the eye of"."""
    for length, token in enumerate(tokens[:4], 1):
        if token.tag_ == "POS" and length > 1:
            return length
        if not token.tag_.startswith(("NN", "JJ") if length > 1 else ("NN", "DT", "PRP$")):
            break
    is_object = row.pos is Pos.VERB and n == len(row.pattern) - 2
    has_of = is_object and tokens[0].lower_ == "the" and tokens[2:3].text == "of"
    return int(has_of or tokens[0].tag_ == "PRP$" or tokens[0].lower_ == "her")


def _is_extra(token: Token, row: Row, n: int) -> bool:
    """Whether it may stand before the row's word n: "is not the case", "on the very brink of"."""
    word, is_verb, last = plain(token), row.pos is Pos.VERB, row.pattern[n - 1]
    ahead = [t.tag_[:2] for t in token.doc[token.i + 1 : token.i + 4]]
    head = next((tag for tag in ahead if tag not in ("JJ", "RB")), "")
    if word == ",":  # "day in, day out"
        return not is_verb and (len(row.pattern) > 3 or last in ("oh", "well"))
    is_stress = bool(_STRESS.fullmatch(word)) and not token.tag_.startswith(("VB", "NN"))
    if is_verb and is_stress and (n == 1 or (token.tag_[:2] == "RB" and word[0] != "n")):
        return True
    if is_verb and n == 1 and row.pattern[0] == "be":  # "What is he up to?"
        before = token.doc[max(0, token.i - 2) : token.i - 1]
        return token.tag_ == "PRP" and all(t.is_punct or t.tag_[0] == "W" for t in before)
    if token.tag_[:2] != "JJ" and not _AMOUNT.fullmatch(word) and not is_stress:
        return False
    if last in _ARTICLES:
        return is_verb or len(row.pattern) > 3
    is_framed = n + 1 < len(row.pattern) and row.pattern[-1] in ("of", "to", "with", "for", "_")
    return head == "NN" and not _RANK.fullmatch(word) and (is_verb or (n == 1 and is_framed))


def gaps(tokens: Span, kind: str) -> Iterator[int]:
    """The lengths that an object, or the words before a noun, could have."""
    yield 0
    for n, token in enumerate(tokens):
        is_participle = token.tag_ in ("VBG", "VBN") and n > 0
        is_part = token.tag_.startswith(_IN_AN_OBJECT if kind == "*" else _MODIFIERS)
        is_pair = kind == "*" and token.tag_ == "CC" and _is_surely_a_noun(tokens[n + 1 : n + 2])
        is_link = n > 0 and (token.lower_ == "of" or is_pair)
        if not (is_part or is_participle or is_link):
            return
        is_open = token.lower_ in ("a", "an", "the", "my", "your", "our", "their", "its")
        is_open |= token.tag_ == "JJ" and n == 0  # "got drunk together"
        if kind == "~" or not (is_participle or is_link or is_open):  # "heard her calling out"
            yield n + 1


def _is_surely_a_noun(tokens: Span) -> bool:
    """Unlike "line" in "draw their pay and line up"."""
    return any(token.tag_ in ("DT", "PRP$", "NNS", "NNP") for token in tokens)


def _as_written(part: str, token: Token, in_any_form: bool) -> str:
    """The pattern's word that the token is, or nothing."""
    word = plain(token)
    if part == "oneself":
        return part * word.endswith(("self", "selves"))
    forms = _forms(word, in_any_form)
    return next((each for each in part.split("/") if folded(each) in forms), "")


@lru_cache(maxsize=2**15)
def _forms(word: str, with_lemmas: bool) -> frozenset[str]:
    lemmas = lemmas_of(word, Pos.NOUN) if with_lemmas else ()
    return frozenset(map(folded, (word, _VARIANTS.get(word, word), *lemmas)))


def is_passive(verb: Token) -> bool:
    before = verb.doc[max(0, verb.i - 3) : verb.i]
    helper = next((t.lemma_ for t in reversed(before) if t.lemma_ in ("have", "be", "get")), "")
    return verb.tag_ == "VBN" and helper != "have" and verb.lemma_ not in ("be", "come", "go")


def plain(token: Token) -> str:
    return token.lower_.replace("’", "'")


def _key(word: str) -> str:
    """In either spelling, but "underwater" is not "under-water"."""
    return "-".join(map(folded, word.split("-")))


@cache
def _rows() -> dict[str, list[Row]]:
    """By each spelling of a pattern's first word."""
    rows = defaultdict(list)
    for line in (line for table in TABLES for line in table.read_text("utf-8").splitlines()[1:]):
        pattern, pos, level, meaning, *cues = line.split("\t")
        words = tuple(pattern.split())
        needs = tuple(_spellings(word) for word in words[1:] if word not in (*_MARKS, "a", "an"))
        row = Row(words, Pos(pos), Level(level), meaning, tuple("".join(cues).split()), needs)
        for first in words[0].split("/"):
            rows[_key(first)].append(row)
        is_an_idiom = len(words) > 1 and row.level > Level.B1 and not row.cues
        if is_an_idiom and row.pos is not Pos.VERB and "".join(words).isalpha():
            whole = "-".join(words)  # "a last-minute change"
            rows[_key(whole)].append(row._replace(pattern=(whole,), needs=()))
    return dict(rows)


@cache
def _spellings(part: str) -> frozenset[str]:
    return frozenset(map(folded, part.split("/")))
