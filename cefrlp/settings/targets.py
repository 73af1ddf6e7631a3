"""Settings for sentences, candidates and the selection of targets."""

import hashlib
import re
from importlib.util import find_spec
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from cefrlp.records import Level, Pos
from cefrlp.settings.section import Section


class SentenceSettings(Section):
    context: int = Field(
        default=2, ge=0, le=10, description="Sentences shown either side of a target's."
    )
    shortest: int = Field(default=5, ge=1, description="The fewest words in a target's sentence.")
    longest: int = Field(default=60, ge=1, description="The most words in a target's sentence.")

    @model_validator(mode="after")
    def _some_length(self) -> Self:
        if self.shortest > self.longest:
            raise ValueError(f"shortest ({self.shortest}) is more than longest ({self.longest})")
        return self


GeneratorName = Literal["encoder", "thesaurus"]


def best_generator() -> GeneratorName:
    """The encoder where the `[model]` extra is installed."""
    return "encoder" if all(map(find_spec, ("onnxruntime", "torch"))) else "thesaurus"


class CandidateSettings(Section):
    generator: str = Field(
        default="thesaurus",
        description='"encoder" chooses candidates for the sentence. It needs the [model] extra, '
        'downloads 1 GB once, and takes a minute for 200 targets. "thesaurus" never reads '
        "the sentence, so more of the candidates that you pay for are hopeless there. "
        '"encoder@FOLDER" is one that cefrlp model fit made; the path starts from this folder.',
    )
    most: int = Field(default=16, ge=1, description="The most candidates that a target may have.")
    fewest: int = Field(default=3, ge=1, description="A word with fewer candidates is no target.")
    rule: Literal["best", "paper"] = Field(
        default="best",
        description='"best" keeps the best candidates above the floor. "paper" keeps all that the '
        "thesaurus lists, and skips a target that has too many.",
    )
    floor: float = Field(
        default=0.01,
        ge=0,
        le=1,
        description="The lowest chance of being accepted that is paid for.",
    )
    promise: float = Field(
        default=0.35,
        ge=0,
        le=1,
        description="A word whose best candidate has less chance than this is no target.",
    )
    promise_in_sentence: float = Field(
        default=0.6,
        ge=0,
        le=1,
        description="The encoder then reads the sentence, and asks for this chance there. A lower "
        "one lets more words through, and more technical terms among them.",
    )
    from_thesaurus: int = Field(
        default=3,
        ge=0,
        description="The thesaurus's first few are kept whatever their chance, since a ranker "
        "must be tested on wrong senses too.",
    )
    estimate_worth: float = Field(
        default=0.4,
        ge=0,
        le=1,
        description="When candidates compete for a place, one whose level is only an estimate "
        "counts for this share of its chance. About 4 estimates in 10 are exact.",
    )
    phrases: bool = Field(default=True, description='Whether "give up" or "well-off" is offered.')
    thesaurus: str = Field(
        default="",
        description="Your own table with the columns word, pos and candidate, in place of WordNet "
        "and Moby. The path starts from this folder.",
    )
    levels: str = Field(
        default="cefr-j+estimates",
        min_length=1,
        description='"cefr-j+estimates" takes levels from the CEFR-J and Octanove lists, and '
        'estimates the rest. "cefr-j" allows listed levels only, and "estimates" needs no list. '
        "Or give the path of your own table with the columns word, pos and level, with "
        '"+estimates" after it to fill its gaps. Outside English, only your own table counts.',
    )

    @field_validator("generator")
    @classmethod
    def _some_generator(cls, name: str) -> str:
        if not re.fullmatch(r"thesaurus|encoder(@.+)?", name):
            raise ValueError("it must be 'encoder', 'thesaurus' or 'encoder@FOLDER'")
        return name

    @property
    def fingerprint(self) -> str:
        """What a draft remembers of these settings, so that a change to them is noticed."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    @model_validator(mode="after")
    def _some_number(self) -> Self:
        if self.fewest > self.most:
            raise ValueError(f"fewest ({self.fewest}) is more than most ({self.most})")
        return self


_Share = Annotated[float, Field(ge=0)]


class SelectionSettings(Section):
    sentences_per_lemma: int = Field(
        default=10, ge=1, description="The most targets with one lemma."
    )
    levels: dict[Level, _Share] = Field(
        default=dict(zip(Level, (2.0, 2.0, 2.0, 2.0, 1.0, 1.0), strict=True)),
        description="Quotas: each level's share of the targets. A level left out gets none.",
    )
    pos: dict[Pos, _Share] = Field(
        default=dict(zip(Pos, (3.0, 3.0, 2.5, 1.5), strict=True)),
        description="The same for nouns (n), verbs (v), adjectives (j) and adverbs (r).",
    )
    contrast: float = Field(
        default=0.6,
        ge=0,
        le=1,
        description="The share of the targets that are in contrast groups: two or three uses of "
        "one word, in different senses, with one list of candidates.",
    )
    phrasal_verbs: float = Field(
        default=0, ge=0, le=1, description='The share of the verbs that are like "put off".'
    )

    @model_validator(mode="after")
    def _some_share(self) -> Self:
        if not any(self.levels.values()) or not any(self.pos.values()):
            raise ValueError("levels and pos each need a share above 0")
        return self
