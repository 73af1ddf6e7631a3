"""Where the core and the leaves meet. Each protocol has an entry-point group (see `plugins`)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from cefrlp.records import Target

if TYPE_CHECKING:
    import threading
    from collections import Counter

    from cefrlp.english.moby import Floats
    from cefrlp.project import Project


@runtime_checkable
class Ranker(Protocol):
    """Scores candidates in context. It is given targets without weights.

    A ranker may also have `version` (a string that changes whenever its scores would: only then
    are scores cached), `fitted_on` (the labelled data it was fitted on) and
    `coverage(targets)` (shares by name, such as the unknown-word rate, shown beside its GAP).
    One that `remembers` keeps its own cache, and is given all targets at once. One that has
    `requests_needed(targets)` is asked before a run, and its `requests` are reported after it.
    """

    def score(self, targets: Sequence[Target]) -> Sequence[Sequence[float]]:
        """For each target, a score for each of its candidates; higher is better."""


@runtime_checkable
class Oracle(Protocol):
    """Offers several rankings, of which the benchmark keeps the one with the best GAP."""

    def alternatives(self, targets: Sequence[Target]) -> Sequence[Sequence[Sequence[float]]]:
        """For each target, one or more lists of candidate scores."""


@runtime_checkable
class Generator(Protocol):
    """Proposes substitutes, for targets that it is given without their candidates.

    It may have a ranker's optional attributes. `cefrlp.generators` entry points name factories.
    """

    def generate(self, targets: Sequence[Target]) -> Sequence[Sequence[object]]:
        """For each target, words as they would stand in the sentence, best first.

        Each is a string, or has that string as `word` and its base form as `lemma`.
        """


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """A chat, the JSON schema of the reply that is wanted, and the most tokens that it needs."""

    messages: Sequence[Mapping[str, str]]
    schema: Mapping[str, Any]
    tokens: int


class LanguageModel(Protocol):
    """A `cefrlp.language_models` entry point names a class that takes `name, *, seed, device`.

    Replies are cached under `identity`, and `version` enters signatures. Up to `workers` threads
    ask at once. `counts` tallies the requests and their troubles.
    """

    identity: str
    version: str
    workers: int
    counts: Counter[str]

    def reply(self, prompt: Prompt, stop: threading.Event) -> str:
        """The reply's text, or `PromptRefusedError`. Any waiting ends when `stop` is set."""


class ContextModel(Protocol):
    """Reads sentences for the candidate generator.

    A `cefrlp.context` entry point names a class that takes `device` and `folder`, and the setting
    `candidates.generator` names the entry point. A release records `version` and `credit`.
    """

    version: str
    credit: str
    fitted_on: str

    def coverage(self, targets: Sequence[Target]) -> dict[str, float]:
        """As a ranker's."""

    def read(self, targets: Sequence[Target]) -> Context:
        """A few targets' sentences. Several threads may call this at once."""

    def evidence(self, targets: Sequence[Target]) -> Sequence[Evidence]:
        """All that the model makes of each target's own candidates."""


class Evidence(NamedTuple):
    """A row for each candidate, and the model's state of the target, if one has read it."""

    rows: Floats
    state: Floats | None = None


class Context(Protocol):
    """The sentences that a `ContextModel` has read."""

    def proposals(self) -> Sequence[Mapping[str, float]]:
        """For each target, words that could be written in its place, with their log-probability."""

    def chances(
        self, targets: Sequence[Target], most: int | None = None
    ) -> Sequence[Sequence[float]]:
        """For any of the same targets, now with candidates, the chance that people accept each.

        A candidate need be read no further if it seems at first not to be among the `most`
        likeliest. It may be asked about again.
        """


@dataclass(frozen=True, slots=True, kw_only=True)
class Admission:
    """A panel's participant, let in to do `sets` annotation sets for one submission.

    `deadline` is when their time runs out, in seconds since the epoch.
    """

    annotator: str
    submission: str
    sets: int
    deadline: float | None = None


class Panel(Protocol):
    """Sends paid participants to the UI. `cefrlp.panels` entry points name a class."""

    def admit(self, project: Project, query: Mapping[str, str]) -> Admission | None:
        """Verify a link's parameters: `None` if not this panel's, `CefrlpError` if refused."""

    def completion(self, project: Project, admission: Admission) -> Completion:
        """What to tell a participant who has no more sets to do."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Completion:
    """The last page of a panel's participant. There is a code only once their work is stored."""

    message: str
    code: str | None = None
    url: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class HardWord:
    """`text[start:end]` of a tagged text, and the probability that a learner finds it hard."""

    start: int
    end: int
    probability: float


class Difficulty(Protocol):
    """How hard words are. The `cefrlp.difficulty` entry point `default` names a factory."""

    def probabilities(self, targets: Sequence[Target]) -> Sequence[float]:
        """For each target, the probability that a learner finds it hard."""

    def hard_words(self, text: str) -> Sequence[HardWord]:
        """The words of a text that are above the system's threshold, in order."""
