"""What each kind of feature adds to our CWI system, cross-validated on the training set alone.

Usage: python benchmarks/cwi_features.py
"""

import numpy as np
from sklearn.decomposition import PCA

from cefrlp.cli.common import print_table
from cefrlp.model.cwi.baselines import few_senses
from cefrlp.model.cwi.features import FEATURES, feature_matrix
from cefrlp.model.cwi.fitting import cross_validate
from cefrlp.model.cwi.rows import task_rows
from cefrlp.model.cwi.systems import GLOVE, SCODE
from cefrlp.model.cwi.vectors import read_vectors

SHUFFLES = 5


def main() -> None:
    rows = task_rows("cwi-train-labels")
    words = [row.word for row in rows]
    ours = feature_matrix(words)

    def without(*names):
        return ours[:, [name not in names for name in FEATURES]]

    def with_vectors(path):
        vectors = read_vectors(path, words).look_up(words)
        return np.column_stack([ours, PCA(10, random_state=0).fit_transform(vectors)])

    attempts = {
        "ours": ours,
        "frequency alone": without(*FEATURES[1:]),
        "without lemma and family": without("lemma_frequency", "family_frequency", "family_rarity"),
        "without level": without("level"),
        "without length and syllables": without("length", "syllables"),
        "with senses": np.column_stack([ours, [np.log1p(-few_senses(w)) for w in words]]),
        "with GloVe, 10 components": with_vectors(GLOVE),
        "with S-CODE, 10 components": with_vectors(SCODE),
    }
    table = []
    for name, features in attempts.items():
        runs = [cross_validate(rows, features, seed=seed) for seed in range(SHUFFLES)]
        means = np.mean([(r.log_loss, r.auc, r.g_score, r.f_score) for r in runs], axis=0)
        table.append([name, *means.tolist()])
    print_table(["features", "log loss", "AUC", "G", "F"], table)


if __name__ == "__main__":
    main()
