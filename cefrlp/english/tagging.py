"""Text to targets, with spaCy's tagger. Its other parts are not needed, or loaded."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from cefrlp import treebank
from cefrlp.english import grammar
from cefrlp.english.forms import SAME_IN_PLURAL, TAGS, Form, head_of
from cefrlp.english.frequency import zipf
from cefrlp.english.lemmas import lemma_of_word, possible_lemmas
from cefrlp.english.wordnet import has, pos_share, tagged_count
from cefrlp.errors import CefrlpError
from cefrlp.language import check_length, nth
from cefrlp.records import Pos, Target
from cefrlp.resources import load_spacy

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokenizer import Tokenizer
    from spacy.tokens import Doc, Span, Token

_POS = {"NN": Pos.NOUN, "VB": Pos.VERB, "JJ": Pos.ADJECTIVE, "RB": Pos.ADVERB}
_FINITE_TAGS = ("VBD", "VBP", "VBZ", "MD")
_AUXILIARIES = {
    **dict.fromkeys(("am", "are", "'m", "'re", "'s"), "be"),
    **dict.fromkeys(("'ve", "'d"), "have"),
}
_DOUBT = 2  # divides the tagger's scores, which are too sure
_UNLISTED = 0.003  # the weight of a part of speech that WordNet does not give a word
_KNOWN = 5.1  # on the Zipf scale
_MOST_BETWEEN = 4  # words between a verb and its particle
FUNCTION_WORDS = frozenset(
    {"be", "have", "do", "not", "n't", "n’t", "more", "most", "less", "least", "such", "other",
     "own", "same", "as", "so", "too", "there", "here", "then", "else", "no", "yes", "one", "etc",
     "up", "down", "out", "off", "on", "in", "over", "about", "all", "any", "some", "both",
     "either", "neither", "something", "anything", "nothing", "everything", "someone", "anyone",
     "everyone", "somebody", "anybody", "nobody", "everybody", "none", "first", "second", "third"}
)  # fmt: skip


def _tagger() -> Language:
    return load_spacy(exclude=("parser", "ner", "senter", "attribute_ruler", "lemmatizer"))


@cache
def _tokeniser() -> Tokenizer:
    """spaCy's, but with hyphenated words left whole, as in the Penn Treebank."""
    nlp = _tagger()  # which imports spaCy in the quickest way
    from spacy.tokenizer import Tokenizer
    from spacy.util import compile_infix_regex

    usual: Any = nlp.tokenizer
    infixes = compile_infix_regex([r"\.\.+|…|--+|—", r"(?<=[^\W\d])–(?=[^\W\d])", r"[()\[\]“”]"])
    return Tokenizer(
        nlp.vocab, usual.rules, usual.prefix_search, usual.suffix_search, infixes.finditer
    )


def tag(sentence: str) -> Doc:
    return tag_all([sentence])[0]


def tag_all(sentences: Sequence[str]) -> list[Doc]:
    """A few together take half the time."""
    for sentence in sentences:
        check_length(sentence)
    docs = list(_tagger().pipe(map(_tokeniser(), sentences), batch_size=16))
    for token in chain.from_iterable(docs):
        if token.is_space:
            token.tag_ = "_SP"
        token.lemma_ = _lemma(token.lower_, token.tag_)
    return docs


@lru_cache(maxsize=2**16)
def _lemma(word: str, tag: str) -> str:
    if tag.startswith("NNP") or not (pos := _POS.get(tag[:2])):
        return word
    auxiliary = _AUXILIARIES.get(word.replace("’", "'")) if pos is Pos.VERB else None
    return auxiliary or lemma_of_word(word, pos, tag)


def retagged(doc: Doc) -> Doc:
    """With the tagger's chances weighed by what each word can be: it takes "damp" for a verb.

    This mends a quarter of its slips in the content words of the Universal Dependencies dev sets.
    """
    tagger: Any = _tagger().get_pipe("tagger")
    parts = [None if "NNP" in label else _POS.get(label[:2]) for label in tagger.labels]
    for token, scores in zip(doc, tagger.model.predict([doc])[0], strict=True):
        if token.is_lower and (own := pos_of(token)) and (priors := _priors(token.lower_)):
            odds = np.exp(scores / _DOUBT) * [priors.get(pos, 0) for pos in parts]
            if parts[best := odds.argmax()] is not own:
                token.tag_ = tagger.labels[best]
    return doc


