"""Fits cefrlp/lexicon/scorer.json on Swords dev and LS-CIC dev, and cross-validates it.

    python benchmarks/fit_candidates.py    # about 3 minutes on one core

The label is the share of a lemma's contexts in which people accepted the word. Swords' annotators
judged a thesaurus's list, as ours do, so it weighs more and its scale is the one that is kept.
"""

import json
import warnings
import zlib
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import cefrlp
from cefrlp.lexicon import evidence, wordnet
from cefrlp.lexicon.levels_cefrpy import cefrpy_level
from cefrlp.lexicon.scorer import WEIGHTS, Scorer
from cefrlp.progress import track

ACCEPTED = {"swords-dev": 0.5, "ls-cic-dev": 1}  # the lowest weight that counts
SWORDS_WEIGHT, NETWORKS, HIDDEN, EPOCHS, FOLDS = 4, 3, 32, 10, 3
NEGATIVES_KEPT = 0.25
FLOORS = (0, 0.005, 0.01, 0.015, 0.02, 0.03, 0.05)


@dataclass
class Lemma:
    dataset: str
    fold: int
    contexts: int
    rows: np.ndarray
    accepted: np.ndarray  # in how many contexts, for each word of the pool
    possible: int  # the same, summed over all single words that have a level


def read_lemmas(name):
    grouped = defaultdict(list)
    for target in cefrlp.load(name):
        accepted = (c.word.lower() for c in target.candidates if c.weight >= ACCEPTED[name])
        grouped[target.lemma.lower(), target.pos].append(set(accepted))
    for (lemma, pos), contexts in track(grouped.items(), name):
        pool = (w for w in evidence.pool(lemma, pos) - {lemma} if cefrpy_level(w, pos))
        if words := sorted(word for word in pool if wordnet.entry(word, pos).senses):
            yield Lemma(
                dataset=name,
                fold=zlib.crc32(lemma.encode()) % FOLDS,
                contexts=len(contexts),
                rows=evidence.evidence(lemma, pos, words),
                accepted=np.array([sum(word in c for c in contexts) for word in words]),
                possible=sum(bool(cefrpy_level(w, pos)) for c in contexts for w in c),
            )


def fit(lemmas, networks):
    sizes = [len(lemma.rows) for lemma in lemmas]
    swords = np.repeat([lemma.dataset == "swords-dev" for lemma in lemmas], sizes)
    share = np.concatenate([lemma.accepted / lemma.contexts for lemma in lemmas])
    weight = np.sqrt(np.repeat([lemma.contexts for lemma in lemmas], sizes))
    weight *= np.where(swords, SWORDS_WEIGHT, 1)
    rows = np.vstack([lemma.rows for lemma in lemmas])
    mean, spread = rows.mean(0), rows.std(0) + 1e-6
    # The last column is 0 for Swords, so dropping it leaves Swords' scale.
    inputs = np.column_stack([(rows - mean) / spread, ~swords]).astype(np.float32)
    fitted = []
    for seed in range(networks):
        kept = np.where(swords | (share > 0), 1, NEGATIVES_KEPT)
        yes, no = share > 0, (share < 1) & (np.random.default_rng(seed).random(len(kept)) < kept)
        model = MLPClassifier(
            (HIDDEN,),
            alpha=0.03,
            batch_size=512,
            learning_rate_init=0.003,
            max_iter=EPOCHS,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(
                np.vstack([inputs[yes], inputs[no]]),
                np.repeat([1, 0], [yes.sum(), no.sum()]),
                sample_weight=np.r_[(weight * share)[yes], (weight * (1 - share) / kept)[no]],
            )
        first = model.coefs_[0][:-1] / spread[:, None]
        hidden = (first, model.intercepts_[0] - mean @ first)
        fitted.append([hidden, (model.coefs_[1], model.intercepts_[1])])
    return Scorer(list(evidence.FEATURES), fitted)


def cross_validate(lemmas):
    scorers = [fit([x for x in lemmas if x.fold != fold], NETWORKS) for fold in range(FOLDS)]
    print("Held-out lemmas: recall of accepted single words that have a level")
    for name in ACCEPTED:
        held = [(x, scorers[x.fold].chances(x.rows)) for x in lemmas if x.dataset == name]
        possible, contexts = sum(x.possible for x, _ in held), sum(x.contexts for x, _ in held)
        print(f"{name}: the pool holds {sum(x.accepted.sum() for x, _ in held) / possible:.1%}")
        for most, floor in [(10, 0), (16, 0), *((30, floor) for floor in FLOORS)]:
            kept = [(x, np.argsort(-s)[: min(most, (s >= floor).sum())]) for x, s in held]
            recall = sum(x.accepted[best].sum() for x, best in kept) / possible
            length = sum(len(best) * x.contexts for x, best in kept) / contexts
            print(f"  best {most}, floor {floor}: {recall:.1%} in lists of {length:.1f}")


def rounded(values):
    return np.round(values.astype(float), 4).tolist()


def main():
    lemmas = [lemma for name in ACCEPTED for lemma in read_lemmas(name)]
    cross_validate(lemmas)
    scorer = fit(lemmas, NETWORKS)
    networks = [[(rounded(w), rounded(b)) for w, b in layers] for layers in scorer.networks]
    stored = {"fitted_on": list(ACCEPTED), "features": scorer.features, "networks": networks}
    WEIGHTS.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
