"""The figures of Ashihara, Kajiwara, Arase and Uchida (2019), "Contextualized context2vec"."""

DATASETS = ("ls-se", "ls-cic", "cefr-lp")

# Table 3, in the order of DATASETS, with the decimals that the paper gives.
COUNTS = {
    "targets": ("2,010", "15,344", "863"),
    "candidates": ("34,600", "601,257", "14,259"),
    "candidates_per_target": ("17.2", "39.2", "16.5"),
    "paraphrasable_per_target": ("3.48", "6.65", "10.0"),
}
KAPPA = 0.33

# Table 4, from A1 to C2.
TARGET_LEVELS = (300, 190, 110, 186, 30, 47)
CANDIDATE_LEVELS = (2090, 2856, 4513, 3201, 648, 951)

# Table 6, in the order of DATASETS. `context2vec+dmse` alone is S_can.
GAP = {
    "dmse": (49.3, 46.5, 71.1),
    "elmo": (47.6, 48.1, 74.9),
    "context2vec": (51.1, 50.0, 75.3),
    "context2vec+dmse:maxc": (52.2, 50.9, 75.5),
    "context2vec+dmse:tar": (52.3, 50.9, 75.6),
    "context2vec+dmse": (52.3, 51.0, 75.6),
    "context2vec+dmse:best": (55.6, 52.9, 77.2),
}
ORACLES = ("context2vec+dmse:best",)

# Table 7.
LEVELS = ("A1", "A2", "B1", "B2", "C1/C2")
GAP_BY_LEVEL = {
    "dmse": (67.9, 75.2, 65.7, 74.9, 72.7),
    "context2vec": (75.2, 78.5, 69.4, 75.7, 75.2),
    "context2vec+dmse": (75.3, 78.9, 69.9, 76.2, 75.9),
}


def row_of(spec: str) -> str:
    name = spec.partition("@")[0]
    return {"context2vec+dmse:can": "context2vec+dmse", "dmse:maxc": "dmse"}.get(name, name)
