"""A WordNet sense in plain words, for the words that our own dictionary lacks.

The definition's hard words are replaced, dropped or cut off, and easy synonyms go before it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cefrlp.english.frequency import zipf
from cefrlp.english.inflection import article_for, inflect
from cefrlp.english.lemmas import possible_lemmas
from cefrlp.english.meanings import meanings_of
from cefrlp.english.offensive import is_offensive
from cefrlp.english.senses import Sense, senses_of
from cefrlp.english.synsets import Synset
from cefrlp.english.tagging import as_target, lemma_of, pos_of, tag
from cefrlp.levels.estimator import family_of
from cefrlp.levels.grader import Levels
from cefrlp.records import Level, Pos

if TYPE_CHECKING:
    from spacy.tokens import Token

# On the Zipf scale: a rarer word is hard at any level, and a commoner one is easy.
_RARE, _COMMON = 4.0, 4.8
# Shares of a word's use: from which a definition means that sense, and a reader thinks of it.
_USUAL, _OFTEN = 0.7, 0.3
_WORDS = 14
_THINGS = ("animal", "plant", "food", "artifact", "substance", "body", "object")
# The dictionary's own turns of phrase.
_FORMULAS = {
    r"\([^()]*\)|`|,? (?:e\.g\.|i\.e\.|etc\.?|(?<!of )especially|esp\.).*|^-.*": "",
    r"(?<=\w)'(?!\w)|^to (?=\w+ )": "",
    r"^(?:of or )?(?:relating|pertaining|related) to (?:or \w+(?: (?:by|of|in|for|to|with))? )*"
    r"|^of,? (?:or )?(?:relating to, or )?characteristic of ": "about ",
    r"\bespecially ": "",
    r"^any of (?:\w+ )??(?:various|numerous|several|many) ": "",
    r"(?:characteri[sz]ed|marked) by|possessing|exhibiting|displaying|manifesting": "having",
    r"\b(?:lacking(?: in)?|devoid of)\b": "without",
    r"\b(?:consisting|composed) of\b": "made of",
    r"\bresembling\b": "like",
    r"\bcapable of being\b": "able to be",
    r"\bin an? (.+) (?:manner|fashion)\b": r"in a \1 way",
    r"^the (?:act|action|process|state|quality|property|trait|condition) of (?=\w+ing\b)": "",
    r"^(?:a person|one|somebody) who\b": "someone who",
    r"\boneself\b": "yourself",
    r"\bone's\b": "your",
    r"\b(?:extremely|exceedingly|intensely|highly|markedly)\b": "very",
    r"^(?:cause to be(?:come)?|render)\b": "make",
    r"\b(?:typically|chiefly|primarily)\b": "usually",
    r"^(?:of \w+|used of .*)$": "",
    r"\bliable to\b": "likely to",
    r"\b(?:with|by|in) or as if (?=by|with|in)": "",
}
_OPENS_A_CLAUSE = re.compile(
    r",|:|that|which|who|by|with|in|on|for|as|when|or|so|from|through|used|having|such|but"
)
_LEFT_HANGING = re.compile(
    r"(?: (?:and|o[rfn]|an?|the|to|is|are|be|with|by|in|for|from|that|who|as|used|usually|if|,))+$"
)


class Explainer:
    """Under B1 too few words are left to explain with, so B1 is the lowest that is aimed at."""

    def __init__(self, max_level: Level, levels: Levels) -> None:
        self._highest, self._levels = max(max_level, Level.B1), levels

    def explain(self, sense: Sense, word: str, pos: Pos, fitting: Sequence[str] = ()) -> str:
        """The `fitting` synonyms are known to fit, and to be easy in this sense."""
        if written := _written(sense.synset, word, pos):
            return written
        own = (other for other in sense.synset.words() if _is_often(other, pos, sense.synset))
        easy = [each for each in dict.fromkeys((*fitting, *own)) if self._helps(each, word, pos)]
        first, *later = [*filter(None, map(_without_formulas, sense.definition.split(";"))), ""]
        # What follows a semicolon is a second definition, or else a remark.
        is_second = later[1:] and (pos is not Pos.NOUN or re.match("an? |the ", later[0]))
        parts = [first or sense.definition, *later[: bool(is_second)]]
        tried = [self._simplified(part, word) for part in parts]
        definition = min(tried, key=lambda text: self._hard_in(text, word))
        if self._hard_in(definition, word):
            wider = (each for each in _kinds(sense.synset) if not self._hard_in(each, word))
            definition = "" if easy else next(wider, definition)
        easy = [each for each in easy[:2] if each not in definition.split()]
        return "; ".join(filter(None, (", ".join(easy), definition)))

    def _helps(self, synonym: str, word: str, pos: Pos) -> bool:
        """Phrases of easy words are often idioms, and so no help."""
        is_other = synonym.isalpha() and family_of(synonym) != family_of(word)
        return is_other and not (self._hard_in(synonym, word) or is_offensive(synonym, pos, ""))

    def _hard_in(self, text: str, headword: str) -> int:
        return sum(self._is_hard(word, headword) for word in re.findall("[A-Za-z]+", text))

    def _is_hard(self, word: str, headword: str) -> bool:
        lemmas = possible_lemmas(word.lower())
        if headword in lemmas:
            return True
        if word[0].isupper() or zipf(word) >= _COMMON:
            return False
        levels = filter(None, (self._levels.level(lemma, pos) for lemma in lemmas for pos in Pos))
        is_rare = zipf(word) < _RARE and self._highest is Level.B1
        return is_rare or min(levels, default=Level.C2) > self._highest

    def _simplified(self, definition: str, headword: str) -> str:
        doc = tag(definition)
        words = [token.text for token in doc]
        for token in (token for token in doc if self._hard_in(token.text, headword)):
            if (joint := _joint(token)) and words[joint.i] and self._can_stand_alone(joint, token):
                words[token.i] = words[joint.i] = ""
            elif other := next((w for w in _easier(token) if not self._hard_in(w, headword)), ""):
                words[token.i] = other
            elif _only_describes(token):
                words[token.i] = ""
        hard = next((n for n, word in enumerate(words) if self._hard_in(word, headword)), len(doc))
        text = " ".join(filter(None, words))
        if (end := min(hard, _WORDS)) < len(doc):
            # What is left must still say something: "an animal that" does not.
            said = [n for n in range(end) if words[n] and pos_of(doc[n]) and zipf(words[n]) < 5.6]
            cuts = (n for n in range(end, 0, -1) if _opens_a_clause(doc[n]))
            if cut := next((n for n in cuts if len(said) > 2 and n > said[2]), None):
                text = _LEFT_HANGING.sub("", " ".join(filter(None, words[:cut])))
        text = re.sub(r"\bin an? (\S+(?: \S+)+) way$", r"in a way that is \1", text)
        text = re.sub(r"(?<!\S)(?:(?:and|or|,) )+(?=and |or |, )|^(?:and|or|,) ", "", text)
        text = re.sub(r"\b(\w+) (?:or|and|,) \1\b", r"\1", text)
        text = re.sub(
            r"\ban? (?:(?:and|or|,) )?(\S+)", lambda a: f"{article_for(a[1])} {a[1]}", text
        )
        return re.sub(" (?=[,:]|'s|n't)", "", text)

    def _can_stand_alone(self, joint: Token, token: Token) -> bool:
        other = joint.nbor(joint.i - token.i)
        is_bound = any(t.tag_ in ("RP", "IN") for t in token.doc[token.i + 1 :][:1])
        return other.tag_[:2] == token.tag_[:2] and not (is_bound or self._hard_in(other.text, ""))


def _names_a_thing(synset: Synset) -> bool:
    return synset.lexname().removeprefix("noun.") in _THINGS and synset.pos() == "n"


def _without_formulas(definition: str) -> str:
    for formula, plain in _FORMULAS.items():
        definition = " ".join(re.sub(formula, plain, definition.strip()).split())
    return definition.strip(" ,:")


def _joint(token: Token) -> Token | None:
    """The "or" by which it is one of two."""
    beside = (token.doc[n] for n in (token.i - 1, token.i + 1) if 0 < n < len(token.doc) - 1)
    return next((other for other in beside if other.text == "or"), None)


def _opens_a_clause(token: Token) -> bool:
    """A preposition after an adjective or a participle is part of it: "made from"."""
    is_governed = token.tag_ in ("IN", "CC") and token.nbor(-1).tag_.startswith(
        ("JJ", "VBN", "VBG")
    )
    return bool(_OPENS_A_CLAUSE.fullmatch(token.text)) and not is_governed


def _only_describes(token: Token) -> bool:
    following = token.doc[token.i + 1 : token.i + 2]
    is_paired = any(t.tag_ == "CC" for t in token.doc[max(0, token.i - 1) : token.i + 2])
    if zipf(token.text) >= _RARE or is_paired:
        return False
    if token.tag_ == "RB":
        return token.text.endswith("ly") and len(token.doc) > 3
    is_one_of_many = sum(bool(pos_of(other)) for other in token.doc) > 3
    return token.tag_ == "JJ" and is_one_of_many and any(t.tag_[0] in "NJ" for t in following)


def _easier(token: Token) -> Iterator[str]:
    """What could stand for it in its usual sense. Several words fit only at the end."""
    if not (pos := pos_of(token)):
        return
    lemma, following = lemma_of(token, pos), token.doc[token.i + 1 :].text
    is_last = following in ("", "way") and token.lower_ == lemma
    is_bare = not token.i or not token.nbor(-1).tag_.startswith(("JJ", "NN", "VBG"))
    for sense in (sense for sense in senses_of(lemma, pos)[:1] if sense.share >= _USUAL):
        same = (w for w in sense.synset.words() if _is_often(w, pos, sense.synset))
        for meaning in (*_written(sense.synset, lemma, pos).split("; "), *same):
            words = re.sub("^(?:an?|the) ", "", meaning)
            if words.isalpha() and not is_offensive(words, pos, ""):
                yield inflect(words, as_target(token, pos))
            elif is_last and is_bare and " " in words and words != meaning and token.i:
                yield words if token.nbor(-1).tag_ == "DT" else meaning
            elif is_last and pos is Pos.ADJECTIVE and words:
                yield words


def _kinds(synset: Synset) -> Iterator[str]:
    """What is true of a thing, though it says less. Of anything else it would mislead."""
    parents = synset.hypernyms() if _names_a_thing(synset) else []
    for kind in [*parents, *(wider for parent in parents for wider in parent.hypernyms())]:
        names = (w for w in kind.words()[:1] if w.isalpha() and _is_often(w, Pos.NOUN, kind))
        yield from (f"a kind of {name}" for name in names)


def _is_often(word: str, pos: Pos, synset: Synset) -> bool:
    return any(s.synset == synset and s.share >= _OFTEN for s in senses_of(word, pos))


def _written(synset: Synset, word: str, pos: Pos) -> str:
    """Our dictionary may have the sense under another word. No word is explained by itself."""
    meanings = (each for other in synset.words() for each in meanings_of(other, pos))
    found = (each.text for each in meanings if [s.synset for s in each.senses] == [synset])
    parts = next(filter(None, found), "").split("; ")
    return "; ".join(part for part in parts if re.sub("^an? ", "", part) != word)
