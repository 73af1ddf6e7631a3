"""The door: a text or a file in, a `Simplified` out."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from cefrlp.candidates.suggest import IN_CONTEXT, Substitute, Suggester, level_named, one_at_a_time
from cefrlp.english.prose import Setting
from cefrlp.english.spelling import is_british, respelled
from cefrlp.errors import CefrlpError
from cefrlp.levels.grader import DEFAULT, load_levels
from cefrlp.levels.hard_words import WordList, hard_words
from cefrlp.records import Level, Pos

from .choosing import chance_of, choose, weigh
from .glosses import glosses
from .simplified import Draft, Option, Simplified, Weighed, assemble
from .staying import Mark, Reason, marks_of
from .texts import read_document, read_glossary
from .trust import threshold_for

_OPTIONS = 5
_CAUTION = "Without the encoder, only the safest words are replaced, so check each one."


def simplify(
    text: str | Path,
    max_level: Level | str = Level.B1,
    *,
    keep: Iterable[str] = (),
    glossary: Mapping[str, str] | str | Path | None = None,
    change_quotations: bool = False,
    threshold: float | None = None,
    ranker: str | None = None,
    levels: str | Path | None = None,
    device: str | None = None,
) -> Simplified:
    """A text, or a file's, with each word above `max_level` replaced where that is safe.

    A word is replaced if the chance that its substitute is right reaches `threshold`. Words and
    phrases in `keep` stay, as do quotations and the text's own terms. Those in `glossary`, a
    mapping or a file, stay and get your gloss. The other arguments are `suggest`'s.

    >>> simplify("They purchased a house.", "A2").text
    'They bought a house.'
    """
    if threshold is not None and not 0 <= threshold <= 1:
        raise CefrlpError(f"The threshold is {threshold}; it must be from 0 to 1.")
    highest, graded = level_named(max_level), load_levels(str(levels or DEFAULT))
    own = read_glossary(Path(glossary)) if isinstance(glossary, str | Path) else glossary or {}
    document = read_document(text)
    prose, suggester = document.prose, Suggester(ranker=ranker, levels=levels, device=device)
    kept = WordList([keep] if isinstance(keep, str) else keep)
    with one_at_a_time:
        marked = hard_words(
            prose, highest, graded, read_senses=suggester.senses, always=WordList(own)
        )
        marks = marks_of(marked, prose, kept, [Setting.QUOTATION] * change_quotations)
        offers, used, why = weigh(marks, highest, suggester)
        explained = glosses(marked.words, offers, highest, graded)
    least = threshold_for(used) if threshold is None else threshold
    british = is_british(" ".join(sentence.text for sentence in prose.sentences()))
    choices = choose(marks, offers, least)
    for n, mark in enumerate(marks):
        if mark.whole and not choices[n]:
            marks[n], offers[n] = Mark(word=mark.whole, stays=Reason.PHRASE), ()
    words = [
        Weighed(
            mark=mark,
            options=tuple(_option(each, british, mark.word.pos) for each in offered[:_OPTIONS]),
            sense=gloss.sense,
            gloss=own.get(mark.word.entry) or respelled(gloss.text, british) or None,
            proposed=_option(chosen, british, mark.word.pos) if chosen else None,
        )
        for mark, offered, gloss, chosen in zip(marks, offers, explained, choices, strict=True)
    ]
    draft = Draft(
        document=document,
        british=british,
        max_level=highest,
        words=words,
        profile=marked.profile,
        running=marked.running,
        levels=graded,
        ranker=used,
        threshold=least,
        note="" if used in ("", IN_CONTEXT) else f"{_CAUTION} {why}".strip(),
    )
    return assemble(draft, {}, {})


def _option(found: Substitute, british: bool | None, pos: Pos) -> Option:
    word, lemma = (respelled(each, british, pos) for each in (found.word, found.lemma))
    level = found.sense_level or found.level
    return Option(word=word, lemma=lemma, level=level, chance=round(chance_of(found), 4))
