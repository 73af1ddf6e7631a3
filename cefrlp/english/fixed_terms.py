"""Words that cannot be replaced alone: parts of names, terms, phrasal verbs and set phrases."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from cefrlp.english import wordnet
from cefrlp.english.forms import all_forms
from cefrlp.english.frequency import zipf
from cefrlp.english.tagging import text_of
from cefrlp.records import Pos, Sentence, Target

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
    r"|(?:take|takes|took|taken|taking) (?:place|part|advantage|care|into account)|based on"
    r"|(?:best|better|well) (?:known|understood|suited))\b",
    re.IGNORECASE,
)
# A word that the sentence defines or mentions is not free to change.
_NAMING = re.compile(
    r"(?:\b(?:called|termed|terms?|word|known as|referred to as)(?: an?| the)? [“\"]?|[“\"])$"
)
_LONGEST = 4
# Two words are one of the book's terms if they stand together this often, and in this share of
# the rarer word's uses.
_TERM_COUNT = 3
_TERM_SHARE = 0.04
# A word is bound to the preposition that follows it this often, and in this share of its uses.
_BOUND_COUNT = 5
_BOUND_SHARE = 0.6
# A noun is one of a book's technical terms if the book uses it this often, and this many times as
# often as English at large does.
_KEY_COUNT = 12
_KEY_RATIO = 25
_PREPOSITIONS = ("of", "on", "upon", "to", "for", "with", "from", "in", "into", "as", "at", "about")
# For texts that are too short to show it. Without its preposition, each is another word or none.
_BOUND = re.compile(
    r"(consist|compose|comprise|dispose|deprive|conceive|approve|accuse) of|(account|call|care) for"
    r"|(depend|rely|focus|insist|concentrate|base|count|draw|embark|hinge) (up)?on|(deal|cope"
    r"|comply|associate|interfere|coincide) with|(refer|lead|belong|amount|adhere|attribute|tend"
    r"|contribute|pertain|resort|relate|subject|prone|able|likely|bind) to|(result|engage"
    r"|participate|specialize) in|(result|stem|derive|range|refrain) from|(know|serve|act) as"
)
# Words for the kinds of thing that have one name each.
_NAMED_KINDS = ("noun.animal", "noun.body", "noun.plant", "noun.substance", "noun.food")
_CONCRETE = ("noun.artifact", "noun.object", "noun.person")
_SUBJECTS = ("ism", "ology", "osis")
_NUMBER_OR_SYMBOL = re.compile(
    r"second|third|(four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th|[^aeiouy]+"
)
_ARTICLES = ("a", "an", "the")
# Another unit is another amount, however well it fits the sentence.
_UNIT = re.compile(
    r"second|minute|hour|day|week|month|year|decade|century|millennium|percent|dollar|cent|inch"
    r"|mile|acre|pound|ton|ounce|gallon|(kilo|centi|milli)?(meter|gram|liter)"
)
_DEFINITION = re.compile(
    r" \((?:[A-Z]|(?:an?|the) )|(?: \w+)? (?:is when|is one (?!of)|refers to|is defined as)"
)
_PART_OF_A_PERIOD = re.compile(
    r"(earl|late|mid)\w* (\d|to mid|\w+(teenth|tieth|ties)\b|(adult|child)hood)", re.IGNORECASE
)


class FixedTerms:
    """WordNet's phrases, a list of set phrases, and the terms that these sentences repeat."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._words, self._pairs = Counter[str](), Counter[str]()
        self._books: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            words = WORD.findall(sentence.text.lower())
            self._books[sentence.source.book].update(words)
            self._pairs.update(map(" ".join, pairwise(words)))
        for counts in self._books.values():
            self._words.update(counts)
        self._lengths = {book: counts.total() for book, counts in self._books.items()}

    def binds(self, token: Token) -> bool:
        """Whether the word is part of a set phrase, or is itself what the sentence speaks of."""
        text, end = text_of(token.doc), token.idx + len(token)
        if any(p.start() <= token.idx < p.end() for p in _SET_PHRASES.finditer(text)):
            return True
        if _NAMING.search(text, 0, token.idx) or re.match(r"[/–-]|['’]s\b", text[end:]):
            return True
        is_defined = bool(_DEFINITION.match(text, end))
        return is_defined or _has_particle(token) or _in_wordnet_phrase(token)

    def holds(self, token: Token) -> bool:
        """Whether it is bound so, or more loosely: in a compound, a date or to a preposition."""
        near = token.doc[max(0, token.i - 1) : token.i + 2]
        if self.binds(token) or any(self._is_term(left, right) for left, right in pairwise(near)):
            return True
        dated = _PART_OF_A_PERIOD.match(text_of(token.doc), token.idx)
        if dated or _stands_for_a_noun(token) or _makes_a_preposition(token):
            return True
        return self._needs_its_preposition(token)

    def is_technical(self, target: Target) -> bool:
        """Whether it names a thing of one subject, which has no other name there."""
        lemma, pos = target.lemma, target.pos
        fields = wordnet.entry(lemma, pos).fields
        # An adjective such as "neural" says what a thing belongs to, not what it is like.
        if sum(fields.get(name, 0) for name in (*_NAMED_KINDS, "adj.pert")) > 0.6:
            return True
        if wordnet.topic_share(lemma, pos) > 0.6 or (pos is Pos.NOUN and _UNIT.fullmatch(lemma)):
            return True
        if pos is not Pos.NOUN or not target.source:
            return False
        book, forms = target.source.book, all_forms(lemma, pos)
        used = sum(self._books[book][form] for form in forms)
        usual = self._lengths[book] * sum(10 ** (zipf(form) - 9) for form in forms)
        return used >= max(_KEY_COUNT, _KEY_RATIO * usual)

    def _needs_its_preposition(self, token: Token) -> bool:
        following = token.doc[token.i + 1 : token.i + 2].text.lower()
        if following not in _PREPOSITIONS or not token.tag_.startswith(("VB", "JJ")):
            return False
        together = self._pairs[f"{token.lower_} {following}"]
        usual = together >= max(_BOUND_COUNT, _BOUND_SHARE * self._words[token.lower_])
        return usual or bool(_BOUND.fullmatch(f"{token.lemma_} {following}"))

    def _is_term(self, left: Token, right: Token) -> bool:
        if not left.tag_.startswith(("NN", "JJ", "VBG", "VBN")):
            return False
        if left.tag_.startswith("NN") and right.tag_.startswith("NN"):
            return True
        # Two adjectives may open a longer term, as in "major depressive disorder".
        if not (right.tag_.startswith("NN") or left.tag_ == right.tag_ == "JJ"):
            return False
        heads = {right.lower_, *all_forms(right.lemma_, Pos.NOUN)}
        together = sum(self._pairs[f"{left.lower_} {head}"] for head in heads)
        rarer = min(self._words[left.lower_], sum(self._words[head] for head in heads))
        return together >= max(_TERM_COUNT, _TERM_SHARE * rarer)


