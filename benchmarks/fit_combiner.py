"""Fits model/encoder/combiner.json on LS-SE trial and LS-CIC dev, and shows what each part adds.

    python benchmarks/fit_combiner.py    # about 12 minutes on one core

The model is a softmax over each target's candidates, fitted to their shares of its weight.
"""

import json
import zlib

import numpy as np
from scipy.optimize import minimize

from cefrlp.datasets.loading import load, sample
from cefrlp.model.encoder.combiner import SIGNALS, WEIGHTS, Signals
from cefrlp.progress import track
from cefrlp.scoring.lookup import find_ranker
from cefrlp.scoring.running import BATCH, measure_targets

DATASETS, MOST, FOLDS, RIDGE = ("ls-se-trial", "ls-cic-dev"), 2500, 4, 1e-3
COLUMNS = (*SIGNALS, "context2vec")  # the last is tried, and has not earned a place
# What is the same for all of a target's candidates cannot rank them.
VARYING = [n for n in SIGNALS if not n.startswith(("lemma_", "is_", "moby_lemma"))]
PARTS = {
    "similarity": ["similarity"],
    "masked-word fit": ["masked_fit", "several_pieces"],
    "frequency and level": [n for n in VARYING if n.startswith(("word_", "moby_word"))],
}
PARTS["thesaurus"] = [n for n in VARYING if not any(n in names for names in PARTS.values())]


def fit(rows, targets, names):
    """A weight for each of `COLUMNS`; 0 for those not named."""
    columns = [COLUMNS.index(name) for name in names]
    x = np.vstack([own[:, columns] - own[:, columns].mean(0) for own in rows])
    spread = x.std(0) + 1e-9
    x /= spread
    sizes = [len(own) for own in rows]
    starts = np.cumsum(sizes) - sizes
    gold = np.array([c.weight for target in targets for c in target.candidates])
    gold /= np.add.reduceat(gold, starts).repeat(sizes)

    def loss(weights):
        scores = x @ weights
        logs = scores - np.logaddexp.reduceat(scores, starts).repeat(sizes)
        value = -gold @ logs / len(rows) + RIDGE * weights @ weights
        return value, (np.exp(logs) - gold) @ x / len(rows) + 2 * RIDGE * weights

    weights = np.zeros(len(COLUMNS))
    weights[columns] = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / spread
    return weights


def held_out_gaps(rows, targets, names):
    folds = np.array([zlib.crc32(target.lemma.encode()) % FOLDS for target in targets])
    fitted = []
    for fold in range(FOLDS):
        kept = np.flatnonzero(folds != fold)
        fitted.append(fit([rows[n] for n in kept], [targets[n] for n in kept], names))
    scores = [own @ fitted[fold] for own, fold in zip(rows, folds, strict=True)]
    return measure_targets(targets, scores).gap


def main():
    parts = [
        [t for t in sample(load(name), MOST) if any(c.weight for c in t.candidates)]
        for name in DATASETS
    ]
    targets, signals, rows = [target for part in parts for target in part], Signals(), []
    for first in track(range(0, len(targets), BATCH), "Reading"):
        rows += signals.of(targets[first : first + BATCH])
    equation_1 = find_ranker("context2vec").score(targets)
    rows = [np.column_stack(pair) for pair in zip(rows, equation_1, strict=True)]
    attempts = {"all": VARYING, "with context2vec": [*VARYING, "context2vec"]}
    for part, names in PARTS.items():
        attempts[f"without {part}"] = [name for name in VARYING if name not in names]
    print(f"{'GAP on held-out lemmas':30}", *DATASETS)
    for attempt, names in attempts.items():
        gaps = np.split(held_out_gaps(rows, targets, names), [len(parts[0])])
        print(f"{attempt:30}", *(f"{part.mean():10.1f}" for part in gaps))
    weights = dict(zip(COLUMNS, fit(rows, targets, VARYING).round(5).tolist(), strict=True))
    stored = {"fitted_on": DATASETS, "weights": {name: weights[name] for name in VARYING}}
    WEIGHTS.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
