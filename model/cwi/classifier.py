"""Our system: logistic regression on a word's frequency, family, level and length.

Its probability is that of one non-native reader finding the word hard. It is stored as JSON.

>>> load_classifier().word_probabilities(["house", "undercroft"]).round(1).tolist()
[0.0, 0.5]
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from cefrlp.errors import InputError, check_format
from cefrlp.files.atomic import write_text
from cefrlp.files.text import check_file, read_text
from cefrlp.protocols import HardWord
from cefrlp.records import Target

from .features import FEATURES, feature_matrix
from .scores import Floats
from .words import word_spans

FORMAT = 1
_BUNDLED = Path(__file__).with_name("stored") / "classifier.json"
_Probability = Annotated[float, Field(ge=0, le=1)]
_Weight = Annotated[float, Field(ge=-1e6, le=1e6)]


class Classifier(BaseModel):
    """The fitted system. `threshold` is the one chosen for G, and `f_threshold` for F."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    fitted_on: str
    weights: dict[str, _Weight]
    intercept: _Weight
    threshold: _Probability
    f_threshold: _Probability

    @field_validator("weights")
    @classmethod
    def _has_every_feature(cls, weights: dict[str, float]) -> dict[str, float]:
        if set(weights) != set(FEATURES):
            raise ValueError(f"they must be {', '.join(FEATURES)}")
        return weights

    def word_probabilities(self, words: Iterable[str]) -> Floats:
        weights = np.array([self.weights[name] for name in FEATURES])
        log_odds = feature_matrix(words) @ weights + self.intercept
        return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))

    def probabilities(self, targets: Sequence[Target]) -> list[float]:
        return list(map(float, self.word_probabilities(target.word for target in targets)))

    def hard_words(self, text: str, *, threshold: float | None = None) -> list[HardWord]:
        """The words at or above the threshold, in order. Names and numbers are passed over."""
        least = self.threshold if threshold is None else threshold
        spans = word_spans(text)
        probabilities = self.word_probabilities(text[start:end] for start, end in spans)
        return [
            HardWord(start=start, end=end, probability=float(probability))
            for (start, end), probability in zip(spans, probabilities, strict=True)
            if probability >= least
        ]

    def save(self, path: Path) -> None:
        write_text(path, json.dumps({"format": FORMAT, **self.model_dump()}, indent=2) + "\n")


def load_classifier(path: Path | None = None) -> Classifier:
    """A model that `cefrlp cwi train` wrote; by default the bundled one."""
    path = Path(path or _BUNDLED)
    remedy = "Give a file that `cefrlp cwi train` wrote."
    check_file(path, 2**20)
    try:
        stored = json.loads(read_text(path))
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or "format" not in stored:
        raise InputError(path, f"this is not a CWI model. {remedy}")
    check_format(path, "CWI model", stored.pop("format"), FORMAT)
    try:
        return Classifier.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(path, f"{where!r} is wrong ({first['msg']}). {remedy}") from None
