"""Which sentences may hold a target, and how the others read as context."""

import re

from cefrlp.corpus.passages import LINK, MATHS
from cefrlp.lexicon.forms import is_word
from cefrlp.records import Pos
from cefrlp.settings import SentenceSettings

_YEAR = r"(?:(?:1[5-9]|20)\d\d[a-z]?\b|n\.d\b\.?|in press)"
_PAGES = r"(?:pp?|para|ch)\. ?\d"
_BRACKETED = re.compile(r" ?(?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])")
# What makes a bracket a citation: "Smith, 2003", "Smith 2003:12", a lone year, a page, a number.
_CITES = re.compile(
    rf"(?:[A-Z][\w’'&-]*[.?!]?|al\.?|[”\")\]]),?[”\"]? [\[(]?{_YEAR}(?! ?(?:[–-] ?\d|BC|CE))"
    rf"|^ ?[(\[]{_YEAR}(?:[)\]]|[,;:/] ?\S| \[)|\b{_PAGES}|\bet al\b|\b[Ii]bid\b|\bn\.d\."
    r"|^ ?\[[\d,– -]+\]$|^ ?\((?:[Cc]redit|[Ss]ource)s?:"
)
_DATE = re.compile(
    r"\b(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|In|Since|By|AD),? \d{4}"
)
_URL = re.compile(
    r"(?:https?://|www\.)[^\s)]*[^\s).,;]"
    r"|(?<![\w@-])[\w@-]+\.(?:com|org|gov|edu|net|io)\b(?:/\S*\w)?",
    re.IGNORECASE,
)
_FORMULA = re.compile(rf"(?:(?<!\w)\w{{1,3}})?{MATHS}(?:\w{{0,2}}{MATHS})*")

# In order: a sentence is counted under the first that it meets.
_DEBRIS = {
    "empty link": re.compile(LINK),
    "maths": re.compile(
        rf"[{MATHS}=<>^±×÷¹²³\u0370-\u03ff\u2070-\u209f\u2190-\u22ff\U0001d400-\U0001d7ff]| \+ "
    ),
    "blank": re.compile(r"__|\.{4,}|-{4,}|—{2,}|[(\[][\s,;.]*[)\]]|“\s*”|\"\""),
    "citation": re.compile(
        rf"\bet al\b|\b[Ii]bid\b|\b{_PAGES}|\b(?:doi|DOI|ISBN)\b|\d ?: ?\d+[–-]\d"
        rf"|\b(?:Retrieved|Accessed)\b|^[\w’'-]+, (?:(?:[A-Z]\. ?)+[,&]|\w+\. {_YEAR})|[a-z][.,][”\"]?\d"
    ),
    "points to a figure": re.compile(
        r"\b(?:Figure|Fig\.|Table|Equation|Example|Exhibit) \d|\b(?:[Pp]art|[Pp]anel) \(\w\)"
    ),
    "stray marks": re.compile(
        r"[_*#|\\{}\[\]~`•©\ue000-\uf8ff\ufffc\ufffd…]|&#?\w+;|â€|Ã[^\w\s]| [.,;:?!](?!\d)|\( | \)"
        r"|[,;:]{2}|(?<![A-Z.]\w)(?<![A-Z])(?<!etc)\.[,;:]|[,;:.]\.|[a-z]{2}[.?!,;][A-Za-z]{2}"
    ),
}
_WHOLE = re.compile(r"[\"“‘']?(?:[A-ZÀ-Þ]|\d{2}\S* [a-z]).*[^\s,;:][.?!][\"”’']{0,2}")
_PAIRS = ("()", "“”")
_WORD = re.compile(r"[A-Za-z]+")
_AUXILIARY = re.compile(
    r"\b(?:is|are|am|can(?:not)?|could|may|might|must|shall|should|would)\b|['’]\w"
)


def without_citations(sentence: str) -> str:
    """The sentence less its bracketed citations, such as "(Smith & Lee, 2003)" and "[12]"."""
    return _BRACKETED.sub(lambda b: "" if _CITES.search(_DATE.sub("", b[0])) else b[0], sentence)


def as_context(sentence: str) -> str:
    """The sentence as a neighbour: a bracket around a link goes, and other holes are named."""
    sentence = _URL.sub(LINK, sentence)
    if LINK in sentence:
        sentence = _BRACKETED.sub(lambda b: "" if LINK in b[0] else b[0], sentence)
    if MATHS in sentence:
        sentence = _FORMULA.sub("[formula]", sentence)
    return sentence.replace(LINK, "[link]").strip()


def fault(sentence: str, settings: SentenceSettings) -> str | None:
    """Why this sentence may not hold a target, or `None` if it may."""
    if _URL.search(sentence):
        return "URL"
    for reason, pattern in _DEBRIS.items():
        if pattern.search(sentence):
            return reason
    if not _is_whole(sentence):
        return "fragment"
    length = sentence.count(" ") + 1
    if not settings.shortest <= length <= settings.longest:
        return "too short" if length < settings.shortest else "too long"
    words = _WORD.findall(sentence)
    lower = [word for word in words if word.islower()]
    if len(lower) < 0.4 * length:
        return "mostly names or numbers"
    if not any(is_word(w.lower(), Pos.VERB) for w in words[:1] + lower):
        return None if _AUXILIARY.search(sentence) else "fragment"
    return None


def _is_whole(sentence: str) -> bool:
    paired = all(sentence.count(left) == sentence.count(right) for left, right in _PAIRS)
    return paired and sentence.count('"') % 2 == 0 and bool(_WHOLE.fullmatch(sentence))
