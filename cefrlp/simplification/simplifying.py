"""The door: a text or a file in, a `Simplified` out."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from cefrlp.candidates.suggest import IN_CONTEXT, Suggester, level_named, one_at_a_time
from cefrlp.english.inflection import substitute
from cefrlp.english.prose import Setting
from cefrlp.english.spelling import is_british, respelled
from cefrlp.errors import CefrlpError
from cefrlp.levels.grader import DEFAULT, load_levels
from cefrlp.levels.hard_words import Word, WordList, hard_words
from cefrlp.records import Level

from .choosing import choose
from .glosses import glosses
from .offers import Offered, weigh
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
        offers = weigh(marks, highest, suggester)
        used = suggester.ranker if any(not mark.stays for mark in marks) else ""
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
            options=tuple(_option(each, british, mark.word) for each in offered[:_OPTIONS]),
            sense=gloss.sense,
            gloss=own.get(mark.word.entry) or respelled(gloss.text, british) or None,
            proposed=_option(chosen, british, mark.word) if chosen else None,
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
        note="" if used in ("", IN_CONTEXT) else f"{_CAUTION} {suggester.note}".strip(),
    )
    return assemble(draft, {}, {})


def _option(offered: Offered, british: bool | None, word: Word) -> Option:
    return Option(
        word=respelled(substitute(word.target, offered.lemma).word, british, word.pos),
        lemma=respelled(offered.lemma, british, word.pos),
        level=offered.level,
        chance=round(offered.chance, 4),
    )
