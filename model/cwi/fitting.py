"""Fits our system, and chooses its thresholds, from training rows alone.

The task's training words count as complex if any of 20 people said so, its test words if one
person did. Fitting to the separate labels makes probabilities and thresholds those of one reader.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.preprocessing import StandardScaler

from .classifier import Classifier
from .features import FEATURES, feature_matrix, plain
from .folds import grouped_folds
from .rows import Row
from .scores import Floats, best_threshold, score

_C = 0.2
_TOLERANCE = 0.005  # of G or F: well inside the noise of 2,237 rows
_DIGITS = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Validation:
    """Held-out figures over single labels. G and F are each at their own threshold.

    `calibration` has, for each fifth of the rows by probability, the mean probability and the
    share of labels that say complex.
    """

    g_score: float
    f_score: float
    threshold: float
    f_threshold: float
    auc: float
    log_loss: float
    calibration: list[tuple[float, float]]


def fit_classifier(
    rows: Sequence[Row], *, fitted_on: str, seed: int = 0
) -> tuple[Classifier, Validation]:
    features = feature_matrix(row.word for row in rows)
    validation = cross_validate(rows, features, seed=seed)
    weights, intercept = _regress(features, _shares(rows))
    classifier = Classifier(
        fitted_on=fitted_on,
        weights=dict(zip(FEATURES, weights.round(_DIGITS).tolist(), strict=True)),
        intercept=round(intercept, _DIGITS),
        threshold=round(validation.threshold, _DIGITS),
        f_threshold=round(validation.f_threshold, _DIGITS),
    )
    return classifier, validation


def cross_validate(rows: Sequence[Row], features: Floats, *, seed: int = 0) -> Validation:
    """Folds are grouped by word, since the features are the word's and new text has new words."""
    shares, held_out = _shares(rows), np.zeros(len(rows))
    for fitted, held in grouped_folds(np.array([plain(row.word) for row in rows]), shares, seed):
        weights, intercept = _regress(features[fitted], shares[fitted])
        held_out[held] = np.exp(-np.logaddexp(0, -features[held] @ weights - intercept))
    for_g = best_threshold(shares, held_out, "g", tolerance=_TOLERANCE)
    for_f = best_threshold(shares, held_out, "f", tolerance=_TOLERANCE)
    labels, counts = _as_labels(shares)
    twice = np.tile(held_out, 2)
    fifths = np.array_split(np.argsort(held_out, kind="stable"), 5)
    return Validation(
        g_score=score(shares, held_out >= for_g).g_score,
        f_score=score(shares, held_out >= for_f).f_score,
        threshold=for_g,
        f_threshold=for_f,
        auc=float(roc_auc_score(labels, twice, sample_weight=counts)),
        log_loss=float(log_loss(labels, twice, sample_weight=counts)),
        calibration=[(float(held_out[part].mean()), float(shares[part].mean())) for part in fifths],
    )


def _shares(rows: Sequence[Row]) -> Floats:
    return np.array([sum(row.labels) / len(row.labels) for row in rows])


def _as_labels(shares: Floats) -> tuple[Floats, Floats]:
    """Each row once as complex and once as simple, weighted by the share who said so."""
    return np.repeat([1.0, 0.0], len(shares)), np.concatenate([shares, 1 - shares])


def _regress(features: Floats, shares: Floats) -> tuple[Floats, float]:
    """Weights and intercept for the features as they are; they are scaled only for the fit."""
    scaler = StandardScaler().fit(features)
    labels, counts = _as_labels(shares)
    model = LogisticRegression(C=_C, solver="newton-cholesky", tol=1e-8)
    model.fit(np.tile(scaler.transform(features), (2, 1)), labels, sample_weight=counts)
    weights = model.coef_[0] / scaler.scale_
    return weights, float(model.intercept_[0] - weights @ scaler.mean_)
