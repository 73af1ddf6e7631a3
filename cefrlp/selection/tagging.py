"""Text to targets, with spaCy's tagger. Its parser and name finder are not needed, or loaded."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from cefrlp import limits, treebank
from cefrlp.errors import CefrlpError
from cefrlp.lexicon.forms import is_lemma, lemmas_of
from cefrlp.records import Pos, Target
from cefrlp.resources import load_spacy

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokenizer import Tokenizer
    from spacy.tokens import Doc, Token

_POS = {"NN": Pos.NOUN, "VB": Pos.VERB, "JJ": Pos.ADJECTIVE, "RB": Pos.ADVERB}
_BASE_TAGS = ("NN", "VB", "VBP", "JJ", "RB")
FUNCTION_WORDS = frozenset(
    {"be", "have", "do", "not", "n't", "n’t", "more", "most", "less", "least", "such", "other",
     "own", "same", "as", "so", "too", "there", "here", "then", "else", "no", "yes", "one", "etc",
     "up", "down", "out", "off", "on", "in", "over", "about", "all", "any", "some", "both",
     "either", "neither", "something", "anything", "nothing", "everything", "someone", "anyone",
     "everyone", "somebody", "anybody", "nobody", "everybody", "none", "first", "second", "third"}
)  # fmt: skip


def _tagger() -> Language:
    return load_spacy(exclude=("parser", "ner", "senter"))


@cache
def _tokeniser() -> Tokenizer:
    """spaCy's, but with hyphenated words left whole, as in the Penn Treebank."""
    from spacy.tokenizer import Tokenizer
    from spacy.util import compile_infix_regex

    nlp = _tagger()
    usual: Any = nlp.tokenizer
    infixes = compile_infix_regex([r"\.\.+|…|--+|—", r"(?<=[^\W\d])–(?=[^\W\d])", r"[()\[\]“”]"])
    return Tokenizer(
        nlp.vocab, usual.rules, usual.prefix_search, usual.suffix_search, infixes.finditer
    )


def tag(sentence: str) -> Doc:
    if len(sentence) > limits.SENTENCE_CHARACTERS:
        limit = f"{limits.SENTENCE_CHARACTERS:,} characters"
        raise CefrlpError(f"The sentence is over the limit of {limit}.")
    return _tagger()(_tokeniser()(sentence))


def tokens_of(texts: Iterable[str]) -> tuple[str, ...]:
    """Sentences as one run of Treebank tokens."""
    return tuple(token for text in texts for token in _treebank(_tokeniser()(text)))


def _treebank(doc: Doc) -> tuple[str, ...]:
    return treebank.escape(token.text for token in doc if not token.is_space)


def pos_of(token: Token) -> Pos | None:
    """`None` for a name, an auxiliary, a number or another function word."""
    if token.tag_.startswith("NNP") or not token.text.replace("-", "").isalpha():
        return None
    if token.lower_ in FUNCTION_WORDS or token.lemma_.lower() in FUNCTION_WORDS:
        return None
    return _POS.get(token.tag_[:2])


def lemma_of(token: Token, pos: Pos) -> str:
    """spaCy's lemma, unless the table of word forms knows better."""
    word, guess = token.lower_, token.lemma_.lower()
    if token.tag_ in _BASE_TAGS and is_lemma(word, pos):
        return word
    known = lemmas_of(word, pos)
    return known[0] if known and guess not in known else guess


def as_target(token: Token, pos: Pos, **fields: Any) -> Target:
    return Target(
        id="",
        lemma=lemma_of(token, pos),
        pos=pos,
        tokens=_treebank(token.doc),
        index=sum(not other.is_space for other in token.doc[: token.i]),
        text=token.doc.text,
        start=token.idx,
        end=token.idx + len(token),
        **fields,
    )


def content_words(text: str) -> list[Target]:
    """A target, with no level or candidates, for each content word of a sentence."""
    return [as_target(token, pos) for token in tag(text) if (pos := pos_of(token))]


def target_in(sentence: str, word: str, occurrence: int = 1, *, pos: Pos | None = None) -> Target:
    """The target for a word of a plain sentence, with no level or candidates.

    The word may be given as it is written or as its lemma. `pos` overrules the tagger.
    """
    doc, wanted = tag(sentence), word.strip().lower()
    found = [t for t in doc if t.lower_ == wanted] or [t for t in doc if t.lemma_.lower() == wanted]
    if not found:
        phrase = " Give one word." if re.search(r"\s", wanted) else ""
        raise CefrlpError(f"The sentence does not have the word {word!r}.{phrase}")
    if not 1 <= occurrence <= len(found):
        raise CefrlpError(f"There is no occurrence {occurrence} of {word!r}; it has {len(found)}.")
    token = found[occurrence - 1]
    if not (pos := pos or _POS.get(token.tag_[:2])):
        raise CefrlpError(f"{token.text!r} is not a noun, verb, adjective or adverb here.")
    return as_target(token, pos)
