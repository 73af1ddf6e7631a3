"""The lemma of a word. Where a spelling has several ("leaves", "species"), the commonest wins."""

import re
from functools import cache, lru_cache

from cefrlp.english.forms import (
    ENDINGS,
    FORMS,
    ONLY_PLURAL,
    TAGS,
    Form,
    all_forms,
    head_of,
    is_lemma,
    lemmas_of,
    spellings,
)
from cefrlp.english.frequency import zipf
from cefrlp.english.synsets import is_listed, senses, tagged_count
from cefrlp.records import Pos
from cefrlp.resources import fetch

# An ending, and what may have stood in its place.
_UNDONE = (
    ("ies$|ied$|ier$|iest$", "y"),
    ("s$|es$|ed$|ing$|er$|est$", ""),
    ("(?<=e)s$|(?<=e)d$|(?<=e)r$|(?<=e)st$", ""),
    ("ing$", "e"),
    (r"(\w)\1(ed|ing|er|est)$", r"\1"),
    ("ves$", "f"),
    ("(?<=s)es$", "is"),
    ("men$", "man"),
)
# WordNet's own rules, each as an ending and what takes its place, and its file of exceptions.
_MORPHY = {
    Pos.NOUN: ("s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y", "noun.exc"),
    Pos.VERB: ("s: ies:y es:e es: ed:e ed: ing:e ing:", "verb.exc"),
    Pos.ADJECTIVE: ("er: est: er:e est:e", "adj.exc"),
    Pos.ADVERB: ("", "adv.exc"),
}
_NO_PLURAL = ("ss", "us", "is", "ics")


@lru_cache(maxsize=2**16)
def lemma_of_word(word: str, pos: Pos, tag: str = "") -> str:
    """`word` is in lower case. With no Penn tag, it may be any form: "found" gives "find"."""
    form = TAGS[pos].get(tag)
    is_base = _is_known(word, pos)
    if (form is Form.BASE and is_base) or (pos is Pos.NOUN and word in ONLY_PLURAL - {"people"}):
        return word
    if not (others := lemmas_of(word, pos)):
        stems = [w for w in _undone(word, pos) if _is_known(w, pos)]
        others = [w for w in stems if word in all_forms(w, pos)] or stems  # "fetes" is no "fet"
    lemmas = [word] * is_base + others
    if form and pos is not Pos.NOUN:
        lemmas = [w for w in lemmas if word in spellings(w, pos, form)] or others or lemmas
    if lemmas:
        return max(lemmas, key=lambda lemma: _commonness(lemma, pos, is_word=lemma == word))
    prefix, hyphen, last = word.rpartition("-")
    if hyphen:
        return prefix + hyphen + lemma_of_word(last, pos, tag)
    return word if form is Form.BASE else _guessed(word, pos, tagged=form is not None)


def dictionary_form(text: str, pos: Pos) -> str:
    """The lemma of a word or phrase that stands alone. A lemma ("found") or a stranger stays."""
    words = text.lower().split()
    if not words or _stands_alone(" ".join(words), pos):
        return text
    word = words[head := head_of(words, pos)]
    if _stands_alone(word, pos) or not _is_known(lemma := lemma_of_word(word, pos), pos):
        return text
    return " ".join([*words[:head], lemma, *words[head + 1 :]])


def _stands_alone(word: str, pos: Pos) -> bool:
    """WordNet lists "goods" for its own sense, but "larger" only as a form."""
    is_form = pos is not Pos.NOUN and lemmas_of(word, pos)
    return is_lemma(word, pos) or (not is_form and bool(senses(word, pos)))


@lru_cache(maxsize=2**17)
def possible_lemmas(word: str, parts: tuple[Pos, ...] = tuple(Pos)) -> tuple[str, ...]:
    """The word itself, and then all that it may be a form of: "leaves", "leaf", "leave"."""
    return tuple(dict.fromkeys([word, *(w for pos in parts for w in lemmas_of(word, pos))]))


@lru_cache(maxsize=2**16)
def morphy(word: str, pos: Pos) -> tuple[str, ...]:
    """WordNet's base forms of a word, exactly as the scorers of published benchmarks find them."""
    rules = (rule.split(":") for rule in _MORPHY[pos][0].split())
    stems = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
    forms = dict.fromkeys([word, *_exceptions(pos).get(word, stems)])
    return tuple(w for w in forms if " " not in w and is_listed(w.replace("_", " "), pos))


@cache
def _exceptions(pos: Pos) -> dict[str, list[str]]:
    lines = (fetch("wordnet") / _MORPHY[pos][1]).read_text(encoding="utf-8").splitlines()
    return {form: lemmas for form, *lemmas in map(str.split, lines)}


def _is_known(word: str, pos: Pos) -> bool:
    return is_lemma(word, pos) or bool(senses(word, pos))


def _commonness(lemma: str, pos: Pos, *, is_word: bool) -> tuple[int, bool, bool, float]:
    # The spelling's own frequency counts its use as a form of the others, so it says nothing.
    return tagged_count(lemma, pos), bool(senses(lemma, pos)), not is_word, zipf(lemma)


def _undone(word: str, pos: Pos) -> list[str]:
    endings = (*(ENDINGS[form] for form in FORMS[pos]), *["men"] * (pos is Pos.NOUN))
    if not word.endswith(endings) or word.endswith("ss"):
        return []
    stems = (re.sub(ending, stood, word) for ending, stood in _UNDONE)
    return [stem for stem in dict.fromkeys(stems) if stem != word and len(stem) > 1]


def _guessed(word: str, pos: Pos, *, tagged: bool) -> str:
    """For a word in no dictionary: the most frequent stem that would be inflected so."""
    if word.endswith(_NO_PLURAL) and not (tagged and word.endswith("is")):
        return word
    stems = [
        stem
        for stem in _undone(word, pos)
        if any(word in spellings(stem, pos, form) for form in FORMS[pos])
    ]
    return max(stems, key=zipf, default=word)
