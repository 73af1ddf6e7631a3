"""The records that every stage shares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from cefrlp import treebank

if TYPE_CHECKING:
    import pandas as pd

CURATOR = "curator"  # the origin of a candidate that the curator gave
POOLED = "pooled: "  # begins the origin of one that systems gave, whose names follow
UNASKED = -1  # in a matrix of labels, where there is none


class Label(IntEnum):
    """One annotator's answer to "can this candidate replace the target here?"."""

    NOT_POSSIBLE = 0
    MAYBE = 1
    SURE = 2

    @property
    def text(self) -> str:
        return self.name.lower().replace("_", " ")


class Level(StrEnum):
    """A CEFR level. Levels compare in order of difficulty."""

    A1 = "A1"
    A2 = "A2"
    B1 = "B1"
    B2 = "B2"
    C1 = "C1"
    C2 = "C2"


class LevelSource(StrEnum):
    """Who gave a level: one of two published lists, the curator, or a model that estimated it."""

    CEFR_J = "cefr-j"
    OCTANOVE = "octanove"
    OWN = "own"
    ESTIMATE = "estimate"


class SenseSource(StrEnum):
    """What gave a sense: a model that read the sentence, WordNet's order, or the curator."""

    MODEL = "model"
    COMMONEST = "commonest"
    OWN = "own"


class Pos(StrEnum):
    """A content word's part of speech, in CEFR-LP's letters."""

    NOUN = "n"
    VERB = "v"
    ADJECTIVE = "j"
    ADVERB = "r"

    @classmethod
    def _missing_(cls, value: object) -> Pos | None:
        return NO_POS if value == "" else None


# Where no tagger gives a part of speech, and the curator gave none. It is not one of the four.
NO_POS = str.__new__(Pos, "")
NO_POS._name_, NO_POS._value_ = "WORD", ""


class Design(StrEnum):
    """Who is asked what. Under screening, later places skip what the first two both rejected."""

    PAPER = "paper"
    SCREENED = "screened"


class AnnotatorKind(StrEnum):
    """Who gave a label. A release with any but people says so."""

    PERSON = "person"
    MODEL = "model"
    SIMULATED = "simulated"


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """The book, and the module in it, that a sentence came from."""

    book: str
    title: str = ""
    module: str = ""
    licence: str = ""  # such as "CC BY 4.0"; empty when unknown
    url: str = ""
    credit: str = ""


@dataclass(frozen=True, slots=True, order=True)
class UsedResource:
    """What a study drew on, as a release's manifest records it."""

    role: str  # "tagger", "thesaurus", "levels", "levels (estimated)" or "release"
    name: str
    version: str  # or checksum
    licence: str = ""
    credit: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class PooledSystem:
    """A system whose `top` answers for each target were judged for a release."""

    name: str
    spec: str = ""  # how a generator was asked for, without folders; empty for a file
    version: str = ""  # a generator's own, or the start of a file's checksum
    top: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Sentence:
    """A sentence that may hold targets, with its neighbours in reading order."""

    text: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    source: Source
    id: int | None = None  # set once stored


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """A synonym offered for a target.

    `labels` are the kept annotators', in the same order throughout an annotation set, and `weight`
    is their sum. A label that screening did not ask for is `None`, and the candidate is `settled`.
    A curator's `override` and Dawid and Skene's `expected_weight` stand beside the weight and do
    not change it. `chance` is how likely the generator thought that people would accept the word.
    `set` is given only for a candidate that was judged in another set than its target.
    `shown` is the form in which annotators saw it, such as "gave up", once it has been asked.
    `added_in` is the version of a release that first had it, unless that was its first version.
    """

    word: str
    level: Level | None = None
    origin: str = ""
    weight: float | None = None
    labels: tuple[Label | None, ...] = ()
    override: int | None = None
    level_source: LevelSource | None = None
    chance: float | None = None
    settled: bool = False
    expected_weight: float | None = field(default=None, compare=False)
    set: str | None = None
    shown: str | None = field(default=None, compare=False)
    added_in: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class VotedCandidate(Candidate):
    """A candidate of Swords, whose weight is the share of its `votes` that accepted it."""

    votes: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    """One occurrence of a word or phrase: `length` tokens from `index`, or `text[start:end]`.

    Tokens are in Penn Treebank style; `words` has them plain. `before` and `after` hold the
    neighbouring sentences as text, and `before_tokens` and `after_tokens` the same as tokens.
    `tag` is the Penn tag that substitutes are inflected to, or empty where no tagger has read it.

    `sense` is a WordNet 3.0 sense key, and `sense_level` the estimated level of the word in that
    sense. Targets with the same `group` have one lemma in different senses, and one list.
    """

    id: str
    lemma: str
    pos: Pos
    tokens: tuple[str, ...]
    index: int
    text: str
    start: int
    end: int
    level: Level | None = None
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    before_tokens: tuple[str, ...] = ()
    after_tokens: tuple[str, ...] = ()
    source: Source | None = None
    set: str | None = None
    candidates: tuple[Candidate, ...] = ()
    language: str = "en"  # a BCP 47 tag
    length: int = 1
    tag: str = ""
    level_source: LevelSource | None = None
    split: str | None = field(default=None, compare=False)  # a release's train, dev or test
    sense: str | None = None
    sense_level: Level | None = None
    sense_confidence: float | None = None
    sense_source: SenseSource | None = None
    group: str | None = None

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], index: int, **fields: Any) -> Target:
        """A target whose text and offsets are rebuilt from its tokens."""
        text, spans = treebank.detokenise(tokens)
        start, end = spans[index][0], spans[index + fields.get("length", 1) - 1][1]
        return cls(tokens=tuple(tokens), index=index, text=text, start=start, end=end, **fields)

    @property
    def word(self) -> str:
        """The target as it is written in the sentence."""
        return self.text[self.start : self.end]

    @property
    def words(self) -> tuple[str, ...]:
        return treebank.unescape(self.tokens)

    def without_weights(self) -> Target:
        """The target as a ranker may see it."""
        bare = (_bare(c.word, c.level, c.origin, c.level_source) for c in self.candidates)
        return replace(self, candidates=tuple(bare))


