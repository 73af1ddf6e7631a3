"""Every system by name, and its scores on labelled rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cefrlp.errors import CefrlpError

from ..corpus.prepared import PreparedCorpus
from .baselines import Hardness, by_threshold, few_senses, improbability, outside_ogden
from .classifier import load_classifier
from .rows import Row, gold, task_rows
from .scores import Scores, score
from .vectors import Vectors, read_vectors

if TYPE_CHECKING:
    from .aiku import AiKu, Configuration

OURS = ("default", "default:f")
AI_KU = ("nativeLin", "native", "native1")
BASELINES = ("length", "senses", "ogden", "wikipedia", "simple-wiki")
SYSTEMS = (*OURS, *AI_KU, *BASELINES)
GLOVE = Path(__file__).with_name("stored") / "glove-50.txt.xz"
SCODE = Path(__file__).with_name("stored") / "scode-50.txt.xz"


@dataclass(frozen=True, slots=True, kw_only=True)
class Result(Scores):
    system: str
    fitted_on: str


@dataclass(kw_only=True)
class Evaluation:
    """Labelled rows, and what the systems need beside them.

    >>> Evaluation(rows=task_rows("cwi-test")).result("length").g_score
    0.478...
    """

    rows: Sequence[Row]
    model: Path | None = None
    vectors: Sequence[Path] = (GLOVE, SCODE)
    corpus: str | None = None
    simple_corpus: str | None = None
    trials: int = 100
    seed: int = 0
    _read: dict[Path, Vectors] = field(default_factory=dict, init=False)
    _searches: dict[str, tuple[Configuration, float]] = field(default_factory=dict, init=False)

    @cached_property
    def training(self) -> list[Row]:
        return task_rows("cwi-train")

    @cached_property
    def words(self) -> set[str]:
        sentences = {row.tokens for row in (*self.training, *self.rows)}
        return {token for tokens in sentences for token in tokens}

    @cached_property
    def embeddings(self) -> list[Vectors]:
        return [self.read(path) for path in self.vectors]

    def read(self, path: Path) -> Vectors:
        """A file's vectors for the words of these rows and the training set."""
        if path not in self._read:
            self._read[path] = read_vectors(path, self.words)
        return self._read[path]

    def results(self, systems: Sequence[str]) -> list[Result]:
        """Names and corpora are checked before any system is fitted."""
        names = list(dict.fromkeys(map(_known, systems)))
        for name in {"wikipedia", "simple-wiki"}.intersection(names):
            self._corpus(name)
        return [self.result(name) for name in names]

    def result(self, system: str) -> Result:
        system = _known(system)
        fitted_on = "nothing" if system == "ogden" else "cwi-train"
        if system in OURS:
            classifier = load_classifier(self.model)
            threshold = classifier.threshold if system == "default" else classifier.f_threshold
            marks = classifier.word_probabilities(row.word for row in self.rows) >= threshold
            fitted_on = classifier.fitted_on
        elif system in AI_KU:
            marks = self._machine(system).classify(self.training, self.rows, self.search(system)[0])
        else:
            marks = self._baseline(system)
        return Result(system=system, fitted_on=fitted_on, **asdict(score(gold(self.rows), marks)))

    def search(self, system: str) -> tuple[Configuration, float]:
        """One of AI-KU's systems' best configuration, and its cross-validated G."""
        from .aiku import NATIVE_PERCENTILE, linear_grid, random_configurations

        if system not in self._searches:
            if system == "nativeLin":
                tried = linear_grid(NATIVE_PERCENTILE)
            else:
                tried = random_configurations(self.trials, self.seed)
            found = self._machine(system).search(self.training, tried, seed=self.seed)
            self._searches[system] = found
        return self._searches[system]

    def _machine(self, system: str) -> AiKu:
        from .aiku import AiKu  # not at the top: scikit-learn takes seconds to import

        return AiKu(self.embeddings, neighbours=1 if system == "native1" else 0)

    def _baseline(self, system: str) -> NDArray[np.bool_]:
        if system == "ogden":
            return outside_ogden(self.rows)
        plain: dict[str, Hardness] = {"length": len, "senses": few_senses}
        hardness = plain.get(system) or improbability(self._corpus(system))
        return by_threshold(hardness, self.training, self.rows)

    def _corpus(self, system: str) -> PreparedCorpus:
        name, flag = {
            "wikipedia": (self.corpus, "--corpus"),
            "simple-wiki": (self.simple_corpus, "--simple-corpus"),
        }[system]
        if name is None:
            raise CefrlpError(
                f"The {system} baseline counts words in a corpus. Prepare one from its text:\n"
                f"  cefrlp model prepare TEXT --output {system}\n"
                f"  cefrlp cwi eval --system {system} {flag} {system}"
            )
        return PreparedCorpus(name)


def _known(system: str) -> str:
    for name in SYSTEMS:
        if name.lower() == system.lower():
            return name
    raise CefrlpError(f"{system!r} is not among the systems: {', '.join(SYSTEMS)}.")
