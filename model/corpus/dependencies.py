"""Lemmas and dependency-words from a spaCy parse: one rule for training and for ranking."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc, Token

_CONTENT = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV"})


def one_sentence(nlp: Language, words: Sequence[str]) -> Doc:
    """Tokens that the parser may neither split nor take for several sentences."""
    starts: list[bool | int | None] = [index == 0 for index in range(len(words))]
    return Doc(nlp.vocab, words=[word or "_" for word in words], sent_starts=starts)


def lemma_of(token: Token) -> str:
    """The token's entry in a vocabulary."""
    return token.lemma_.lower()


def is_content(token: Token) -> bool:
    """Whether the token is a noun, verb, adjective or adverb."""
    return token.pos_ in _CONTENT


def head_of(token: Token) -> Token | None:
    """The token's head, reached past a preposition or a copula.

    The paper used the Stanford Parser, whose arcs join content words: `sit` to `chair` in
    "sit on a chair", and `blue` to `sky` in "the sky is blue". spaCy's arcs stop at `on` and `is`.
    """
    head = token.head
    if head.i == token.i:
        return None
    if token.dep_ in ("pobj", "pcomp") and head.dep_ in ("prep", "agent", "dative"):
        return head.head
    if token.dep_ in ("acomp", "attr") and head.pos_ == "AUX":
        return next((child for child in head.children if child.dep_ == "nsubj"), None)
    return head


def dependency_words(doc: Doc) -> list[tuple[str, ...]]:
    """For each token, the lemmas of its head and then its dependents, if they are content words."""
    linked: list[list[Token]] = [[] for _ in doc]
    for token in doc:
        if (head := head_of(token)) is not None:
            linked[token.i].insert(0, head)
            linked[head.i].append(token)
    return [tuple(dict.fromkeys(map(lemma_of, filter(is_content, tokens)))) for tokens in linked]