@lru_cache(maxsize=2**16)
def _bare(word: str, level: Level | None, origin: str, source: LevelSource | None) -> Candidate:
    """Shared, since a lemma's targets have much the same candidates."""
    return Candidate(word=word, level=level, origin=origin, level_source=source)


@dataclass(frozen=True, slots=True, kw_only=True)
class PooledTarget(Target):
    """A target whose gold may hold a nameless entry, as LS-CIC's target 7611 does.

    No system can rank that entry, yet the reference scorer counts it in the ideal ranking.
    """

    unranked_weight: float = 0.0


def unranked_weight(target: Target) -> float:
    return target.unranked_weight if isinstance(target, PooledTarget) else 0.0


def is_scorable(target: Target) -> bool:
    return any(candidate.weight for candidate in target.candidates)


@dataclass(frozen=True, slots=True, kw_only=True)
class Dataset:
    """Targets with weighted candidates, from a release or a published benchmark."""

    name: str
    targets: tuple[Target, ...]
    checksum: str = ""  # of the data as read, whatever it was packed in
    protocol: str = "all candidates"
    annotator_kinds: tuple[AnnotatorKind, ...] = (AnnotatorKind.PERSON,)
    partial: bool = False  # a split or a sample
    format: str = "release"  # which decides how free substitutes are scored
    design: Design = Design.PAPER
    chosen_by: tuple[str, ...] = ()  # the rankers that helped to choose the candidates
    version: str = ""  # of a release, such as "1.1". Its versions share target ids and splits
    withdrawn: tuple[str, ...] = ()  # the ids of targets that only earlier versions have
    pooled: tuple[PooledSystem, ...] = ()

    @property
    def language(self) -> str:
        """That of its targets, or `mul` where they have several."""
        found = {target.language for target in self.targets} or {"en"}
        return found.pop() if len(found) == 1 else "mul"

    def __len__(self) -> int:
        return len(self.targets)

    def __iter__(self) -> Iterator[Target]:
        return iter(self.targets)

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {len(self):,} targets>"

    def to_frame(self) -> pd.DataFrame:
        """A row for each candidate."""
        import pandas as pd

        return pd.DataFrame(
            {
                "target": t.id,
                "set": t.set,
                "lemma": t.lemma,
                "pos": t.pos.value,
                "level": t.level and t.level.value,
                "sentence": t.text,
                "start": t.start,
                "end": t.end,
                "candidate": c.word,
                "candidate_level": c.level and c.level.value,
                "weight": c.weight,
                "override": c.override,
                "labels": [None if label is None else int(label) for label in c.labels],
                "level_source": t.level_source and t.level_source.value,
                "candidate_level_source": c.level_source and c.level_source.value,
            }
            for t in self.targets
            for c in t.candidates
        )
