"""Words that cannot be replaced alone: parts of names, terms, phrasal verbs and set phrases."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from cefrlp.lexicon.wordnet import lemma_names
from cefrlp.records import Pos

if TYPE_CHECKING:
    from spacy.tokens import Token

WORD = re.compile(r"\w+(?:-\w+)*")

_SET_PHRASES = re.compile(
    r"\b(?:for (?:example|instance)"
    r"|as (?:well|a result|follows|opposed to|(?:long|far|soon|much) as)"
    r"|in (?:order|addition|fact|turn|contrast|general|particular|part|short|common|effect|place"
    r"|other words|(?:terms|spite|case|light|favor|front|charge) of|response to|relation to)"
    r"|(?:due|according|prior|owing|thanks|going|supposed|used|next) to|rather than|instead of"
    r"|regardless of|even (?:if|though)|a (?:lot|few|little|bit|great deal|(?:number|couple) of)"
    r"|(?:on|by) (?:the (?:one|other) hand|behalf of|means of|the way|far|average)|of course"
    r"|with (?:respect|regard) to|no (?:longer|matter|doubt)|not only|so far|over time|let[ '’]u?s"
    r"|(?:play|plays|played|playing) an? (?:\w+ )?(?:role|part)|(?:keep|bear) in mind|just as"
    r"|(?:take|takes|took|taken|taking) (?:place|part|advantage|care|into account)|based on)\b",
    re.IGNORECASE,
)
# A word that the sentence defines or mentions is not free to change.
_NAMING = re.compile(
    r"(?:\b(?:called|termed|terms?|word|known as|referred to as)(?: an?| the)? [“\"]?|[“\"])$"
)
_LONGEST = 4
# Two words are one of the book's terms if they stand together this often, and in this share of
# the rarer word's uses.
_TERM_COUNT = 5
_TERM_SHARE = 0.04


class FixedTerms:
    """WordNet's phrases, a list of set phrases, and the terms that these sentences repeat."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self._words, self._pairs = Counter[str](), Counter[str]()
        for sentence in sentences:
            words = WORD.findall(sentence.lower())
            self._words.update(words)
            self._pairs.update(map(" ".join, pairwise(words)))

    def holds(self, token: Token) -> bool:
        text, end = token.doc.text, token.idx + len(token)
        if any(p.start() <= token.idx < p.end() for p in _SET_PHRASES.finditer(text)):
            return True
        if _NAMING.search(text, 0, token.idx) or re.match(r"[/–-]|['’]s\b| \([A-Z]", text[end:]):
            return True
        near = token.doc[max(0, token.i - 1) : token.i + 2]
        compound = any(self._is_term(left, right) for left, right in pairwise(near))
        return compound or _has_particle(token) or _in_wordnet_phrase(token)

    def _is_term(self, left: Token, right: Token) -> bool:
        if not right.tag_.startswith("NN") or not left.tag_.startswith(("NN", "JJ", "VBG", "VBN")):
            return False
        if left.tag_.startswith("NN"):
            return True
        singular, plural = right.lemma_.lower(), f"{right.lemma_.lower()}s"
        heads = {right.lower_, singular, plural}
        together = sum(self._pairs[f"{left.lower_} {head}"] for head in heads)
        rarer = min(self._words[left.lower_], sum(self._words[head] for head in heads))
        return together >= max(_TERM_COUNT, _TERM_SHARE * rarer)


def is_name(token: Token) -> bool:
    """A capital anywhere but at the start, or a first word that runs on into a name."""
    if token.is_lower:
        return False
    opens = not any(other.is_alpha for other in token.doc[: token.i])
    following = token.doc[token.i + 1 : token.i + 2].text
    return not (opens and token.text == token.text.capitalize()) or following[:1].isupper()


def _has_particle(token: Token) -> bool:
    if not token.tag_.startswith("VB"):
        return False
    following = token.doc[token.i + 1 : token.i + 5]
    return next((t.tag_ for t in following if t.tag_.startswith(("RP", "VB"))), "") == "RP"


def _in_wordnet_phrase(token: Token) -> bool:
    doc = token.doc
    for start in range(max(0, token.i - _LONGEST + 1), token.i + 1):
        for end in range(max(start + 2, token.i + 1), min(start + _LONGEST, len(doc)) + 1):
            words = [t.lower_ for t in doc[start:end]]
            spellings = [words, [*words[:-1], doc[end - 1].lemma_.lower()]]
            if doc[start].tag_.startswith("VB"):
                spellings.append([doc[start].lemma_.lower(), *words[1:]])
            if any(" ".join(phrase) in lemma_names(pos) for phrase in spellings for pos in Pos):
                return True
    return False