@lru_cache(maxsize=2**14)
def _priors(word: str) -> dict[Pos | None, float]:
    """Empty for a very common word, which the tagger knows, and for one that WordNet lacks."""
    counts = {
        pos: max(tagged_count(lemma, pos) for lemma in lemmas)
        for pos in Pos
        if (lemmas := [each for each in possible_lemmas(word, (pos,)) if has(each, pos)])
    }
    if not counts or zipf(word) > _KNOWN:
        return {}
    power = 0 if word.endswith(("ed", "ing")) else 0.5  # a verb's count is of all its forms
    return {pos: (counts[pos] + 1) ** power if pos in counts else _UNLISTED for pos in Pos}


def tokens_of(texts: Iterable[str]) -> tuple[str, ...]:
    """Sentences as one run of Treebank tokens."""
    return tuple(token for text in texts for token in _treebank(_tokeniser()(text)))


@lru_cache(maxsize=64)
def text_of(doc: Doc) -> str:
    """spaCy joins its tokens anew whenever it is asked."""
    return doc.text


@lru_cache(maxsize=64)
def _treebank(doc: Doc) -> tuple[str, ...]:
    return treebank.escape(token.text for token in doc if not token.is_space)


def pos_of(token: Token) -> Pos | None:
    """`None` for a name, an auxiliary, a number or another function word."""
    if token.tag_.startswith("NNP") or not token.text.replace("-", "").isalpha():
        return None
    if token.lower_ in FUNCTION_WORDS or token.lemma_ in FUNCTION_WORDS:
        return None
    return _POS.get(token.tag_[:2])


def lemma_of(token: Token, pos: Pos) -> str:
    return lemma_of_word(token.lower_, pos, token.tag_)


def as_target(token: Token, pos: Pos, *, length: int = 1, **fields: Any) -> Target:
    """The target of `length` tokens from this one. A phrase has the tag of its head word."""
    doc = token.doc
    span = doc[token.i : token.i + length]
    parts = [part for part in span if not part.is_space]
    head = parts[head_of([part.lower_ for part in parts], pos)]
    target = Target(
        id="",
        lemma=" ".join(lemma_of(part, pos) if part.i == head.i else part.lower_ for part in parts),
        pos=pos,
        tokens=_treebank(doc),
        index=sum(not other.is_space for other in doc[: token.i]),
        length=len(parts),
        text=text_of(doc),
        start=span.start_char,
        end=span.end_char,
        **fields,
    )
    return _with_tag(target, _mended_tag(target, head))


def _mended_tag(target: Target, head: Token) -> str:
    """The tagger's tag, unless the words around plainly ask for another."""
    if target.pos is Pos.NOUN and (head.lower_ in SAME_IN_PLURAL or head.lower_.endswith("ics")):
        if asked := grammar.number_asked(target):
            return "NNS" if asked is Form.PLURAL else "NN"
    elif head.tag_ == "VBD" and (grammar.follows_auxiliary(target) or grammar.shares_have(target)):
        return "VBN"
    elif head.tag_ == "VBN" and (grammar.follows_subject(target) or _is_only_verb(head)):
        return "VBD"
    return head.tag_


def _is_only_verb(token: Token) -> bool:
    """Whether a whole sentence has no other verb for the noun before it: "Rents increased"."""
    doc = token.doc
    if not token.i or not doc[token.i - 1].tag_.startswith("NN") or doc[-1].text != ".":
        return False
    return not any(other.tag_ in _FINITE_TAGS for other in doc)


