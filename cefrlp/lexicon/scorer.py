"""The chance that people accept a candidate, from its evidence: small networks, averaged.

`benchmarks/fit_candidates.py` fits them, on Swords dev and LS-CIC dev.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from cefrlp.lexicon.evidence import FEATURES
from cefrlp.lexicon.moby import Floats

WEIGHTS = Path(__file__).with_name("scorer.json")

Network = list[tuple[Floats, Floats]]  # each layer's weights and bias


@dataclass(frozen=True)
class Scorer:
    features: list[str]
    networks: list[Network]

    def chances(self, evidence: Floats) -> Floats:
        values = evidence[:, [FEATURES.index(name) for name in self.features]]
        odds = np.mean([_log_odds(values, network) for network in self.networks], axis=0)
        return np.asarray(1 / (1 + np.exp(-odds)))


def _log_odds(values: Floats, network: Network) -> Floats:
    for weights, bias in network[:-1]:
        values = np.maximum(values @ weights + bias, 0)
    weights, bias = network[-1]
    return (values @ weights + bias)[:, 0]


@cache
def load_scorer() -> Scorer:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    networks = [[(np.array(w), np.array(b)) for w, b in layers] for layers in stored["networks"]]
    return Scorer(stored["features"], networks)
