"""S-CODE's pairs: words, and the substitutes that context2vec finds probable in their contexts.

The paper draws them from a 4-gram model for every token. We take a few contexts of each word and
weight them by its frequency, which estimates the same table at a small part of the cost.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse

from cefrlp.progress import track

from ..corpus.prepared import PreparedCorpus, Shard
from ..corpus.vocabulary import BOUNDARY, UNKNOWN
from ..training.folder import load_model
from ..training.network import Network
from .scode import embed_on_sphere
from .vectors import Vectors

_DRAWS = 100  # substitutes a context, as in Yatbaz et al. (2012)
_SUBSTITUTES = 10_000  # the commonest words may stand in
_REACH = 6  # tokens either side
_BATCH = 512


def train_scode(
    corpus: PreparedCorpus,
    context2vec: str,
    *,
    words: int,
    contexts: int,
    dimensions: int = 50,
    seed: int = 0,
) -> Vectors:
    """Vectors for the corpus's commonest `words`; the rest are pooled as `<unk>`."""
    network = load_model(context2vec, with_pairs=False).network
    vocabulary = corpus.vocabulary.words[:words]
    pairs = substitute_pairs(corpus, network, words=len(vocabulary), contexts=contexts, seed=seed)
    return Vectors.of(vocabulary, embed_on_sphere(pairs, dimensions, seed=seed))


def substitute_pairs(
    corpus: PreparedCorpus, network: Network, *, words: int, contexts: int, seed: int
) -> Any:
    """A sparse table (corpus's words, network's words) whose rows sum to the words' counts."""
    counts = corpus.counts[:words].astype(float)
    counts[UNKNOWN] += corpus.counts[words:].sum()
    generator = np.random.default_rng(seed)
    # Windows of one shape go through the network together, with no padding.
    by_shape = defaultdict(list)
    for shard in corpus.shards():
        for window, index in _sampled_windows(shard, contexts / counts.clip(min=1), generator):
            by_shape[len(window), index].append(window)
    batches = [
        (np.stack(windows[start : start + _BATCH]), index)
        for (_, index), windows in by_shape.items()
        for start in range(0, len(windows), _BATCH)
    ]
    as_networks = np.array(network.vocabulary.ids(corpus.vocabulary.words))
    size = min(network.known, _SUBSTITUTES)
    targets, drawn = [], []
    for batch, index in track(batches, "Proposing substitutes"):
        targets.append(np.where(batch[:, index] < words, batch[:, index], UNKNOWN))
        drawn.append(_draw(network, as_networks[batch], index, size, generator))
    rows, columns = np.concatenate(targets).repeat(_DRAWS), np.concatenate(drawn).ravel()
    weights = (counts / np.bincount(rows, minlength=words).clip(min=1)).astype(np.float32)
    return sparse.csr_matrix((weights[rows], (rows, columns)), (words, size))


def _sampled_windows(
    shard: Shard, chances: NDArray[Any], generator: np.random.Generator
) -> Iterator[tuple[NDArray[np.int32], int]]:
    """Tokens, each taken with its word's chance: the words around it, and its index there."""
    ids = np.array(shard.words)
    pooled = np.where(ids < len(chances), ids, UNKNOWN)
    chosen = np.flatnonzero(generator.random(len(ids)) < chances[pooled])
    sentences = np.searchsorted(shard.offsets, chosen, side="right") - 1
    starts = np.maximum(shard.offsets[sentences], chosen - _REACH)
    ends = np.minimum(shard.offsets[sentences + 1], chosen + _REACH + 1)
    for at, start, end in zip(chosen.tolist(), starts.tolist(), ends.tolist(), strict=True):
        yield ids[start:end].copy(), at - start


@torch.inference_mode()
def _draw(
    network: Network, batch: NDArray[Any], index: int, size: int, generator: np.random.Generator
) -> NDArray[np.int32]:
    """Substitutes (B, draws) for column `index` of `batch` (B, L)."""
    positions = torch.arange(len(batch)) * batch.shape[1] + index
    contexts = network.contexts(torch.from_numpy(batch), positions)
    logits = torch.addmm(network.log_prior[:size], contexts, network.targets.weight[:size].T)
    logits[:, BOUNDARY] = -torch.inf
    bounds = logits.softmax(1).cumsum_(1)
    points = torch.from_numpy(generator.random((len(batch), _DRAWS), dtype=np.float32))
    return torch.searchsorted(bounds, points).clamp_(max=size - 1).int().numpy()