def _with_tag(target: Target, tag: str) -> Target:
    """With this tag if the spelling allows it, and else with the one that the context suggests."""
    tags, possible = TAGS[target.pos], grammar.possible_forms(target)
    plural_lemma = tag == "NNS" and target.word.lower() == target.lemma  # as "goods" is
    if not plural_lemma and tags.get(tag) not in possible:
        form = grammar.form_by_context(target)
        tag = next(tag for tag in tags if tags[tag] is form)
    return replace(target, tag=tag)


def readings(target: Target) -> list[Target]:
    """The target as each other part of speech that WordNet has it as, the likeliest first."""
    words, found = target.word.lower().split(), []
    for pos in (pos for pos in Pos if pos is not target.pos):
        head = head_of(words, pos)
        lemma = " ".join([*words[:head], lemma_of_word(words[head], pos), *words[head + 1 :]])
        if pos_share(lemma, pos):
            found.append(_with_tag(replace(target, lemma=lemma, pos=pos), ""))
    return sorted(found, key=lambda reading: -tagged_count(reading.lemma, reading.pos))


def target_in(
    sentence: str, word: str, occurrence: int | None = 1, *, pos: Pos | None = None
) -> Target:
    """The target for a word or phrase of a plain sentence, with no level or candidates.

    It may be given as it is written or as its lemma. `pos` overrules the tagger. With `occurrence`
    as `None`, it must be there only once.
    """
    doc = tag(sentence)
    wanted = [_plain(t) for t in _tokeniser()(word) if not t.is_space]
    if not (found := _spans(doc, wanted, as_lemma=False) or _spans(doc, wanted, as_lemma=True)):
        raise CefrlpError(_why_absent(doc, wanted, word))
    span = found[nth(len(found), occurrence, word)]
    if not (pos := pos or pos_of_span(span)):
        raise CefrlpError(f"{span.text!r} is not a noun, verb, adjective or adverb here.")
    return as_target(span[0], pos, length=len(span))


def _plain(token: Token) -> str:
    return token.lower_.replace("’", "'")


def _is_form_of(token: Token, lemma: str) -> bool:
    pos = _POS.get(token.tag_[:2])
    return lemma in (_plain(token), token.lemma_, pos and lemma_of(token, pos))


def _spans(doc: Doc, wanted: list[str], *, as_lemma: bool) -> list[Span]:
    tokens = [token for token in doc if not token.is_space]
    runs = (tokens[n : n + len(wanted)] for n in range(len(tokens) - len(wanted) + 1))
    return [
        doc[run[0].i : run[-1].i + 1]
        for run in runs
        if run
        and all(
            _is_form_of(token, word) if as_lemma else _plain(token) == word
            for token, word in zip(run, wanted, strict=True)
        )
    ]


def _why_absent(doc: Doc, wanted: list[str], word: str) -> str:
    for token in doc if len(wanted) == 2 else ():
        following = doc[token.i + 2 : token.i + 2 + _MOST_BETWEEN]
        if _is_form_of(token, wanted[0]) and (
            end := [t for t in following if t.lower_ == wanted[1]]
        ):
            return (
                f"{word!r} is split in the sentence ({doc[token.i : end[0].i + 1].text!r}), and a "
                "target's words must stand together. Reword the sentence, or give one word."
            )
    return f"The sentence does not have the word {word!r}."


def pos_of_span(span: Span) -> Pos | None:
    """A phrase goes by WordNet, and else by its first word if that is a verb, or by its last."""
    tagged = [_POS.get(token.tag_[:2]) for token in span if not token.is_space]
    if len(tagged) == 1:
        return tagged[0]
    if tagged[0] is Pos.VERB and span[0].tag_ not in ("VBG", "VBN"):
        return Pos.VERB
    known = [pos for pos in Pos if pos_share(as_target(span[0], pos, length=len(span)).lemma, pos)]
    if span[0].tag_ in ("IN", "TO"):  # as in "at once"
        return Pos.ADVERB if Pos.ADVERB in known or not known else known[0]
    last = tagged[head_of([token.lower_ for token in span if not token.is_space], Pos.NOUN)]
    guesses = [pos for pos in (last, *tagged) if pos]
    return next(iter([pos for pos in guesses if pos in known] or known or guesses), None)
