"""Puts a candidate in a target's place: inflected, capitalised, and with "a" or "an" mended.

No tagger is used. Where a spelling is two forms ("walked", "put"), the words around it decide.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from cefrlp.lexicon.forms import FORMS, Form, is_lemma, lemmas_of, spellings
from cefrlp.records import Pos, Target

_BEFORE_PARTICIPLE = re.compile(
    r"ha(s|d|ve|ving)|'(ve|d|re|m)|am|is|are|was|were|be(en|ing)?|g[eo]t(s|ting|ten)?"
    r"|bec[oa]m(e|es|ing)|remain(s|ed)?|an?|the|when|if|once|as"
)
_BETWEEN = re.compile(
    r"\w+ly|not|n't|never|also|often|always|already|just|still|then|now|all|both|ever|even|long"
    r"|well|best|better|first|later|sometimes|thus|therefore|since|further|soon|so|too|yet"
)
_PREPOSITION = re.compile("of|in|on|at|to|for|from|by|with|up|out|off|down|over")
_VOWEL_SOUND = re.compile(
    r"(?!eu|ewe|onc?e\b|one-|u[bcfklrstv][aeiou]|uni(?![mn]|de[an])|unani|ukr)[aeiou]"
    r"|hour|heir|honest|hono|x-|8|1[18]\b"
)
_ARTICLE = re.compile(r"(?<![\w'’-])(an?)(\s+[\"“‘(]?)$", re.IGNORECASE)
_ENDINGS = {
    Form.PLURAL: "s",
    Form.THIRD_PERSON: "s",
    Form.GERUND: "ing",
    Form.PAST: "ed",
    Form.PARTICIPLE: "ed",
    Form.COMPARATIVE: "er",
    Form.SUPERLATIVE: "est",
}


@dataclass(frozen=True, slots=True)
class Substitution:
    """A target's sentence with a candidate in place, at `text[start:end]`."""

    text: str
    start: int
    end: int

    @property
    def word(self) -> str:
        return self.text[self.start : self.end]


def inflect(candidate: str, target: Target) -> str:
    """The candidate in the target's form: "give up" for "abandoned" is "gave up" or "given up"."""
    return _inflected(candidate, target.pos, form_of(target))


def substitute(target: Target, candidate: str) -> Substitution:
    word = _cased(inflect(candidate, target), target.word)
    left = target.text[: target.start]
    if found := _ARTICLE.search(left, max(0, len(left) - 8)):
        opens = not any(map(str.isalnum, left[: found.start()]))
        left = left[: found.start()] + _mended(found[1], word, opens) + found[2]
    return Substitution(left + word + target.text[target.end :], len(left), len(left) + len(word))


def substitute_tokens(target: Target, candidate: str) -> tuple[tuple[str, ...], int, int]:
    """The target's Treebank tokens with the candidate in place, and its start and end in them."""
    words = _cased(inflect(candidate, target), target.word).split()
    left, right = list(target.tokens[: target.index]), target.tokens[target.index + 1 :]
    at = len(left) - (2 if left and left[-1] in ("``", "`", "-LRB-") else 1)
    if words and at >= 0 and left[at].lower() in ("a", "an"):
        left[at] = _mended(left[at], words[0], not any(map(str.isalnum, left[:at])))
    return (*left, *words, *right), len(left), len(left) + len(words)


def article_for(word: str) -> str:
    return "an" if _VOWEL_SOUND.match(word.lower()) else "a"


def form_of(target: Target) -> Form:
    forms = _forms_spelled(target.word.lower(), target.lemma.lower(), target.pos)
    if len(forms) > 1 and Form.PARTICIPLE in forms:
        before = (token.lower() for token in reversed(target.tokens[: target.index]))
        auxiliary = next((token for token in before if not _BETWEEN.fullmatch(token)), None)
        passive = target.tokens[target.index + 1 : target.index + 2] == ("by",)
        opens = auxiliary is None and Form.BASE not in forms
        if passive or opens or _BEFORE_PARTICIPLE.fullmatch(auxiliary or ""):
            return Form.PARTICIPLE
    return forms[0]


@lru_cache(maxsize=2**16)
def _forms_spelled(word: str, lemma: str, pos: Pos) -> tuple[Form, ...]:
    forms = (Form.BASE, *FORMS[pos])
    return (
        tuple(form for form in forms if word in spellings(lemma, pos, form))
        or tuple(form for form in FORMS[pos] if word.endswith(_ENDINGS[form]))
        or (Form.BASE,)
    )


@lru_cache(maxsize=2**16)
def _inflected(candidate: str, pos: Pos, form: Form) -> str:
    words = candidate.split()
    if form is Form.BASE or not words:
        return candidate
    graded = form in (Form.COMPARATIVE, Form.SUPERLATIVE)
    if graded and words[0] in ("more", "most", "less", "least"):
        return candidate
    head = _head(words, pos)
    prefix, hyphen, lemma = words[head].rpartition("-")
    spelled = _spelled(lemma, pos, form)
    if graded and (len(words) > 1 or hyphen or not spelled):
        return f"{'more' if form is Form.COMPARATIVE else 'most'} {candidate}"
    words[head] = prefix + hyphen + spelled
    return " ".join(words)


def _head(words: list[str], pos: Pos) -> int:
    """Which word of a phrase inflects: "points of view", "high schools", "fully used up"."""
    if pos is Pos.VERB:
        return int(len(words) > 1 and not is_lemma(words[0], pos) and is_lemma(words[1], pos))
    particles = (n for n, word in enumerate(words) if n and _PREPOSITION.fullmatch(word))
    return next(particles, len(words)) - 1


def _spelled(word: str, pos: Pos, form: Form) -> str:
    lemma = word.lower()
    if not is_lemma(lemma, pos):
        # Benchmarks offer some candidates already inflected.
        if lemmas := lemmas_of(lemma, pos):
            lemma = lemmas[0]
        elif lemma.endswith(_ENDINGS[form]) and not lemma.endswith(("ss", "us", "er")):
            return word
    return _cased(spellings(lemma, pos, form)[0], word[:1])


def _cased(word: str, model: str) -> str:
    if len(model) > 1 and model.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word


def _mended(article: str, word: str, opens_sentence: bool) -> str:
    if article == "A" and not opens_sentence:  # as in "vitamin A helps"
        return article
    return _cased(article_for(word), article)
