"""The chance that people accept a candidate, from its evidence: small networks, averaged.

`benchmarks/fit_candidates.py` fits them, on Swords dev and LS-CIC dev.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from cefrlp.lexicon.moby import Floats

WEIGHTS = Path(__file__).with_name("scorer.json")

Network = list[tuple[Floats, Floats]]  # each layer's weights and bias


@cache
def load_networks() -> list[Network]:
    networks = json.loads(WEIGHTS.read_text(encoding="utf-8"))["networks"]
    return [[(np.array(w), np.array(b)) for w, b in network] for network in networks]


def chances(evidence: Floats, networks: list[Network]) -> Floats:
    odds = np.mean([_log_odds(evidence, network) for network in networks], axis=0)
    return np.asarray(1 / (1 + np.exp(-odds)))


def _log_odds(values: Floats, network: Network) -> Floats:
    for weights, bias in network[:-1]:
        values = np.maximum(values @ weights + bias, 0)
    weights, bias = network[-1]
    return (values @ weights + bias)[:, 0]