def has_one_name(lemma: str, pos: Pos) -> bool:
    """As "steamboat", "socialism" and "fourth" do. What is near such a word is another thing."""
    if _NUMBER_OR_SYMBOL.fullmatch(lemma):
        return True
    senses = wordnet.entry(lemma, pos).senses
    is_thing = lemma.endswith(_SUBJECTS) or all(sense.lexname() in _CONCRETE for sense in senses)
    names = {word for sense in senses for word in sense.words() if " " not in word}
    return is_thing and names == {lemma}


def is_used_as_an_adjective(token: Token) -> bool:
    """As in "a united party", where the tagger sees a verb, and a verb's synonyms would not do."""
    if token.tag_ not in ("VBN", "VBG", "VBD"):
        return False
    before = next((t for t in reversed(token.doc[: token.i]) if not t.tag_.startswith("RB")), None)
    opened = before is not None and (before.tag_ in ("JJ", "PRP$") or before.lower_ in _ARTICLES)
    return opened and any(t.tag_.startswith(("NN", "JJ")) for t in token.doc[token.i + 1 :][:1])


def is_name(token: Token) -> bool:
    """A capital anywhere but at the start, or a first word that runs on into a name."""
    if token.is_lower:
        return False
    opens = not any(other.is_alpha for other in token.doc[: token.i])
    following = token.doc[token.i + 1 : token.i + 2].text
    return not (opens and token.text == token.text.capitalize()) or following[:1].isupper()


def _stands_for_a_noun(token: Token) -> bool:
    """As in "the poor" and "the worst off"."""
    if not token.tag_.startswith(("JJ", "RBS")) or not token.i:
        return False
    following = token.doc[token.i + 1 : token.i + 2]
    if following.text == "off":
        return True
    goes_on = any(t.tag_.startswith(("NN", "JJ", "CD", "VBG", "VBN", "CC", ",")) for t in following)
    return token.nbor(-1).lower_ == "the" and not goes_on


def _makes_a_preposition(token: Token) -> bool:
    """As the bare noun does in "in conjunction with" and "by virtue of"."""
    if token.tag_ != "NN" or not 0 < token.i < len(token.doc) - 1:
        return False
    before, after = token.nbor(-1).lower_, token.nbor(1).lower_
    return before in ("in", "on", "by", "at") and after in ("with", "of", "to", "for")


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
            spellings = [words, [*words[:-1], doc[end - 1].lemma_]]
            if doc[start].tag_.startswith("VB"):
                spellings.append([doc[start].lemma_, *words[1:]])
            if any(wordnet.pos_share(" ".join(phrase), pos) for phrase in spellings for pos in Pos):
                return True
    return False
