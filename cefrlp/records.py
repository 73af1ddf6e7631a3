"""The records that every stage shares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import TYPE_CHECKING, Any

from cefrlp import treebank

if TYPE_CHECKING:
    import pandas as pd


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


class Pos(StrEnum):
    """A content word's part of speech, in CEFR-LP's letters."""

    NOUN = "n"
    VERB = "v"
    ADJECTIVE = "j"
    ADVERB = "r"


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
    is their sum. A curator's `override` stands beside the weight and does not change it.
    """

    word: str
    level: Level | None = None
    origin: str = ""
    weight: float | None = None
    labels: tuple[Label, ...] = ()
    override: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    """One occurrence of a word: `tokens[index]`, which is also `text[start:end]`.

    Tokens are in Penn Treebank style; `words` has them plain. `before` and `after` hold the
    neighbouring sentences as text, and `before_tokens` and `after_tokens` the same as tokens.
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

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], index: int, **fields: Any) -> Target:
        """A target whose text and offsets are rebuilt from its tokens."""
        text, spans = treebank.detokenise(tokens)
        start, end = spans[index]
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
        bare = (Candidate(word=c.word, level=c.level, origin=c.origin) for c in self.candidates)
        return replace(self, candidates=tuple(bare))


@dataclass(frozen=True, slots=True, kw_only=True)
class Dataset:
    """Targets with weighted candidates, from a release or a published benchmark."""

    name: str
    targets: tuple[Target, ...]
    checksum: str = ""  # of the data as read, whatever it was packed in
    protocol: str = "all candidates"
    annotator_kinds: tuple[AnnotatorKind, ...] = (AnnotatorKind.PERSON,)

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
                "labels": [int(label) for label in c.labels],
            }
            for t in self.targets
            for c in t.candidates
        )
