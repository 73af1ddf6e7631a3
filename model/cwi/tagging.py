"""Hard words in a text, with their levels and simpler substitutes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rich.text import Text

from cefrlp.errors import CefrlpError
from cefrlp.progress import notice, track
from cefrlp.records import Level

from .classifier import Classifier
from .features import easiest_level, plain

_SUBSTITUTES = 3
_CONTEXT = 300  # characters either side, where no sentence ends sooner
_SENTENCE_END = re.compile(r"[.!?]['\"”’)]*\s|\n\s*\n")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True, slots=True, kw_only=True)
class Simpler:
    word: str
    level: Level | None


@dataclass(frozen=True, slots=True, kw_only=True)
class TaggedWord:
    """`word` is `text[start:end]`."""

    word: str
    start: int
    end: int
    probability: float
    level: Level | None
    substitutes: tuple[Simpler, ...] = ()


def tag_text(
    text: str, classifier: Classifier, *, threshold: float | None = None
) -> list[TaggedWord]:
    return [
        TaggedWord(
            word=(word := text[hard.start : hard.end]),
            start=hard.start,
            end=hard.end,
            probability=round(hard.probability, 4),
            level=easiest_level(word),
        )
        for hard in classifier.hard_words(text, threshold=threshold)
    ]


def with_substitutes(
    text: str,
    words: Sequence[TaggedWord],
    classifier: Classifier,
    *,
    max_level: Level | None = None,
    ranker: str | None = None,
) -> list[TaggedWord]:
    """Each word with the substitutes that fit its sentence best, of those that are simpler:
    less likely to be hard, of a lower level than the word, and not above `max_level`."""
    from cefrlp.lexicon.tagging import target_in
    from cefrlp.suggesting import suggest

    offered, notes = [], set()
    for word in track(words, "Suggesting"):
        before, after = _sentence_around(text, word)
        spelled = plain(word.word)
        earlier = re.findall(rf"(?<![\w-]){re.escape(spelled)}(?![\w-])", before.lower())
        written = spelled.capitalize() if word.word.istitle() else spelled
        sentence, occurrence = " ".join(f"{before}{written}{after}".split()), len(earlier) + 1
        try:
            target_in(sentence, spelled, occurrence)
        except CefrlpError:  # to the tagger it is no content word, so it has no substitutes
            offered.append(word)
            continue
        lower = [level for level in Level if level < (word.level or Level.C2)] or [Level.A1]
        highest = min(lower[-1], max_level or Level.C2)
        found = suggest(sentence, spelled, occurrence=occurrence, max_level=highest, ranker=ranker)
        if found.substitutes and found.note and found.note not in notes:
            notes.add(found.note)
            notice(found.note)
        chances = classifier.word_probabilities(other.word for other in found.substitutes)
        simpler = [
            Simpler(word=other.word, level=other.level)
            for other, chance in zip(found.substitutes, chances, strict=True)
            if chance < word.probability
        ]
        offered.append(replace(word, substitutes=tuple(simpler[:_SUBSTITUTES])))
    return offered


def _sentence_around(text: str, word: TaggedWord) -> tuple[str, str]:
    before = _SENTENCE_END.split(text[max(word.start - _CONTEXT, 0) : word.start])[-1]
    after = text[word.end : word.end + _CONTEXT]
    return before, after[: end.end()] if (end := _SENTENCE_END.search(after)) else after


def marked(text: str, words: Sequence[TaggedWord], *, brackets: bool) -> Text:
    """The text with its hard words in colour, or in brackets. Control characters are defused."""
    text = _CONTROLS.sub(" ", text)
    result, position = Text(), 0
    for word in words:
        result.append(text[position : word.start])
        result.append(f"[{word.word}]" if brackets else word.word, style="bold underline red")
        position = word.end
    return result.append(text[position:].rstrip())
